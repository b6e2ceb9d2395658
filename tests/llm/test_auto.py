import re

import pytest

from matching.cascade import Options, decide
from matching.jobs import run_here
from matching.methods.problem import Decision
from matching.registry.fields import name_of
from tests.invented import store
from tests.methods.auto_world import World

_posed = []


def _decide(work):
    _posed.append(decide(work, "scopus", _posed.pop(), Options()))


def auto(world):
    _posed.append(world.problem())
    run_here(_decide, {})
    return _posed.pop()


def knowing(world):
    """Each academic here has one profile at most, so a name and a field tell which question is asked."""
    right = [*world.seeds, *(pair for pair, truth in zip(world.pairs, world.truth, strict=True) if truth)]
    people = (world.academics[pair.academic] for pair in right)
    known = {(f"{person.given} {person.surname}", name_of(person.field)) for person in people}
    return lambda prompt: (
        0.98 if tuple(re.findall(r'^(?:Name|Recruitment field): "(.*)"', prompt, re.M)) in known else 0.02
    )


@pytest.fixture
def world(transactional_db):
    world = World(clarity=0.12).crowd(200, papers=(1, 2))
    for paper in world.papers:
        paper.references = ()  # Then `lead` would ask about every pair, and `auto` may ask about half.
    store(world.papers)
    return world


def test_an_accurate_model_shortens_the_queue_and_sees_no_automatic_evidence(world, server, settings):
    server.opinion = knowing(world)
    helped = auto(world)
    settings.LEAD_LLM = {}
    (share, wrong), (share_alone, _) = world.score(helped), world.score(auto(world))
    assert helped.summary["llm"]["used"]
    assert share > share_alone
    assert wrong <= 0.02
    assert not any("AUTOMATIC EVIDENCE" in prompt for prompt in server.prompts)


@pytest.mark.parametrize("status", [None, 500])
def test_a_model_that_says_yes_to_everything_or_is_dead_changes_nothing(world, server, settings, status):
    server.opinion = lambda prompt: 0.99
    server.fault = lambda prompt, request: status and (status, {})
    result = auto(world)
    settings.LEAD_LLM = {}
    assert result.summary["llm"]["trial"] > 0
    assert ("warning" in result.summary) == bool(status)
    assert result.outcomes == auto(world).outcomes


def test_a_pair_whose_call_failed_says_why(world, server):
    names = {f'Name: "{person.given} {person.surname}"' for person in world.academics[len(world.seeds) :]}
    server.opinion = knowing(world)
    server.fault = lambda prompt, request: (500, {}) if names & set(prompt.splitlines()) else None
    failed = [outcome for outcome in auto(world).outcomes if outcome.reason == "llm_failed"]
    assert failed
    assert all(o.decision == Decision.REVIEW and o.evidence[-1].values == {"cause": "server_error"} for o in failed)
