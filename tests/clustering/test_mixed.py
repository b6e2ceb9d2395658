from dataclasses import replace

import pytest

from matching.methods import splits
from matching.methods.corpus import Corpus
from matching.methods.mixed import group_papers
from matching.methods.problem import Decision, Outcome, Pair, Person, Problem, Reason, Result
from matching.sources.paper import Author, pack, paper_key
from tests.clustering.people import papers_of

SUBJECTS = {"optics": "02/B1", "law": "12/A1", "botany": "05/A1", "music": "10/C1", "algebra": "01/A2", "soil": "07/E1"}


def posed(profiles):
    """An optician's candidates, each given as so many papers on each subject."""
    seeds = [paper for name in SUBJECTS for paper in papers_of(name, 12, Author(name), first=1000, ids=True)]
    papers = [
        paper
        for number, (profile, counts) in enumerate(profiles.items())
        for subject, count in counts.items()
        for paper in papers_of(subject, count, Author(profile), first=300 * number, ids=True)
    ]
    people = [Person("Ada", "Inventata", field) for field in ("02/B1", *SUBJECTS.values())]
    corpus = Corpus.from_papers(map(pack, seeds + papers))
    pairs = [Pair(0, profile) for profile in profiles]
    return Problem(corpus, people, [Pair(place, name) for place, name in enumerate(SUBJECTS, 1)], pairs)


def outcomes_of(problem, decision=Decision.MATCH):
    result = Result([Outcome(0.99, True, decision, "learned") for _ in problem.pairs])
    group_papers(problem, result)
    return result.outcomes


def decided(profiles, decision=Decision.MATCH):
    return outcomes_of(posed(profiles), decision)


def groups(outcome):
    return [set(group) for group in outcome.evidence[-1].values["groups"]]


def keys(subject, count):
    return {str(paper_key("scopus", f"{subject}-{number}")) for number in range(count)}


def test_a_profile_of_two_people_goes_to_review_with_its_groups_and_its_sibling_does_not():
    mixed, whole, empty = decided({"mixed": {"optics": 12, "law": 6}, "whole": {"optics": 15}, "empty": {}})
    assert (mixed.decision, mixed.reason, mixed.predicted) == (Decision.REVIEW, Reason.MIXED, True)
    assert groups(mixed) == [keys("optics", 12), keys("law", 6)]
    assert [(other.decision, other.evidence) for other in (whole, empty)] == [(Decision.MATCH, [])] * 2


def test_three_people_give_three_groups():
    [outcome] = decided({"mixed": {"optics": 12, "law": 9, "music": 6}})
    assert groups(outcome) == [keys("optics", 12), keys("law", 9), keys("music", 6)]


def test_a_few_stray_papers_are_no_body_of_work():
    [outcome] = decided({"strays": {"optics": 20, "law": 3}})
    assert outcome.decision == Decision.MATCH


def test_the_groups_of_a_very_large_profile_hold_all_its_papers():
    [outcome] = decided({"large": {"optics": 200, "law": 40}})
    assert groups(outcome) == [keys("optics", 200), keys("law", 40)]


def test_cases_are_grouped_the_same_in_small_batches(monkeypatch):
    profiles = {f"p{number}": {"optics": 12, "law": 6 * (number % 2)} for number in range(3)}
    expected = decided(profiles)
    monkeypatch.setattr(splits, "TREE_PAPERS", 10)
    monkeypatch.setattr(splits, "CHUNK_PAPERS", 10)
    assert decided(profiles) == expected
    assert [outcome.reason for outcome in expected] == [None, Reason.MIXED, None]


@pytest.mark.parametrize(("smaller", "decision"), [("optics", Decision.REVIEW), ("music", Decision.NO_MATCH)])
def test_a_rejected_profile_is_reopened_only_if_a_group_could_be_the_academics(smaller, decision):
    [outcome] = decided({"mixed": {"law": 20, smaller: 6}}, Decision.NO_MATCH)
    assert outcome.decision == decision
    assert len(groups(outcome)) == 2


def test_a_later_run_clusters_only_changed_cases_and_decides_as_a_first_run_would(tmp_path, monkeypatch):
    problem = posed({"mixed": {"optics": 12, "law": 6}, "whole": {"optics": 15}, "other": {"music": 9, "soil": 7}})
    problem = replace(problem, pairs=[*problem.pairs[:2], Pair(4, "other")])
    later = replace(problem, pairs=problem.pairs[::2], seeds=[*problem.seeds, problem.pairs[1]])
    expected = outcomes_of(later)
    assert [outcome.reason for outcome in expected] == [Reason.MIXED] * 2
    problem.corpus.save(tmp_path)
    outcomes_of(replace(problem, corpus=Corpus.load(tmp_path)))

    clustered, propose = [], splits.propose

    def noting(views, profiles, cases):
        clustered.append(profiles.sizes.tolist())
        return propose(views, profiles, cases)

    monkeypatch.setattr(splits, "propose", noting)
    assert outcomes_of(replace(later, corpus=Corpus.load(tmp_path))) == expected
    assert clustered[0] == [18]
