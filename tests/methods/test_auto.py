import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matching.errors import Refused
from matching.methods.auto import arrays, decide
from matching.methods.auto.policy import most_doubt
from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Pair, Post, Reason, Stance
from tests.methods.auto_world import FIELDS, MANY_FIELDS, World

MATHS, MEDICINE, ELECTRONICS, LAW = "01/A2", "06/D1", "09/E3", "12/A1"
ORCID, OTHER_ORCID = "0000-0000-0000-0001", "0000-0000-0000-0028"


def finding(outcome, kind):
    return next(found for found in outcome.evidence if found.kind == kind)


@pytest.fixture(scope="module")
def story():
    """One run with a crowd of plain cases, and these named ones among them."""
    world, cases = World().crowd(150, 0.85), {}

    def add(name, academic, **how):
        cases[name] = world.candidate(academic, **how)
        return academic

    rossi = add("main", world.academic(MATHS), papers=12)
    add("stray", rossi, papers=1)
    add("other field", rossi, field=MEDICINE)
    add("colleague", add("beside a colleague", world.academic(MATHS), papers=12), field=MATHS, papers=6)
    split = add("stranger's main", world.academic(MATHS), field=MEDICINE, author="a doctor", papers=10)
    add("stranger's stray", split, field=MEDICINE, author="a doctor", papers=3)
    add("abroad", world.academic(MATHS), field=MATHS, place="abroad")
    add("nowhere", world.academic(MATHS), place=None)
    add("moved", world.academic(MATHS, career=(Post("padova", 2019), Post("bologna", 2024))), place="padova")
    add("long before", world.academic(MATHS, career=(Post("bologna", 2024),)), year=1985)
    add("like confirmed", world.seeds[0].academic, place="abroad", papers=4)
    add("unlike confirmed", world.seeds[1].academic, field=MATHS, place="abroad", papers=4)
    add("same orcid", world.academic(LAW, orcid=ORCID), place="abroad", orcid=ORCID)
    add("other orcid", world.academic(MATHS, orcid=ORCID), orcid=OTHER_ORCID)
    add("misnamed", world.academic(MATHS), given="Somebody", surname="Else")
    add("lawyer", world.academic(LAW), field=MEDICINE)
    add("fieldless", world.academic(""), field=MEDICINE)
    add("no papers", world.academic(MATHS), profile="unheard of")
    owner = add("owner", world.academic(MEDICINE))
    add("rival", world.academic(ELECTRONICS, namesake_of=owner), profile=world.pairs[-1].profile)
    world.academic(MATHS, namesake_of=add("twin", world.academic(MATHS)))
    world.academic(MATHS, namesake_of=add("twin far away", world.academic(MATHS)), university="padova")
    add("unseeded", world.academic("06/D3"))
    add("unseeded, far", world.academic("06/D3"), field=MATHS)
    add("a little before", world.academic(MATHS, career=(Post("bologna", 2024),)), year=2019)
    result = decide(world.problem())
    return {name: result.outcomes[place] for name, place in cases.items()} | {"result": result}


@pytest.mark.parametrize("case", ["main", "stray", "moved", "like confirmed", "same orcid", "owner", "twin far away"])
def test_a_profile_with_good_evidence_is_matched(story, case):
    assert story[case].decision == Decision.MATCH


@pytest.mark.parametrize("case", ["other field", "stranger's main", "stranger's stray", "rival"])
def test_someone_elses_profile_is_rejected_even_as_the_best_candidate(story, case):
    assert story[case].decision == Decision.NO_MATCH


@pytest.mark.parametrize("case", ["abroad", "nowhere", "unlike confirmed", "colleague", "other orcid", "misnamed"])
def test_a_fitting_field_alone_never_makes_a_match(story, case):
    assert finding(story[case], "field").stance == Stance.FOR
    assert story[case].decision != Decision.MATCH


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("abroad", Reason.ELSEWHERE),
        ("nowhere", Reason.ELSEWHERE),
        ("unlike confirmed", Reason.ELSEWHERE),
        ("twin", Reason.NAMESAKES),
        ("lawyer", Reason.THIN_FIELD),
        ("fieldless", Reason.THIN_FIELD),
        ("no papers", Reason.NO_PAPERS),
    ],
)
def test_a_review_says_why(story, case, reason):
    assert (story[case].decision, story[case].reason) == (Decision.REVIEW, reason)


def test_a_field_without_seeds_borrows_from_its_group(story):
    assert story["unseeded"].probability > 0.9 > 0.6 > story["unseeded, far"].probability


