import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.gold.exports import FORMATS, release_bytes
from annotation.gold.links import LinkTable
from annotation.gold.releases import About, freeze
from matching.registry.corrections import merge_academics
from tests.annotation.helpers import answer, people
from tests.api.conftest import REFERENCES, Api, refusal


def test_academics_come_with_positions_and_links_and_can_be_searched(world, viewer):
    api = Api(viewer)
    ugo = api.read(f"academics/{world.ugo.uid}")
    assert [(link["author_id"], link["origin"], link["probability"]) for link in ugo["links"]] == [
        ("9003", "run", 0.99)
    ]
    assert ugo["positions"][0]["field"] == "05/E1" and ugo["cases"][0]["state"] == "linked"
    assert api.rows("academics", "given", q="sogno eva") == api.rows("academics", "given", q="9004") == ["Eva"]
    assert api.rows("academics", "given", university="University of Bologna", field="5-e1") == ["Eva"]
    assert api.rows("academics", "given", area="05", linked="true") == ["Ugo", "Eva"]
    assert api.rows("academics", "given", linked="false") == ["Ada"]


def test_a_merged_academics_id_says_where_they_went(world, viewer):
    merge_academics(world.ada, world.ugo)
    api = Api(viewer)
    assert api.read(f"academics/{world.ugo.uid}")["merged_into"] == world.ada.uid
    assert api.rows("academics", "given") == ["Ada", "Eva"]


def test_candidates_give_their_evidence_in_numbers_and_in_words(world, viewer):
    api = Api(viewer)
    (candidate,) = api.rows("candidates", academic=world.ada.uid, decision="review")
    (finding,) = candidate["evidence"]
    assert finding["values"] == REFERENCES["values"] and finding["words"].startswith("1,200 of 2,400 references")
    assert api.rows("candidates", "author_id", min_probability=0.5, max_probability=0.9) == ["9001", "9004"]
    assert api.rows("candidates", "academic", author_id="9003") == [world.ugo.uid]
    assert api.rows("candidates", source="openalex") == []
    assert api.rows("papers", "id", author_id="9001") == ["p-one", "p-two"]


def test_pages_give_each_row_once_in_a_number_of_queries_that_does_not_grow(curator):
    for number, person in enumerate(people(7)):
        answer(curator, person, {str(number): "yes"})
    release, api = freeze(About("v1")), Api(curator)
    for address in ("academics", "candidates", "cases", "judgements", f"releases/{release.pk}/labels"):
        api.read(address)  # The day's first use of a token is recorded.
        with CaptureQueriesContext(connection) as few:
            page = api.read(address, limit=2)
        queries, rows = len(few), page["results"]
        while page["next"]:
            page = api.get(page["next"]).json()
            rows += page["results"]
        with CaptureQueriesContext(connection) as many:
            assert api.rows(address) == rows and len(rows) == 7
        assert len(many) == queries


@pytest.mark.parametrize(
    "query", ["univeristy=bari", "linked=maybe", "area=9", "area=09&area=05", "limit=201", "cursor=x", "q=a%00"]
)
def test_a_slip_in_a_filter_is_named_and_not_ignored(viewer, query):
    response = Api(viewer).get(f"/api/academics/?{query}")
    assert refusal(response) == (400, "invalid") and list(response.json()["invalid"]) == [query.partition("=")[0]]


def test_judgements_since_a_time(world, viewer):
    api = Api(viewer)
    assert len(api.rows("judgements", since="2020-01-01")) == 1
    assert not api.rows("judgements", since="2999-01-01T00:00:00-19:00")
    assert refusal(api.get("/api/judgements/?since=0001-01-01")) == (400, "invalid")


def test_an_unknown_address_is_answered_in_json(viewer):
    for address in ("academics", "academics/nobody/", "releases/99999999999999999999/"):
        assert refusal(Api(viewer).get(f"/api/{address}")) == (404, "not_found")


def test_downloads_are_streamed_and_equal_the_exports(world, admin):
    api = Api(admin, "read")
    for extension in FORMATS:
        address = f"/api/releases/{world.release.pk}/download/?format={extension[1:]}"
        response = api.get(address, headers={"Accept": "text/csv"})
        assert response.streaming and response.getvalue() == b"".join(release_bytes(world.release, extension))
        assert f"v1{extension}" in response["Content-Disposition"]
    assert b"colleague" not in api.get(f"/api/releases/{world.release.pk}/download/").getvalue()
    assert b"colleague" in api.get(f"/api/releases/{world.release.pk}/download/?names=real").getvalue()
    assert api.get("/api/links/?format=csv").getvalue() == b"".join(LinkTable("scopus").content(".csv"))
    assert refusal(api.get("/api/links/?format=zip")) == (400, "invalid")
