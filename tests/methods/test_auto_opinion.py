import random

import pytest

from matching.methods.auto import decide
from matching.methods.problem import Decision, Reason
from tests.methods.auto_world import World


class Trial:
    def __init__(self):
        self.world = world = World(seeds=15, clarity=0.12).crowd(400)
        self.abroad = world.candidate(world.academic("01/A2"), place="abroad")
        twin = world.academic("01/A2")
        world.academic("01/A2", namesake_of=twin)
        self.twin = world.candidate(twin)
        # With few references in common, `lead` would ask about every pair.
        for paper in world.papers:
            paper.references = ()
        self.problem = world.problem()
        self.alone = decide(self.problem)
        right = [*world.seeds, *(pair for pair, right in zip(world.pairs, world.truth, strict=True) if right)]
        self.right = {(world.academics[academic].field, profile) for academic, profile in right}

    def ask(self, answer):
        """The result with a model that answers so, given the truth and whether it is on trial; and whom it saw."""
        asked, seeds = [], {seed.profile for seed in self.world.seeds}

        def model(questions):
            asked.extend(question.profile for question in questions)
            return [answer((person.field, profile) in self.right, profile in seeds) for person, profile in questions]

        return decide(self.problem, second_opinion=model), asked


@pytest.fixture(scope="module")
def trial():
    return Trial()


def accurate(right, _):
    return 0.95 if right else 0.05


def test_an_accurate_model_shortens_the_queue_within_the_error(trial):
    result, _ = trial.ask(accurate)
    automatic, wrong = trial.world.score(result)
    assert result.summary["llm"]["used"]
    assert automatic > trial.world.score(trial.alone)[0] + 0.15
    assert wrong <= 0.015
    assert all(outcome.evidence[-1].kind == "llm" for outcome in result.outcomes if outcome.stage == "llm")


def test_only_open_pairs_are_asked_about_and_half_as_many_as_lead_would(trial):
    result, asked = trial.ask(accurate)
    outcomes = zip(trial.problem.pairs, trial.alone.outcomes, strict=True)
    assert not {pair.profile for pair, outcome in outcomes if outcome.decision != Decision.REVIEW} & set(asked)
    assert len(asked) == result.summary["llm"]["trial"] + result.summary["llm"]["asked"] <= len(trial.problem.pairs) / 2


def test_no_opinion_lifts_a_guard(trial):
    outcomes = trial.ask(accurate)[0].outcomes
    assert (outcomes[trial.abroad].reason, outcomes[trial.twin].reason) == (Reason.ELSEWHERE, Reason.NAMESAKES)


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(lambda *_, draw=random.Random(0).random: draw(), id="guesses"),  # noqa: B008
        pytest.param(lambda *_: 1.0, id="always says yes"),
        pytest.param(lambda right, _: float(not right), id="is always wrong"),
        pytest.param(lambda *_: None, id="is down"),
    ],
)
def test_a_model_that_fails_its_trial_changes_nothing(trial, answer):
    result, asked = trial.ask(answer)
    assert result.outcomes == trial.alone.outcomes
    assert not result.summary["llm"]["used"]
    assert len(asked) == result.summary["llm"]["trial"] > 0


def test_a_failed_call_is_neither_yes_nor_no(trial):
    result, _ = trial.ask(lambda right, on_trial: accurate(right, on_trial) if on_trial else None)
    assert [one.probability for one in result.outcomes] == [one.probability for one in trial.alone.outcomes]
    assert [one.decision for one in result.outcomes] == [one.decision for one in trial.alone.outcomes]
    assert Reason.LLM_FAILED in {one.reason for one in result.outcomes}
    assert result.summary["llm"]["failed"] == result.summary["llm"]["asked"] > 0
