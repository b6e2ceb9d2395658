from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.gold import datasheet
from annotation.models import Judgement, Receipt, Release, Skip
from matching.jobs.work import perform
from matching.models import Job, Profile
from tests.annotation.helpers import links, state
from tests.api.conftest import Api, refusal
from tests.invented import academic, author, paper, store


def test_a_curator_claims_a_case_judges_it_and_undoes_that(world, curator, colleague):
    api = Api(curator)
    case = api.send("cases/next", university="Università di Bologna").json()
    assert (case["academic"]["id"], case["blind"]) == (world.ada.uid, False)
    first = case["profiles"][0]
    assert (first["author_id"], first["summary"]["papers"], first["candidate"]["decision"]) == ("9001", 2, "review")
    assert Api(colleague).send("cases/next").status_code == 204

    made = api.judge(world.ada, {"9001": "yes", "9002": "no"}, version=case["version"], note="Her own page says so.")
    assert made.status_code == 201 and links(world.ada) == {"9001": "verdict"}
    assert api.rows("judgements", curator="curator") == [made.json()]
    assert api.read(f"judgements/{made.json()['id']}")["evidence"]["profiles"][0]["probability"] == 0.6

    assert api.send(f"judgements/{made.json()['id']}/undo").json() == {"undone": [made.json()["id"]]}
    assert state(world.ada) == "open unsure" and api.rows("judgements", "curator", undone="true") == ["curator"]


def test_conflicts_are_409_and_say_how_to_go_on(world, curator, colleague):
    api = Api(curator)
    version = api.read(f"cases/{world.case.pk}")["version"]
    Api(colleague).judge(world.ada, {"9002": "no"})
    assert refusal(api.judge(world.ada, {"9001": "yes"}, version=version)) == (409, "stale")

    owned = api.judge(world.ada, {"9003": "yes"})
    assert refusal(owned) == (409, "owned") and owned.json()["may_take"]
    assert owned.json()["owners"] == [{"academic": world.ugo.uid, "author_id": "9003", "origin": "run"}]
    assert api.judge(world.ada, {"9003": "yes"}, insist="take").status_code == 201
    assert (links(world.ada), links(world.ugo)) == ({"9003": "verdict"}, {})
    assert not api.judge(world.ada, {"9004": "yes"}, insist="take").json()["may_take"]


def test_some_of_a_profiles_papers_and_a_profile_named_by_its_address(world, curator):
    answers = [
        {"author_id": "9001", "answer": "some", "papers": ["p-two"]},
        {"author_id": "https://www.scopus.com/authid/detail.uri?authorId=7000000001", "answer": "yes"},
    ]
    assert Api(curator).send("judgements", academic=world.ada.uid, answers=answers).status_code == 201
    assert dict(world.ada.links.values_list("profile__author_id", "papers")) == {"9001": ["p-two"], "7000000001": []}


def test_a_bad_judgement_is_refused_and_leaves_nothing_behind(world, curator):
    api, new = Api(curator), {"author_id": "7000000001", "answer": "yes"}
    for body, cause in [
        ({"academic": "nobody"}, "No academic"),
        ({"answers": [new, new]}, "twice"),
        ({"answers": [new, {"author_id": "A5000000001", "answer": "yes"}]}, "OpenAlex"),
        ({"answers": [new, {"author_id": "9001", "answer": "some", "papers": ["other"]}]}, "not among"),
        ({"answers": [new], "outcome": "none"}, "contradicts"),
        ({"answers": [new], "purpose": "audit"}, "version"),
        ({"answers": [new], "purpose": "adjudication"}, "permission"),
        ({"answers": [new], "notes": "a slip"}, "notes"),
    ]:
        assert cause in api.send("judgements", **{"academic": world.ada.uid} | body).json()["detail"]
    assert Judgement.objects.count() == 1 and not Receipt.objects.exists()
    assert not Profile.objects.filter(author_id="7000000001").exists()


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"{", 400), (b"[" * 100_000, 400), (b"\xff", 400), (b" " * (2 << 20), 413), (b'\xef\xbb\xbf{"name": "v"}', 201)],
    ids=["cut short", "deep", "no text", "large", "byte order mark"],
)
def test_bodies_as_they_come(admin, body, status):
    assert Api(admin).post("/api/releases/", body, "application/json").status_code == status


