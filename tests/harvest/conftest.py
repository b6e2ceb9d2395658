from functools import partial
from types import SimpleNamespace

import pytest

from matching.harvest.clients import apis
from tests.processes import lead
from tests.sources.stand_ins import OpenAlexStandIn, OrcidStandIn, ScopusStandIn, as_openalex


@pytest.fixture
def services(transactional_db, settings, monkeypatch):
    """The three services, with no papers until `load`."""
    with ScopusStandIn(speed=1000) as scopus, OpenAlexStandIn(speed=100) as openalex, OrcidStandIn() as orcid:
        settings.LEAD_SCOPUS_URL, settings.LEAD_OPENALEX_URL = scopus.url, openalex.url
        settings.LEAD_ORCID_URL = orcid.url
        settings.LEAD_API_LIMITS = {name: {"per_second": 1000} for name in apis()}
        monkeypatch.setenv("LEAD_SCOPUS_KEY", scopus.key)
        monkeypatch.setenv("LEAD_OPENALEX_KEY", openalex.key)

        def load(papers):
            scopus.load(papers)
            openalex.load(map(as_openalex, papers))

        yield SimpleNamespace(scopus=scopus, openalex=openalex, orcid=orcid, load=load)


@pytest.fixture
def harvest(services):
    return partial(lead, "harvest")
