"""Coupling and spreading against plain restatements of the paper."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from matching.methods import coupling, spreading
from matching.methods.corpus import Corpus
from matching.methods.problem import Pair, Person, Problem
from matching.sources.paper import Author, Paper, pack

FIELDS = ["09/E3", "09/E1", "01/B1"]
PEOPLE = [Person("Ada", "Inventata", field) for field in FIELDS]
SEEDS = [Pair(place, str(place)) for place in range(3)]
PAIRS = [Pair(place, str(profile)) for place in range(3) for profile in range(3, 9)]
corpora = st.lists(
    st.tuples(st.sets(st.integers(0, 8), min_size=1, max_size=4), st.sets(st.integers(0, 12)), st.integers(2010, 2023)),
    min_size=1,
    max_size=12,
)


def written(number, authors, references, year=2022, **more):
    people = tuple(Author(str(author)) for author in authors)
    return pack(Paper(str(number), "", people, year=year, references=tuple(map(str, references)), **more))


def problem(*papers, pairs=PAIRS):
    return Problem(Corpus.from_papers(papers), PEOPLE, SEEDS, pairs)


@given(corpora)
def test_coupling_counts_what_sets_count(papers):
    last = max(year for *_, year in papers)

    def cited(author):
        return set().union(*(works for authors, works, year in papers if author in authors and year > last - 8))

    found = coupling.overlaps(problem(*(written(number, *one) for number, one in enumerate(papers))))
    assert found.total.tolist() == [len(cited(int(pair.profile))) for pair in PAIRS]
    assert found.shared.tolist() == [len(cited(int(pair.profile)) & cited(pair.academic)) for pair in PAIRS]


def test_the_papers_example_of_two_namesakes_at_one_university():
    papers = written(1, [0], range(5000)), written(2, [3], range(2794, 5187)), written(3, [4], range(4973, 5443))
    right, wrong = coupling.decide(problem(*papers, pairs=[Pair(0, "3"), Pair(0, "4")])).outcomes
    assert (right.decision, right.evidence[0].values) == ("match", {"shared": 2206, "total": 2393, "field": "09/E3"})
    assert (wrong.decision, round(wrong.probability, 3)) == ("no_match", 0.057)


def test_an_overlap_equal_to_the_threshold_is_no_match():
    papers = written(1, [0], range(3)), written(2, [3], range(20))
    assert not coupling.decide(problem(*papers, pairs=[Pair(0, "3")])).outcomes[0].predicted


def test_references_of_different_namespaces_are_never_compared():
    papers = (
        written(1, [0], range(4)),
        written(2, [3], range(2)),
        written(3, [3], range(90), reference_source="openalex"),
    )
    assert [counts.tolist() for counts in coupling.overlaps(problem(*papers, pairs=[Pair(0, "3")]))] == [[2], [2]]


@given(corpora)
def test_spreading_follows_the_papers_iteration(papers):
    graph = np.zeros((9, 9))
    for authors, *_ in papers:
        graph[np.ix_(list(authors), list(authors))] = 1
    np.fill_diagonal(graph, 0)
    scale = np.maximum(graph.sum(axis=1), 1) ** -0.5
    known = scores = np.eye(9, 3)
    for _ in range(30):
        before, scores = scores, 0.2 * (scale[:, None] * graph * scale) @ scores + 0.8 * known
        if np.abs(scores - before).max() <= 0.001:
            break
    found = spreading.labels(problem(*(written(number, *one) for number, one in enumerate(papers))), "field")
    for pair, label in zip(PAIRS, found, strict=True):
        row = scores[int(pair.profile)]
        assert np.isclose(row[FIELDS.index(label.best)], row.max(), atol=1e-5) if label.best else not row.any()


def test_the_level_says_how_near_a_field_must_be_and_a_profile_that_no_label_reaches_is_no_match():
    task = problem(written(1, [0, 3], []), written(2, [4, 5], []), pairs=[Pair(1, "3"), Pair(0, "4")])
    verdicts = {level: [o.predicted for o in spreading.decide(task, level).outcomes] for level in spreading.LEVELS}
    assert verdicts == {"field": [False, False], "group": [True, False], "area": [True, False]}


def test_a_saved_corpus_gives_the_same_answers(tmp_path):
    task = problem(written(1, [0, 3], range(9)), written(2, [3, 4], range(5, 30)))
    task.corpus.save(tmp_path)
    loaded = Problem(Corpus.load(tmp_path), PEOPLE, SEEDS, PAIRS)
    assert coupling.decide(loaded) == coupling.decide(task) and spreading.decide(loaded) == spreading.decide(task)
