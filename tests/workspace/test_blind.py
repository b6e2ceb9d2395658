"""Second reviews, audits and adjudication on the same screen."""

import lxml.html
import pytest

from annotation.agreement import set_second_share
from annotation.audits import draw_audit
from annotation.cases import refresh_cases
from annotation.judging import last_judgement
from annotation.models import Judgement
from matching.models import Doubt, Profile
from tests.annotation.helpers import answer, gold, state
from tests.invented import academic, author, paper, profile, published_run, store
from tests.workspace.cast import HTMX, address, crowded_case, finding, send, words

GIVEAWAYS = ("Machine", "Automatic", "Confirmed", "Rejected", "Why it is here", "opinion", "also cited", "Group 1")


def assert_blind(response):
    assert response.status_code == 200
    assert not [word for word in (*GIVEAWAYS, "my reason", " checked", "data-papers") if word in response.text]


@pytest.fixture
def judged(admin, colleague):
    set_second_share(1, admin)
    ada, namesake, _ = crowded_case()
    answer(colleague, ada, {"7000000001": "yes", "7000000002": "no"}, note="my reason")
    return ada, namesake


def test_no_page_shows_the_first_answer_to_someone_who_could_give_the_second(client, curator, judged):
    ada, namesake = judged
    client.force_login(curator)
    pk = profile("7000000001").pk
    for page in (
        "/review/?state=second",
        "/review/next/?state=second",
        address(ada),
        address(ada, f"papers/?profile={pk}"),
        f"/academics/{ada.uid}/",
    ):
        assert_blind(client.get(page, follow=True))
    for page in ("/academics/?q=Inventata", f"/academics/{namesake.uid}/", address(namesake)):
        assert "7000000001" not in words(client.get(page))
    assert "Nobody was found" in words(client.get("/academics/?q=7000000001"))
    for page in (address(namesake, "search/?q=Inventata"), address(namesake, f"?add={pk}")):
        assert "Linked to Ada" not in words(client.get(page))


def test_an_undone_blind_answer_is_blind_again_and_a_disagreement_is_adjudicated(client, curator, adjudicator, judged):
    ada, _ = judged
    client.force_login(curator)
    send(client, client.get("/review/next/?state=second", headers=HTMX), outcome="none")
    again = client.post("/review/undo/", {"batch": last_judgement(curator).batch}, headers=HTMX)
    assert_blind(again)
    send(client, again, outcome="none")
    assert (state(ada), last_judgement(curator).machine_in_view) == ("disputed disagreement", False)

    client.force_login(adjudicator)
    shown = client.get("/review/next/?state=disputed", headers=HTMX)
    for expected in ("Your answer settles it", "curator No", "colleague Yes", "colleague: my reason"):
        assert expected in words(shown)
    send(client, shown, 1)
    assert gold(ada)["7000000001"] == ("yes", "adjudicated")


def test_an_answer_given_in_sight_of_the_machine_never_becomes_a_second_review(client, admin, curator, colleague):
    set_second_share(1, admin)
    ada, _, _ = crowded_case()
    client.force_login(curator)
    shown = client.get(address(ada))
    answer(colleague, ada, {"7000000001": "no", "7000000002": "no"})
    send(client, shown, 1)
    assert (last_judgement(curator).purpose, state(ada)) == ("review", "disputed disagreement")


def test_an_adjudicator_sees_who_else_claims_a_profile(client, curator, colleague, adjudicator):
    ada, other = academic(), academic(given="Adalgisa", university="pisa")
    published_run((ada, "1", "review"), (other, "1", "review"))
    answer(curator, ada, {"1": "yes"})
    answer(colleague, other, {"1": "yes"}, insist="refer")
    client.force_login(adjudicator)
    shown = client.get(address(ada))
    assert "Also claimed for Adalgisa Inventata, Electronics, Università di Pisa" in words(shown)
    send(client, send(client, shown, 1), 1, insist="take")
    assert (gold(ada), gold(other)) == ({"1": ("yes", "adjudicated")}, {"1": ("no", "adjudicated")})


def test_an_audit_looks_the_same_whichever_profile_the_machine_chose(client, curator):
    ada = academic()
    store([paper(author("1")), paper(author("2"))])
    client.force_login(curator)
    screens = []
    for first, second in (("match", "no_match"), ("no_match", "match")):
        published_run((ada, "1", first), (ada, "2", second))
        draw_audit("scopus", 1, 0, "admin")
        shown = client.get("/review/next/?state=audit", headers=HTMX)
        assert_blind(shown)
        screens.append(words(shown))
    assert screens[0] == screens[1]
    assert all(f"Scopus {one}" in screens[0] for one in Profile.objects.all())
    send(client, shown, 1)
    assert Judgement.objects.get().purpose == "audit"


def test_a_doubt_waits_for_the_second_review_and_outlasts_it(client, curator, judged):
    ada, _ = judged
    Doubt.objects.create(academic=ada, profile=profile("7000000001"), reason=Doubt.Reason.SPLIT)
    refresh_cases("scopus")
    client.force_login(curator)
    for page in (address(ada), f"/academics/{ada.uid}/"):
        assert_blind(client.get(page))
    send(client, (shown := client.get(address(ada))), **{f"answer-{profile('7000000001').pk}": "yes"})
    assert 'value="second"' in shown.text
    assert (gold(ada)["7000000001"], state(ada)) == (("yes", "agreed"), "open split")


def test_a_clash_shows_the_first_answer_to_adjudicators_alone(client, admin, curator, adjudicator, judged):
    ada, namesake = judged
    answer(admin, namesake, {"7000000001": "yes"}, insist="refer")
    assert state(ada) == "disputed clash"
    client.force_login(curator)
    assert_blind(client.get(address(ada)))
    client.force_login(adjudicator)
    assert "my reason" in client.get(address(ada)).text


def test_other_pages_say_nothing_of_an_audited_academics_profiles(client, curator, viewer):
    ada, namesake = academic(), academic(field="06/B1")
    bruno = academic("Bruno", "Fittizio")
    store([paper(author("1"), author("2"))])
    rival = finding("namesake", "against", academics=1, field="09/E3", university="bologna", probability=0.95)
    published_run((ada, "1", "match"), (namesake, "1", "review", {"evidence": [rival]}), (bruno, "2", "review"))
    draw_audit("scopus", 1, 0, "admin")
    telling = {
        f"/academics/{namesake.uid}/": "could own it",
        f"/api/candidates/?academic={namesake.uid}": "could own it",
        f"/academics/{bruno.uid}/": "Same field",
    }
    for user in (viewer, curator):
        client.force_login(user)
        assert [told in client.get(page).text for page, told in telling.items()] == [user == viewer] * 3


def test_a_case_that_was_never_owed_a_second_review_takes_none(client, curator, colleague):
    ada, _, _ = crowded_case()
    answer(colleague, ada, {"7000000001": "yes", "7000000002": "no"})
    client.force_login(curator)
    assert "Not saved" in words(send(client, client.get(address(ada)), purpose="second", version="blind"))
    assert gold(ada)["7000000001"] == ("yes", "single")


def test_correcting_a_decided_case_leads_to_its_academic(client, curator):
    ada, _, _ = crowded_case()
    answer(curator, ada, {"7000000001": "yes", "7000000002": "no"})
    client.force_login(curator)
    (listed,) = lxml.html.fromstring(client.get("/review/?state=done").text).xpath("//tbody//a/@href")
    assert send(client, client.get(listed))["HX-Redirect"] == f"/academics/{ada.uid}/"
