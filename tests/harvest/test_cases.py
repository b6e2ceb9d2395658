"""What curators and offices see of a harvest: cases, releases and the table of links."""

import csv

import pytest
from django.core.management import CommandError

from annotation.cases import case_for
from annotation.models import Case
from tests.annotation.helpers import answer
from tests.harvest.cast import academic
from tests.processes import lead
from tests.sources.papers import author, paper
from tests.sources.stand_ins import Reply, scopus_error

ALBA, UGO, IDA = author(1), author(2, "Ugo", "Neri"), author(3, "Ida", "Senza")


@pytest.fixture
def statuses(tmp_path):
    def statuses():
        lead("export_links", "--out", out := tmp_path / "links.csv")
        rows = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
        return {row["lead_surname"]: row["status"] for row in rows}

    return statuses


def fail(server, word):
    server.fault = lambda request: Reply(400, "") if word in request.params.get("query", "") else None


def test_a_first_harvest_takes_back_no_profile_from_those_whom_it_has_yet_to_search_for(
    services, harvest, statuses, tmp_path
):
    academic("Alba", "FONTANESI", "1"), academic("Ugo", "NERI")
    (tmp_path / "papers").write_text('{"id": "10", "title": "Salt", "authors": [{"id": "1"}], "references": ["90"]}')
    lead("import_papers", tmp_path / "papers")
    lead("link", "--method", "coupling")
    assert statuses()["NERI"] == "no profile"
    services.load([paper(10, ALBA), paper(11, UGO)])
    fail(services.scopus, "neri")
    harvest()
    assert statuses() == {"FONTANESI": "linked", "NERI": "not fetched"}


def test_nobody_has_no_profile_until_a_run_has_seen_the_papers_under_their_name(services, harvest, statuses):
    services.load([paper(10, ALBA, references=("90",)), paper(11, UGO, references=("90",))])
    academic("Alba", "FONTANESI", "1"), academic("Ugo", "NERI"), academic("Ida", "SENZA")
    fail(services.scopus, "AU-ID(2)")
    harvest()
    assert statuses() == {"FONTANESI": "linked", "NERI": "not fetched", "SENZA": "pending"}
    lead("link", "--method", "coupling")
    assert statuses()["NERI"] in ("not fetched", "pending") and statuses()["SENZA"] == "no profile"
    services.scopus.fault = lambda request: None
    harvest()
    assert statuses()["NERI"] == "pending"
    lead("link", "--method", "coupling")
    assert statuses() == {"FONTANESI": "linked", "NERI": "linked", "SENZA": "no profile"}


def test_a_run_between_a_search_and_its_papers_does_not_count_as_having_looked(services, harvest, statuses):
    services.load([paper(10, ALBA, references=("90",)), paper(11, UGO)])
    academic("Alba", "FONTANESI", "1")
    harvest()
    academic("Ugo", "NERI")
    revoked = scopus_error(401, "AUTHENTICATION_ERROR")
    services.scopus.fault = lambda request: revoked if "AU-ID(2)" in request.params.get("query", "") else None
    with pytest.raises(CommandError, match="rejects the key"):
        harvest()
    lead("link", "--method", "coupling")
    assert statuses()["NERI"] == "not fetched"
    services.scopus.fault = lambda request: None
    harvest()
    assert statuses()["NERI"] == "pending"


@pytest.mark.parametrize(("forwards", "reason"), [(["7"], "merged"), (["7", "8"], "split"), ([], "gone")])
def test_a_refresh_reopens_only_the_affected_case_and_leaves_the_release(
    services, harvest, curator, tmp_path, forwards, reason
):
    def released():
        lead("export_gold", "v1", "--out", tmp_path / "v1.jsonl")
        return (tmp_path / "v1.jsonl").read_bytes()

    others = [paper(10, ALBA, references=("90",)), paper(20, IDA)]
    services.load([*others, paper(11, UGO), paper(12, UGO)])
    academic("Alba", "FONTANESI", "1")
    ugo, ida = academic("Ugo", "NERI"), academic("Ida", "SENZA")
    harvest()
    lead("link", "--method", "coupling")
    answer(curator, ugo, {"2": "yes"}), answer(curator, ida, {"3": "yes"})
    assert lead("release", "v1")["labels"] == 2
    release, untouched = released(), list(Case.objects.exclude(academic=ugo).values())

    # Scopus has also dropped the papers that no successor bears.
    services.load([*others, *(paper(11 + n, author(id, "Ugo", "Neri")) for n, id in enumerate(forwards))])
    services.scopus.forwards = {"2": forwards} if forwards else {}
    assert harvest("--refresh")["cases_reopened"] == 1
    case = case_for(ugo, "scopus")
    assert (case.state, case.reason) == ("open", reason)
    assert list(Case.objects.exclude(academic=ugo).values()) == untouched and released() == release
