import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score

from annotation.agreement import Agreement, agreement, drawn_for_second, set_second_share
from annotation.conflicts import Stale
from annotation.judging import Reply, judge_many, undo
from annotation.models import Case
from annotation.queue import Queue, next_case
from matching.errors import Refused
from matching.models import Academic
from tests.annotation.helpers import answer, case, gold, links, people, shown, state
from tests.invented import academic, profile, published_run

SECOND = Queue("scopus", "second")
VALUES = ["yes", "no", "unsure", "mixed"]


@pytest.fixture
def seconded(admin, curator):
    """An academic whose profile one curator has confirmed, and who waits for another."""
    set_second_share(1, admin)
    (ada,) = people(1)
    answer(curator, ada, {"0": "yes"})
    return ada


def test_the_share_of_cases_drawn_is_the_one_asked_for():
    cases = [Case(academic=Academic(uid=f"a{number}"), source="scopus") for number in range(2000)]
    drawn = [sum(drawn_for_second(one, share) for one in cases) for share in (0, 0.2, 1)]
    assert drawn == [0, pytest.approx(400, abs=50), 2000]


@pytest.mark.parametrize("share", [-0.1, 1.1, float("nan")])
def test_a_share_is_a_fraction(admin, share):
    with pytest.raises(Refused):
        set_second_share(share, admin)


def test_a_second_curator_who_agrees_makes_the_label_agreed(seconded, curator, colleague):
    assert (state(seconded), gold(seconded)) == ("second", {"0": ("yes", "single")})
    assert (next_case(SECOND, curator), next_case(SECOND, colleague)) == (None, case(seconded))
    with pytest.raises(Refused, match="has not judged"):
        answer(curator, seconded, {"0": "yes"}, purpose="second")
    assert answer(colleague, seconded, {"0": "yes"}, purpose="second").machine_in_view is False
    assert (state(seconded), gold(seconded)) == ("done", {"0": ("yes", "agreed")})


def test_a_disagreement_stays_out_of_the_gold_until_settled_and_in_the_figures_after(seconded, colleague, adjudicator):
    answer(colleague, seconded, {"0": "no"}, purpose="second")
    assert (links(seconded), gold(seconded)) == ({}, {})
    assert next_case(Queue("scopus", "disputed"), adjudicator) == case(seconded)
    answer(adjudicator, seconded, {"0": "no"}, purpose="adjudication")
    answer(colleague, seconded, {"0": "no"})
    assert gold(seconded) == {"0": ("no", "adjudicated")}
    assert agreement().table == {("yes", "no"): 1}


def test_an_answer_given_in_sight_of_the_first_is_no_second_review(seconded, colleague):
    answer(colleague, seconded, {"0": "yes"})
    assert (state(seconded), gold(seconded), agreement().overall.pairs) == ("second", {"0": ("yes", "single")}, 0)


def test_an_answer_from_a_screen_that_was_not_blind_is_not_recorded_as_blind(admin, curator, colleague):
    set_second_share(1, admin)
    (ada,) = people(1)
    version = shown(colleague, ada).version
    answer(curator, ada, {"0": "yes"})
    with pytest.raises(Stale):
        answer(colleague, ada, {"0": "yes"}, purpose="second", version=version)


def test_undoing_frees_a_blind_curator_and_not_one_who_saw_the_machines_answer(admin, curator, colleague, adjudicator):
    set_second_share(1, admin)
    (ada,) = people(1)
    undo(curator, answer(curator, ada, {"0": "yes"}).batch)
    answer(colleague, ada, {"0": "yes"})
    undo(adjudicator, answer(adjudicator, ada, {"0": "no"}, purpose="second").batch)
    assert (next_case(SECOND, curator), next_case(SECOND, adjudicator)) == (None, case(ada))
    assert agreement().overall == (0, 0, None)


def test_finding_a_profile_for_someone_judged_absent_is_a_disagreement(admin, curator, colleague):
    set_second_share(1, admin)
    ada = academic()
    published_run()
    answer(curator, ada, {}, outcome="absent")
    answer(colleague, ada, {"1": "yes"}, purpose="second")
    assert (state(ada), links(ada), agreement().table) == ("disputed disagreement", {}, {("no", "yes"): 1})


@given(st.dictionaries(st.tuples(*[st.sampled_from(VALUES)] * 2), st.integers(1, 40), min_size=1))
def test_kappa_is_scikit_learns(table):
    firsts, seconds = zip(*(pair for pair, count in table.items() for _ in range(count)), strict=True)
    expected = cohen_kappa_score(firsts, seconds) if len({*firsts, *seconds}) > 1 else None
    assert Agreement.of(table).kappa == pytest.approx(expected)


def test_the_figures_overall_and_per_curator_are_scikit_learns(curator, colleague, adjudicator):
    chance, users = random.Random(0), [adjudicator, colleague, curator]
    sides = {user: [] for user in users}
    ordered = []
    for number, person in enumerate(people(12)):
        first, second = chance.sample(users, 2)
        said = {profile(f"{number}-{place}").pk: chance.choices(VALUES, [5, 5, 1, 1], k=2) for place in range(4)}
        for turn, (user, purpose) in enumerate([(first, "review"), (second, "second")]):
            reply = Reply(person.pk, {pk: two[turn] for pk, two in said.items()})
            judge_many(user, "scopus", [reply], purpose=purpose)
        ordered += said.values()
        sides[first] += said.values()
        sides[second] += [two[::-1] for two in said.values()]

    def expected(pairs):
        columns = list(zip(*pairs, strict=True))
        return pytest.approx((len(pairs), accuracy_score(*columns, normalize=False), cohen_kappa_score(*columns)))

    assert agreement().overall == expected(ordered)
    assert agreement().curators == [(user.username, expected(sides[user])) for user in users]
