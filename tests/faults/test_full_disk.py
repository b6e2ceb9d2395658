"""A limit on the size of files stands for a full disk: writes past it fail."""

import json
import os
import random
from contextlib import contextmanager

import pytest

from tests.processes import Installation
from tests.servers import Postgres

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="runs in the pass on PostgreSQL")
# Just over one file of PostgreSQL's log.
ROOM = 17 << 20
PAPERS = 9000


@contextmanager
def little_room():
    """For the processes that are started inside."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    path = tmp_path_factory.mktemp("papers") / "papers.jsonl"
    noise = random.Random(0)
    with path.open("w") as file:
        for number in range(PAPERS):
            authors = [{"id": "1", "given": "Ada", "surname": "Inventata"}]
            paper = {
                "id": f"p{number}",
                "title": "Invented",
                "abstract": noise.randbytes(2100).hex(),
                "authors": authors,
            }
            print(json.dumps(paper), file=file)
    return path


def assert_fails_in_one_line(finished):
    assert (finished.returncode, finished.stdout) == (1, "")
    [line] = finished.stderr.splitlines()
    assert "Storage failed" in line or "The database failed" in line


def assert_all_is_new(finished):
    counts = json.loads(finished.stdout)
    assert counts["added"] == counts["papers"] == PAPERS


def test_an_import_into_sqlite_fails_visibly_stores_nothing_and_can_be_repeated(papers, tmp_path):
    site = Installation({"LEAD_HOME": str(tmp_path), "DATABASE_URL": "", "REDIS_URL": ""}, tmp_path)
    with little_room():
        assert_fails_in_one_line(site.run("import_papers", papers, "--json"))
    assert_all_is_new(site.run("import_papers", papers, "--json"))


def test_so_does_one_into_postgresql(papers, tmp_path):
    with Postgres() as postgres:
        site = Installation({"LEAD_HOME": str(tmp_path), "DATABASE_URL": postgres.url, "REDIS_URL": ""}, tmp_path)
        site.run("setup")
        postgres.stop()
        with little_room():
            postgres.start()
        assert_fails_in_one_line(site.run("import_papers", papers, "--json"))
        postgres.stop()
        postgres.start()
        assert_all_is_new(site.run("import_papers", papers, "--json"))
