import csv

import pytest
from django.contrib.sessions.models import Session

pytest.importorskip("playwright")

from playwright.sync_api import expect

from annotation.models import Judgement
from tests.annotation.helpers import links, state
from tests.conftest import PASSWORD
from tests.invented import academic, author, paper, published_run, store
from tests.workspace.browsing import Desk, serious_findings
from tests.workspace.cast import SCRIPT, address, crowded_case, queue_of, said

pytestmark = pytest.mark.browser
FINISHED = "Nothing is left for you in this queue"


def test_ten_cases_by_keyboard_with_an_undo_and_then_a_release(admin, log_in):
    people = queue_of(10)
    desk = Desk(log_in(admin))
    desk.reads(people[0])
    desk.presses("Enter")
    desk.notices("Nothing is marked")
    desk.presses("n")
    desk.reads(people[1])
    desk.presses("u")
    desk.notices("Your answer is undone")
    assert said(people[0]) == {}

    keys = ["1 Enter", "n", "x", "c", "m Enter", "d Enter", "s", "Space Enter", "t n x Enter 1 Enter", "1 1 1 Enter"]
    for person, pressed in zip(people, keys, strict=True):
        desk.reads(person)
        desk.presses(*pressed.split())
    desk.sees(FINISHED)
    answers = [said(person).get(str(number)) for number, person in enumerate(people)]
    assert answers == ["yes", "no", "no", "unsure", "mixed", "unsure", None, "yes", "yes", "yes"]
    assert [state(person) for person in people[1:4]] == ["search rejected", "done", "unsure"]
    assert Judgement.objects.exclude(note="").get().note == "nx"

    page = desk.page
    page.goto("/releases/new/")
    page.fill("[name=name]", "first")
    page.get_by_role("button", name="Freeze").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="TSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines(), delimiter="\t")
    labels = {row["AUID"]: row["class"] for row in rows if row["class"]}
    assert labels == {"0": "1", "1": "0", "2": "0", "7": "1", "8": "1", "9": "1"}
    assert not desk.faults


def test_a_held_or_doubled_key_decides_only_the_case_that_was_seen(curator, log_in):
    people = queue_of(4)
    desk = Desk(log_in(curator))
    desk.reads(people[0])
    desk.presses("n", "n")
    desk.sees(people[1])
    desk.presses("n")
    desk.notices("came too soon")

    desk.reads(people[1])
    desk.page.keyboard.down("x")
    desk.reads(people[2])
    for _ in range(3):
        desk.page.keyboard.down("x")
    desk.page.keyboard.up("x")
    desk.presses("c")
    desk.sees(people[3])
    assert list(Judgement.objects.order_by("pk").values_list("outcome", flat=True)) == ["none", "absent", "cannot_tell"]


def test_two_curators_neither_collide_nor_overwrite_each_other(curator, colleague, log_in):
    ada, namesake, third = academic(), academic(given="A."), academic(surname="Terza")
    published_run((ada, "1", "review"), (namesake, "1", "review"), (third, "2", "review"))
    first, second = Desk(log_in(curator)), Desk(log_in(colleague))
    first.reads(ada)
    second.reads(namesake)
    first.presses("1", "Enter")
    first.reads(third)
    second.presses("1", "Enter")
    second.notices("Profile 1 is held by Ada Inventata")
    assert (links(ada), said(namesake)) == ({"1": "verdict"}, {})
    second.reads(namesake)
    second.presses("r")
    second.sees(FINISHED)
    assert state(namesake) == "disputed clash"

    second.page.goto(address(third))
    second.notices("curator is working on this case")
    first.presses("1", "Enter")
    first.sees(FINISHED)
    second.reads(third)
    second.presses("n")
    second.notices("This case has changed")
    assert said(third) == {"2": "yes"}


def test_an_expired_login_or_a_lost_connection_loses_no_answer(curator, log_in):
    people = queue_of(3)
    desk = Desk(log_in(curator))
    page = desk.page
    desk.reads(people[0])
    desk.presses("1", "t", "o", "k", "Enter")
    page.context.set_offline(True)
    desk.presses("Enter")
    desk.notices("did not answer")
    page.context.set_offline(False)
    for key, following in (("Enter", people[1]), ("c", people[2])):
        Session.objects.all().delete()
        desk.presses(key)
        page.fill("[name=username]", curator.username)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        desk.reads(following)
    assert [said(person) for person in people] == [{"0": "yes"}, {"1": "unsure"}, {}]
    assert Judgement.objects.earliest("pk").note == "ok"


def test_a_crowded_case_fits_the_screen_and_takes_groups_papers_and_found_profiles(adjudicator, log_in):
    ada, namesake, _ = crowded_case()
    store([paper(author("7000000003", "A.", "Inventatta"))])
    desk = Desk(log_in(adjudicator))
    page = desk.page
    desk.reads(ada)
    for scrolling in ("html", ".sheet"):
        assert page.locator(scrolling).evaluate(
            "e => [e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth]"
        ) == [0, 0]
    expect(page.locator(".title", has_text=SCRIPT)).to_be_in_viewport()
    desk.presses("g", "g", "2")
    assert not serious_findings(page)

    desk.presses("ArrowLeft", "p")
    expect(page.locator("#ticked")).to_have_text("5")
    desk.presses("ArrowDown", "ArrowDown", "Space")
    assert not serious_findings(page)
    desk.presses("Escape", "/")
    expect(page.locator("#hits")).to_contain_text("Inventatta")
    assert not serious_findings(page)
    page.keyboard.type("inventatta")
    desk.presses("Enter")
    expect(page.locator("#hits")).to_be_focused()
    desk.presses("1")
    expect(page.locator(".candidate")).to_have_count(3)
    desk.reads(ada)
    desk.presses("Space", "Enter")
    desk.sees(FINISHED)
    assert said(ada) == {"7000000001": "some", "7000000002": "yes", "7000000003": "yes"}
    assert ada.links.get(whole=False).papers == ["a5", "b0", "b1", "b2", "b3", "b4"]

    for other in (f"/academics/{ada.uid}/", "/review/?state=search", address(namesake)):
        page.goto(other)
        assert not serious_findings(page), other
    assert not desk.faults


def test_eight_candidates_are_reached_by_their_digits_and_likely_matches_by_arrows(curator, log_in):
    ada, *others = academic(), academic(surname="Prima"), academic(surname="Seconda")
    store([paper(author(str(number))) for number in range(1, 11)])
    eight = [(ada, str(number), "review", {"reason": "namesakes"}) for number in range(1, 9)]
    published_run(*eight, (others[0], "9", "review"), (others[1], "10", "review"))
    desk = Desk(log_in(curator))
    page = desk.page
    desk.reads(ada)
    desk.presses("8")
    expect(page.locator(".candidate").last).to_be_in_viewport(ratio=0.95)
    desk.presses("Enter")
    desk.sees(others[0])
    assert links(ada) == {"8": "verdict"}

    page.goto("/review/likely/")
    expect(page.get_by_label(str(others[0]))).to_be_focused()
    desk.presses("ArrowDown", "Space")
    assert not serious_findings(page)
    desk.presses("Enter")
    desk.notices("1 match was confirmed")
    assert [said(person) for person in others] == [{}, {"10": "yes"}]
    assert not desk.faults
