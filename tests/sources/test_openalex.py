import json
import time

import pytest

from matching.errors import Refused
from matching.sources.openalex import doi_batches
from matching.sources.orcid import Orcid
from matching.sources.service import BadRequest, Fate, QuotaSpent
from matching.sources.spellings import Name
from tests.shared import shared
from tests.sources.papers import LYON, author, paper
from tests.sources.stand_ins import OrcidStandIn, Reply, as_openalex

ORCID = "0000-0002-1825-0097"  # ORCID's own fictitious example


def replay(server, name):
    recording = json.loads(shared(f"data/services/{name}.json").read_bytes())
    reply = (
        Reply(recording["status"], recording["body"], recording["headers"]) if "http" in name else Reply(200, recording)
    )
    server.fault = lambda request: reply


def test_papers_are_paged_by_cursor_and_the_key_stays_out_of_the_url(catalogue, openalex):
    catalogue.load([as_openalex(paper(n, author(n % 2), year=2015 + n % 5)) for n in range(300)])
    assert len({one.id for one in openalex.papers_of(["A0", "A1"], 2016)}) == 240
    assert len(catalogue.requests) == 3 and catalogue.key not in repr(catalogue.answered())


def test_a_list_cuts_the_authors_and_a_single_work_does_not(catalogue, openalex):
    catalogue.load([as_openalex(paper(1, *map(author, range(130))))])
    assert [len(one.authors) for one in openalex.papers_of(["A129"], None)] == [100]
    assert len(openalex.whole_paper("W1").authors) == 130


def test_names_share_a_search_and_common_ones_are_narrowed_to_italy(catalogue, openalex):
    abroad = [paper(n, author(n, "Wei", "Wu", LYON)) for n in range(150)]
    catalogue.load(map(as_openalex, [*abroad, paper(200, author(200, "Wei", "Wu"), author(201, "U.", "Calò"))]))
    assert [one.id for one in openalex.find([Name("Wei", "WU"), Name("Ugo", "CALO', ,|!")])] == ["A200", "A201"]
    assert catalogue.spent == 20


def test_references_come_by_doi_in_requests_that_fit_a_url(catalogue, openalex):
    dois = [f"10.5555/(sici)<{n}>{'x' * 40}" for n in range(150)]
    catalogue.load(
        [as_openalex(paper(n, doi=doi, references=(f"9{n}",), subjects=("3100",))) for n, doi in enumerate(dois)]
    )
    found = {}
    for batch in doi_batches([*dois, "10.5555/a,b", "10.5555/a|b"]):
        found |= openalex.cited_by_doi(batch)
    assert found == {doi: ((f"W9{n}",), ("3100",)) for n, doi in enumerate(dois)}
    assert len(catalogue.requests) == 3


def test_a_merged_profile_may_redirect_be_missing_or_stay_empty(catalogue, openalex):
    catalogue.load([as_openalex(paper(1, author(8)))])
    catalogue.forwards, catalogue.emptied = {"A7": "A8", "A1": "A2", "A2": "A1"}, {"A6"}
    fates = [openalex.fate(id) for id in ("A8", "A7", "A6", "A5")]
    assert fates == [Fate(True), Fate(successors=("A8",)), Fate(), Fate()]
    with pytest.raises(BadRequest, match="circle"):
        openalex.fate("A1")


def test_a_spent_budget_waits_for_midnight_but_a_throttle_does_not(catalogue, openalex):
    catalogue.fault = lambda request: (
        Reply(429, {"error": "Rate limit exceeded"}) if len(catalogue.requests) < 3 else None
    )
    assert list(openalex.papers(["W1"])) == []
    catalogue.credits = 0
    with pytest.raises(QuotaSpent) as spent:
        list(openalex.papers(["W2"]))
    assert spent.value.until == pytest.approx(time.time() + 40_000, abs=600)


def test_a_wrong_key_or_a_missing_plan_stops(catalogue, openalex):
    catalogue.key = "another"
    with pytest.raises(Refused, match="rejects the key"):
        openalex.capabilities()
    catalogue.fault = lambda request: Reply(429, {"error": "Plan upgrade required", "message": "Premium only."})
    with pytest.raises(Refused, match="paid plan"):
        openalex.capabilities()


def test_recorded_answers_are_understood(catalogue, openalex):
    replay(catalogue, "openalex/works_list.http")
    assert len(list(openalex.papers(["W1"]))) == 5
    replay(catalogue, "openalex/error_404_html.http")
    assert openalex.whole_paper("W1") is None
    replay(catalogue, "openalex/author_deleted")
    assert openalex.fate("A1") == Fate()
    replay(catalogue, "openalex/error_429_budget.http")
    with pytest.raises(QuotaSpent):
        openalex.fate("A2")


@pytest.mark.parametrize("ids", [[], ["701"], ["701", "702"]])
def test_an_orcid_record_may_hold_any_number_of_scopus_ids(ledger, ids):
    with OrcidStandIn({ORCID: ids}) as server, Orcid(server.url, ledger) as client:
        assert client.scopus_ids(ORCID) == ids
        assert client.scopus_ids("0000-0000-0000-0001") == []


def test_the_recorded_orcid_answer_gives_one_scopus_id(ledger):
    with OrcidStandIn() as server, Orcid(server.url, ledger) as client:
        replay(server, "orcid/external_identifiers")
        assert len(client.scopus_ids(ORCID)) == 1
