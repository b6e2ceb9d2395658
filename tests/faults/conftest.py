"""A small country on a PostgreSQL and a Redis that these tests may stop."""

import os
from contextlib import ExitStack

import pytest
from django.core.management import call_command

from lead_site.synthetic import generate
from tests.faults.cluster import Cluster, outcome
from tests.processes import lead
from tests.servers import Postgres, Redis


@pytest.fixture(scope="package")
def cluster(tmp_path_factory, django_db_blocker):
    if not (os.environ.get("DATABASE_URL") and Postgres.available() and Redis.available()):
        pytest.skip("runs in the pass on PostgreSQL: python -m tests.servers pytest")
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        cluster = stack.enter_context(Cluster(postgres, redis, tmp_path_factory.mktemp("cluster")))
        cluster.files = generate(cluster.folder / "files", 120)
        with cluster.connected(django_db_blocker):
            call_command("migrate", verbosity=0)
            lead("import_registry", cluster.files.registry, "--year", 2023)
            lead("import_papers", cluster.files.papers)
            lead("link")
            cluster.undisturbed = outcome()
        yield cluster


@pytest.fixture
def site(cluster, django_db_blocker):
    """The cluster, with an earlier run by another method before the curators."""
    with cluster.connected(django_db_blocker):
        lead("link", "--method", "coupling")
        cluster.earlier = outcome()
        assert cluster.earlier != cluster.undisturbed
        yield cluster