def test_namesakes_share_one_profiles_probability(story):
    assert story["owner"].probability + story["rival"].probability <= 1
    assert finding(story["rival"], "namesake").values["field"] == MEDICINE


def test_the_evidence_gives_counts_that_can_be_checked(story):
    assert finding(story["main"], "university").values == {
        "papers": 12,
        "city": 12,
        "total": 12,
        "universities": ["bologna"],
    }
    assert finding(story["other field"], "field").values["best"] == MEDICINE
    sibling = finding(story["stray"], "sibling")
    assert (sibling.stance, sibling.values["coauthors"], sibling.values["of_coauthors"]) == (Stance.FOR, 2, 2)
    assert finding(story["colleague"], "sibling").stance == Stance.AGAINST
    assert finding(story["long before"], "years").stance == Stance.AGAINST
    assert finding(story["a little before"], "years").stance == Stance.THIN
    assert finding(story["nowhere"], "university").stance == Stance.THIN
    assert finding(story["main"], "references").values["shared"] > 0


def test_everything_recorded_is_plain_json(story):
    result = story["result"]
    recorded = [result.summary, [[one.probability, one.predicted, one.evidence] for one in result.outcomes]]
    assert json.loads(json.dumps(recorded, allow_nan=False))[0] == result.summary


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_the_share_of_right_candidates_is_measured_in_each_run(share):
    world = World(seeds=12, clarity=0.2, fields=MANY_FIELDS).crowd(500, share)
    result = decide(world.problem())
    automatic, wrong = world.score(result)
    assert result.summary["share_right"] == pytest.approx(share, abs=0.04)
    assert automatic > 0.4
    assert wrong <= 0.02


def test_easy_rejections_do_not_pay_for_doubtful_links():
    world = World(clarity=0.2, fields=MANY_FIELDS).crowd(150, 0.5)
    for academic in range(160):
        profile = world.profile(academic, field=LAW, papers=1, orcid=OTHER_ORCID)
        world.academics[academic] = replace(world.academics[academic], orcid=ORCID)
        world.candidate(academic, False, profile=profile)
    outcomes = decide(world.problem()).outcomes
    assert 0 < np.mean([1 - one.probability for one in outcomes if one.decision == Decision.MATCH]) <= 0.01


def test_accepting_more_error_decides_more():
    world = World(clarity=0.15).crowd(200)
    shares = [world.score(decide(world.problem(), error=error))[0] for error in (0, 0.01, 0.05)]
    assert 0 == shares[0] < shares[1] < shares[2]


@pytest.mark.parametrize("error", [-0.1, 0.5, float("nan")])
def test_an_error_that_makes_no_sense_is_refused(error):
    with pytest.raises(Refused, match="accepted error"):
        decide(World(seeds=0).problem(), error=error)


def test_a_cold_start_learns_from_unrivalled_candidates_and_checks_them():
    world = World(seeds=0).crowd(200, 0.9, papers=(6, 10))
    result = decide(world.problem(under_evaluation=False))
    assert 170 <= result.summary["provisional_seeds"] <= 187
    assert world.score(result)[0] > 0.9
    assert Decision.MATCH not in [
        one.decision for one, right in zip(result.outcomes, world.truth, strict=True) if not right
    ]


def test_pairs_under_evaluation_are_never_provisional_seeds():
    result = decide(World(seeds=0).crowd(60).problem())
    assert result.summary["provisional_seeds"] == 0
    assert {outcome.decision for outcome in result.outcomes} == {Decision.REVIEW}


def test_provisional_seeds_are_found_by_name_where_they_are_no_pairs():
    world = World(fields=MANY_FIELDS).crowd(60)
    result = decide(world.problem(seeds=[]))
    assert result.summary["provisional_seeds"] > 140
    assert world.score(result)[0] > 0.6


def test_no_profile_vouches_for_itself():
    world = World(seeds=0, clarity=0).crowd(200, 1, papers=(8,))
    result = decide(world.problem(under_evaluation=False))
    assert np.mean([finding(outcome, "field").values["rank"] == 1 for outcome in result.outcomes]) < 0.4


def test_a_profile_like_one_that_a_curator_rejected_loses_ground():
    world = World(fields=MANY_FIELDS).crowd(60)
    academic = world.academic(MATHS)
    rejected = Pair(academic, world.profile(academic, author="a colleague", papers=10))
    world.candidate(academic, author="a colleague", papers=3)
    before, after = (decide(world.problem(rejections=some)).outcomes[-1] for some in ([], [rejected]))
    assert before.decision == Decision.MATCH
    assert after.probability < 0.5


