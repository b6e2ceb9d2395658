from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.cases import case_for
from annotation.coverage import Tally, coverage
from annotation.judging import judge
from matching.jobs import run_here
from matching.linking import link
from tests.invented import academic, author, paper, profile, published_run, store


def test_each_stage_of_an_installation_says_what_comes_next(office):
    assert "Upload a registry" in office.get("/").text
    academic()
    page = office.get("/").text
    assert "Upload papers" in page
    assert "It gives no Scopus author ids" in page
    academic("Bruno", "Seme", ids=["100"])
    store([paper(author("100", "Bruno", "Seme"))])
    assert "Start a run" in office.get("/").text
    run_here(link, {"source": "scopus", "options": {"method": "coupling"}})
    assert "Start a run" not in office.get("/").text
    store([paper(author("1"))])
    assert "since the last run" in office.get("/").text
    office.post("/runs/", {"source": "scopus", "method": "coupling"})
    assert "A run is under way" in office.get("/").text


def test_a_viewer_is_offered_nothing_that_they_may_not_open(client, viewer):
    client.force_login(viewer)
    assert "An admin takes these steps" in client.get("/").text
    published_run((academic(), "1", "review"))
    page = client.get("/").text
    assert not any(address in page for address in ("/imports/", "/runs/", "/review/"))


def test_coverage_counts_people_once_and_keeps_sources_apart(db):
    twice = academic("Ada", "Prima")
    doubted = academic("Ada", "Seconda", university="parma")
    elsewhere = academic("Ada", "Terza", field="06/D1")
    merged = academic("Ada", "Quarta")
    merged.merged_into = twice
    merged.save()
    published_run((twice, "1", "match"), (twice, "2", "match"), (doubted, "3", "review"))
    published_run((elsewhere, "A1", "match"), source="openalex")
    found = coverage("scopus")
    assert (found.total, found.total.percent) == (Tally(3, 1, 1), 33)
    assert found.areas == {"09": Tally(2, 1, 1), "06": Tally(1, 0, 0)}
    assert found.universities == {"bologna": Tally(2, 1, 0), "parma": Tally(1, 0, 1)}
    assert coverage("openalex").areas == {"09": Tally(2, 0, 0), "06": Tally(1, 1, 0)}


def test_the_pace_says_how_long_the_queue_will_take(office, curator):
    people = [academic("Ada", f"Numero{number}") for number in range(7)]
    published_run(*((person, str(person.pk), "review") for person in people))
    for person in people[:2]:
        judge(curator, case_for(person, "scopus"), {profile(str(person.pk)).pk: "yes"})
    page = office.get("/").text
    assert "Judgements today: 2." in page
    assert "take 3 more days" in page


def test_the_number_of_queries_does_not_grow_with_the_registry(office):
    counts = []
    for places in (["bologna"], ["parma", "pisa", "siena"]):
        people = [academic(university=place, field=f"0{number}/A1") for number, place in enumerate(places, 1)]
        published_run(*((person, str(person.pk), "review") for person in people))
        with CaptureQueriesContext(connection) as queries:
            office.get("/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