def test_a_release_is_made_listed_and_compared_but_never_changed(world, admin):
    api = Api(admin)
    api.judge(world.ada, {"9001": "yes"})
    made = api.send("releases", name="v2", extends="v1", creators=["An Office"], evaluation_only=True).json()
    assert (made["labels"], made["extends"], made["evaluation_only"]) == (2, "v1", True)
    assert api.rows("releases", name="v2") == [made]
    assert api.rows(f"releases/{made['id']}/labels", "AUID", uid=world.ada.uid, answer="yes") == ["9001"]
    compared = api.read(f"releases/{world.release.pk}/compare/{made['id']}")
    assert compared["counts"] == {"unchanged": 1, "changed": 0, "removed": 0, "added": 1}
    assert [(row["before"], row["after"]["AUID"]) for row in compared["results"]] == [(None, "9001")]

    assert refusal(api.send("releases", name="v2")) == (409, "exists")
    for method in (api.put, api.patch, api.delete):
        assert method(f"/api/releases/{made['id']}/").status_code == 405


def test_a_run_is_started_watched_and_cancelled(world, admin):
    api = Api(admin)
    assert refusal(api.send("runs", error=0.9)) == (400, "refused")
    first = api.send("runs", method="coupling", years=[2016, 2023]).json()
    assert (first["state"], first["number"], first["options"]["years"]) == ("waiting", None, [2016, 2023])
    assert refusal(api.send("runs")) == (409, "under_way")
    assert api.send(f"runs/{first['id']}/cancel").json()["state"] == "cancelled"

    academic("Ivo", "Seme", ids=["9100"])
    store([paper(author("9100", "Ivo", "Seme"))])
    second = api.send("runs", method="coupling").json()["id"]
    perform(second)
    done = api.read(f"runs/{second}")
    assert (done["state"], done["requested_by"]) == ("done", "admin") and done["published_at"]
    assert set(api.rows("candidates", "run")) == {done["number"]}
    assert api.rows("runs", "id", state="done", source="scopus") == [second, world.run.job_id]


def test_every_write_that_is_retried_gets_its_first_answer_and_is_applied_once(world, admin):
    api = Api(admin)

    def stored():
        return [list(table.objects.order_by("pk").values()) for table in (Judgement, Release, Job, Skip)]

    writes = [
        ("cases/next", {}),
        (f"cases/{world.case.pk}/skip", {}),
        ("judgements", {"academic": world.ada.uid, "answers": [{"author_id": "9001", "answer": "yes"}]}),
        (f"judgements/{world.judgement.pk}/undo", {}),
        ("releases", {"name": "v2"}),
        ("runs", {}),
    ]
    first = [api.send(address, address, **body) for address, body in writes]
    writes.append((f"runs/{first[-1].json()['id']}/cancel", {}))
    first.append(api.send(writes[-1][0], writes[-1][0]))
    before = stored()
    for (address, body), answer in zip(writes, first, strict=True):
        again = Api(admin).send(address, address, **body)
        assert answer.status_code < 300 and again["Idempotent-Replayed"] == "true"
        assert (again.status_code, again.content) == (answer.status_code, answer.content)
    assert stored() == before


def test_a_key_belongs_to_one_request_of_one_user(world, curator, colleague):
    api = Api(curator)
    assert refusal(api.post("/api/judgements/", {}, "application/json")) == (400, "needs_key")
    assert api.judge(world.ada, {"9003": "yes"}, key="k").status_code == 409
    assert api.judge(world.ada, {"9001": "yes"}, key="k").status_code == 201
    assert refusal(api.judge(world.ada, {"9001": "no"}, key="k")) == (422, "key_reused")
    assert Api(colleague).judge(world.ada, {"9001": "yes"}, key="k").json()["curator"] == "colleague"


def test_retries_that_overtake_their_original_are_applied_once(transactional_db, world, curator):
    def send(api):
        try:
            return api.judge(world.ada, {"9001": "yes"}, key="k").json()["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(send, [Api(curator) for _ in range(4)]))
    assert ids == set(curator.judgements.values_list("pk", flat=True)) and len(ids) == 1


def test_a_release_with_a_key_is_prepared_while_others_can_write(world, admin, monkeypatch):
    depths, outside = [], len(connection.atomic_blocks)
    write = datasheet.write
    monkeypatch.setattr(datasheet, "write", lambda new: depths.append(len(connection.atomic_blocks)) or write(new))
    api = Api(admin)
    first, again = (api.send("releases", key="k", name="v9") for _ in range(2))
    assert (first.status_code, again.json(), depths) == (201, first.json(), [outside])