def test_neither_threads_nor_the_order_of_the_input_change_the_result(monkeypatch):
    problem = World().crowd(80).problem()
    monkeypatch.setattr(arrays, "CHUNK", 50)
    first = decide(problem)
    monkeypatch.setattr(arrays, "THREADS", 1)
    second = decide(replace(problem, seeds=problem.seeds[::-1], pairs=problem.pairs[::-1]))
    assert (first.outcomes, first.summary) == (second.outcomes[::-1], second.summary)


def test_what_earlier_runs_left_on_disk_never_changes_a_result(tmp_path):
    world = World().crowd(80)
    for academic in range(20):
        world.candidate(academic, papers=2)
    problem = world.problem(under_evaluation=False)
    problem.corpus.save(tmp_path)
    few = replace(problem, pairs=problem.pairs[:5])
    first = replace(problem, pairs=problem.pairs[:-1])
    judged = replace(problem, seeds=[*problem.seeds, problem.pairs[0]], pairs=problem.pairs[1:])
    moved = replace(judged, academics=[replace(one, career=(Post("padova"),)) for one in problem.academics])
    for run in (few, first, judged, moved):
        assert decide(replace(run, corpus=Corpus.load(tmp_path))) == decide(run)
    assert any(tmp_path.glob("derived/profiles.*"))


def test_namesakes_abroad_do_not_teach_that_being_abroad_is_usual():
    world = World(seeds=60).crowd(80)
    for pair in world.pairs[:20]:
        world.candidate(pair.academic, False, field=world.academics[pair.academic].field, place="abroad")
    for field in FIELDS * 6:
        world.candidate(world.academic(field), False, field=field, place="abroad")
    visit = world.candidate(world.academic(MATHS), papers=3, place="abroad")
    outcomes = decide(world.problem()).outcomes
    abroad = outcomes[100:visit]
    assert outcomes[visit].probability > max(outcome.probability for outcome in abroad)
    assert {outcome.reason for outcome in abroad} == {Reason.ELSEWHERE}
    assert np.mean([outcome.predicted for outcome in abroad]) < 0.2


def test_a_tiny_office_decides_nothing_in_a_thin_field():
    world = World(seeds=2, clarity=0.6, fields=MANY_FIELDS).crowd(40, 0.9, papers=(8,))
    result = decide(world.problem())
    assert result.summary["learned"]
    assert {outcome.reason for outcome in result.outcomes} == {Reason.THIN_FIELD}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    seeds=st.sampled_from([0, 1, 2, 7]),
    fields=st.integers(1, 3),
    candidates=st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 3), st.sampled_from(["bologna", None])), max_size=5
    ),
    bare=st.booleans(),
    under_evaluation=st.booleans(),
)
def test_any_tiny_registry_gets_an_answer_for_each_pair(seeds, fields, candidates, bare, under_evaluation):
    world = World(seeds, fields=FIELDS[:fields])
    academics = [world.academic(MATHS), world.academic(""), world.academic(LAW, career=()), 0, 1]
    for academic, papers, place in candidates:
        world.candidate(academics[academic], papers=papers, place=place)
    if bare:
        world.papers = [type(paper)(paper.id, "", paper.authors[:1]) for paper in world.papers]
    result = decide(world.problem(under_evaluation=under_evaluation), second_opinion=lambda asked: [0.9] * len(asked))
    assert len(result.outcomes) == len(candidates)
    for outcome in result.outcomes:
        assert 0 <= outcome.probability <= 1
        assert (outcome.decision == Decision.REVIEW) == (outcome.reason is not None)
        assert outcome.decision == Decision.REVIEW or result.summary["learned"]


@settings(derandomize=True)
@given(st.lists(st.floats(0, 0.5)), st.floats(0, 0.2))
def test_the_threshold_keeps_the_expected_error(doubts, error):
    doubts = np.array(doubts)
    taken = doubts[doubts <= most_doubt(doubts, error)]
    assert taken.sum() <= error * len(taken) + 1e-9
    assert np.count_nonzero(doubts <= error / 2) <= len(taken)


def test_a_profile_kept_for_evaluation_is_no_provisional_seed_in_a_whole_run():
    world = World(seeds=0).crowd(60)
    kept = frozenset(pair.profile for pair in world.pairs)
    assert decide(world.problem(under_evaluation=False, held_out=kept)).summary["provisional_seeds"] == 0
