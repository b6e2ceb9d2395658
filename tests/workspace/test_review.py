"""The review screen over HTTP."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.judging import last_judgement
from annotation.models import Judgement
from matching.models import Link
from tests.annotation.helpers import answer, gold, links, state
from tests.invented import academic, author, paper, profile, published_run, store
from tests.workspace.cast import HTMX, SCRIPT, address, crowded_case, queue_of, said, send, words

QUERY_BUDGET = 80


@pytest.fixture(autouse=True)
def logged_in(client, curator):
    client.force_login(curator)


def test_a_case_shows_the_person_the_profiles_and_the_evidence(client):
    ada, _, _ = crowded_case()
    shown = client.get(address(ada))
    for expected in (
        "Why it is here: The profile may mix several people",
        "Electronics 09/E3",
        "Università di Bologna 2023",
        "1 namesake in the registry Internal medicine",
        "2,206 of 2,393 references are also cited in Electronics",
        "Little to go on: Topics fit Internal medicine best; this field ranks 4 of 53, with 2 known profiles",
        "Against: Shares 0 of 1 co-authors and 0 of 2,393 references with profile 2",
        "A language model’s opinion, 70% theirs The titles are about circuits.",
        "Same field: Bruno Fittizio 11",
        "6 papers, 2015–2020",
        SCRIPT,
    ):
        assert expected in words(shown)
    assert SCRIPT not in shown.text
    assert "authorId=7000000001" in shown.text


def test_save_and_next_takes_a_fixed_number_of_queries(client):
    people, sizes = [academic(surname=f"Inventata{'x' * number}") for number in range(5)], (1, 1, 1, 8, 8)
    pairs = [(person, f"{person.pk}-{n}") for person, size in zip(people, sizes, strict=True) for n in range(size)]
    colleagues = [author(str(number)) for number in range(5)]
    for colleague in colleagues:
        academic(surname=f"Collega {colleague.id}", ids=[colleague.id])
    store([paper(author(id), *colleagues[: sizes[people.index(p)]]) for p, id in pairs for _ in range(3)])
    published_run(*((*pair, "review") for pair in pairs))
    shown, counts = client.get("/review/next/", headers=HTMX), []
    for _ in range(4):
        with CaptureQueriesContext(connection) as queries:
            shown = send(client, shown, 1)
        counts.append(sum("SAVEPOINT" not in query["sql"] for query in queries))
        assert "Lead-Answered" in shown
    assert len(set(counts)) == 1
    assert counts[0] <= QUERY_BUDGET


def test_cannot_tell_ignores_the_ticks_and_is_never_a_no(client):
    ada, _, _ = crowded_case()
    send(client, client.get(address(ada)), 1, outcome="cannot_tell")
    assert (set(said(ada).values()), gold(ada), links(ada)) == ({"unsure"}, {}, {})


def test_an_answer_sent_twice_is_saved_once(client):
    first, second = queue_of(2)
    shown = client.get(address(first))
    assert all(str(second) in words(send(client, shown, 1)) for _ in range(2))
    assert Judgement.objects.count() == 1


def test_a_refused_answer_comes_back_with_its_ticks_and_note(client, colleague):
    (ada,) = queue_of(1)
    shown = client.get(address(ada))
    answer(colleague, ada, {"0": "no"}, note="Works on insects.")
    again = send(client, shown, 1, note="Her own page lists these.")
    assert "This case has changed" in words(again)
    assert "colleague: Works on insects." in words(again)
    assert 'value="Her own page lists these."' in again.text
    send(client, again)
    assert state(ada) == "disputed disagreement"


def test_an_automatic_link_is_taken_over_only_when_the_curator_insists(client):
    ada, namesake = academic(), academic()
    published_run((ada, "1", "match"), (namesake, "1", "no_match"))
    asked = send(client, client.get(address(namesake)), 1)
    assert "Take it over" in words(asked)
    assert links(ada) == {"1": "run"}
    send(client, asked, outcome="", insist="take")
    assert (links(ada), links(namesake)) == ({}, {"1": "verdict"})


def test_any_link_is_corrected_from_the_academics_page_which_keeps_the_history(client, curator):
    (ada,) = queue_of(1, "match")
    page = f"/academics/{ada.uid}/"
    shown = client.post(f"{page}correct/", {"source": "scopus"}, follow=True)
    assert send(client, shown, outcome="none", note="A homonym.")["HX-Redirect"] == page
    assert links(ada) == {}
    client.post("/review/undo/", {"batch": last_judgement(curator).batch, "page": "academic"})
    assert links(ada) == {"0": "run"}
    for expected in ("None of these", "A homonym.", "Undone by curator", "Automatic"):
        assert expected in words(client.get(page))


def test_skipped_cases_can_be_brought_back(client):
    (ada,) = queue_of(1)
    assert "1 case remains" in words(client.post(address(ada, "skip/"), headers=HTMX))
    assert str(ada) in words(client.post("/review/unskip/", follow=True))


def test_a_queue_keeps_its_filters_from_case_to_case(client):
    first, elsewhere, last = academic(), academic(surname="Pisana", university="pisa"), academic(surname="Ultima")
    published_run((first, "1", "review"), (elsewhere, "2", "review"), (last, "3", "review"))
    assert "Pisana" not in words(client.get("/review/?university=bologna"))
    assert "No case is here" in words(client.get("/review/?area=06"))
    assert "Ultima" in words(send(client, client.get("/review/next/?university=bologna", headers=HTMX), 1))


def test_twenty_likely_matches_are_confirmed_and_undone_together(client, curator):
    queue_of(21)
    rows = client.get("/review/likely/").context["rows"]
    form = {"key": "page", "case": [sheet.case.pk for sheet, *_ in rows]}
    for sheet, column, *_ in rows:
        form |= {f"profile-{sheet.case.pk}": column.profile.pk, f"version-{sheet.case.pk}": sheet.version}
    after = client.post("/review/likely/", form | {"confirm": form["case"][1:]}, follow=True)
    assert (len(rows), Link.objects.count(), len(after.context["rows"])) == (20, 19, 1)
    assert said(rows[0][0].case.academic) == {}
    assert "19 answers were undone" in words(
        client.post("/review/undo/", {"batch": last_judgement(curator).batch}, follow=True)
    )
    assert not Link.objects.exists()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Ada Inventata", "7000000001"),
        ("inventatta", "7000000001"),
        ("Inventata-Fittizia, A.", "7000000001"),
        ("https://www.scopus.com/authid/detail.uri?authorId=7000000001", "1 paper"),
        ("7000000077", "no stored papers"),
        ("https://openalex.org/A5000000001", "This id is from OpenAlex"),
        ("5.72E+10", "neither a name"),
        ("Nessuna\0", "No stored paper is signed"),
    ],
)
def test_a_profile_is_found_by_a_loose_name_an_id_or_an_address(client, query, expected):
    ada = academic()
    store([paper(author("7000000001", "A.", "Inventata"))])
    assert expected in words(client.get(address(ada, "search/"), {"q": query}))


def test_an_academic_without_a_candidate_takes_a_pasted_profile(client):
    ada = academic()
    published_run()
    assert "No profile bears the name" in words(client.get("/review/next/?state=search", follow=True))
    send(client, client.post(address(ada, "search/"), {"author_id": "7000000077"}, headers=HTMX), 1)
    assert (links(ada), state(ada)) == ({"7000000077": "verdict"}, "done")


def test_malformed_requests_are_refused_and_save_nothing(client):
    (ada,) = queue_of(1)
    shown, pk = client.get(address(ada)), profile("0").pk
    for fields in ({"profile": "x"}, {"outcome": ""}, {"purpose": "imported"}, {f"papers-{pk}": "{"}):
        assert send(client, shown, **fields).status_code == 400
    for fields in ({f"answer-{pk}": "maybe"}, {f"papers-{pk}": "[1]"}, {"note": "x" * 5001}, {"outcome": "other"}):
        assert "Not saved yet" in words(send(client, shown, 1, **fields))
    assert send(client, shown, 1, purpose="adjudication").status_code == 403
    assert client.get("/review/?state=nowhere").status_code == 400
    assert client.get(f"/review/{10**30}/").status_code == 404
    assert client.post("/review/undo/", {"batch": "x"}).status_code == 400
    assert not Judgement.objects.exists()
