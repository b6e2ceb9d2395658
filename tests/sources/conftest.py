import pytest

from matching.sources.openalex import OpenAlex
from matching.sources.scopus import Scopus
from tests.sources.stand_ins import OpenAlexStandIn, ScopusStandIn


class MemoryLedger:
    def __init__(self):
        self.answers, self.quotas = {}, {}
        self.recall, self.keep = self.answers.get, self.answers.__setitem__

    def take_turn(self, api):
        pass

    def note_quota(self, api, remaining, resets):
        self.quotas[api.title] = remaining, resets


@pytest.fixture
def ledger():
    return MemoryLedger()


@pytest.fixture
def elsevier():
    with ScopusStandIn(speed=1000) as server:
        yield server


@pytest.fixture
def scopus(elsevier, ledger):
    with Scopus(elsevier.url, ledger, elsevier.key, pause=0) as client:
        yield client


@pytest.fixture
def catalogue():
    with OpenAlexStandIn(speed=1000) as server:
        yield server


@pytest.fixture
def openalex(catalogue, ledger):
    with OpenAlex(catalogue.url, ledger, catalogue.key, pause=0) as client:
        yield client
