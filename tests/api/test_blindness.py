import pytest

from annotation.agreement import set_second_share
from annotation.audits import draw_audit
from annotation.gold.releases import About, freeze
from annotation.models import Judgement
from tests.annotation.helpers import answer, case
from tests.api.conftest import Api, refusal


@pytest.fixture(params=["second", "audit"])
def purpose(request, world, admin, colleague):
    """Ugo's case is owed a blind review."""
    if request.param == "second":
        set_second_share(1, admin)
        answer(colleague, world.ugo, {"9003": "yes"})
    else:
        draw_audit("scopus", 1, 0, "admin")
    return request.param


def test_no_endpoint_gives_the_answer_away_until_the_curator_has_given_theirs(world, purpose, admin, viewer):
    api, ugo, later = Api(admin), world.ugo.uid, freeze(About("v2"))
    sheet = api.send("cases/next", state=purpose).json()
    assert sheet == api.read(f"cases/{case(world.ugo).pk}") and (sheet["blind"], sheet["reason"]) == (True, "")
    (profile,) = sheet["profiles"]
    assert {name for name, value in profile.items() if value} == {"author_id", "summary"}

    person = api.read(f"academics/{ugo}")
    assert (person["blind"], person["links"], person["cases"]) == (True, [], [])
    for query in ({"q": "9003"}, {"linked": "true"}, {"linked": "false"}):
        assert ugo not in api.rows("academics", "id", **query)
    for address in ("candidates", "cases", "judgements"):
        assert api.read(address, academic=ugo) == {"blind_cases": 1, "next": None, "results": []}
    for judgement in case(world.ugo).judgements.all():
        assert api.get(f"/api/judgements/{judgement.pk}/").status_code == 404
    assert api.rows(f"releases/{later.pk}/labels", "AUID") == ["9004"]
    assert api.rows(f"releases/{world.release.pk}/compare/{later.pk}") == []
    for address in ("links", f"releases/{later.pk}/download"):
        assert refusal(api.get(f"/api/{address}/")) == (409, "held_blind")
    owned = api.judge(world.ada, {"9003": "yes"})
    assert refusal(owned) == (409, "owned") and ugo not in owned.text and "Ugo" not in owned.text
    assert Api(viewer).rows("candidates", "decision", academic=ugo) == ["match"]

    made = api.judge(world.ugo, {"9003": "yes"}, purpose=sheet["purpose"], version=sheet["version"]).json()
    assert (made["purpose"], made["machine_in_view"]) == (purpose, False)
    assert api.rows("candidates", "decision", academic=ugo) == ["match"]
    assert api.get("/api/links/").status_code == 200


def test_an_answer_that_did_not_come_from_the_blind_case_is_never_recorded_as_blind(world, purpose, curator):
    assert Api(curator).judge(world.ugo, {"9003": "yes"}).status_code == 201
    assert Judgement.objects.get(curator=curator).machine_in_view
