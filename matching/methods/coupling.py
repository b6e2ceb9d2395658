"""Bibliographic coupling (LEAD, 3.2.1): the share of a profile's references that its field's seeds cite too."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Finding, Outcome, Problem, Result, Stance
from matching.sources.paper import REFERENCE_NAMESPACES

THRESHOLD = 0.15
WINDOW = 8
# Below this many references, a low overlap is too little to go on rather than a sign against.
FEW_REFERENCES = 50
Years = tuple[int, int]


class Overlaps(NamedTuple):
    """For each pair, the profile's distinct references and how many of them its academic's field cites."""

    shared: NDArray[np.int64]
    total: NDArray[np.int64]

    @property
    def shares(self) -> NDArray[np.float64]:
        return self.shared / np.maximum(self.total, 1)


def last_years(corpus: Corpus, count: int = WINDOW) -> Years:
    last = int(corpus.years.max(initial=0))
    return last - count + 1, last


def within(corpus: Corpus, years: Years) -> NDArray[np.bool_]:
    """For each paper, whether it counts. An undated one cannot be said to lie outside the window."""
    return np.asarray((corpus.years == 0) | ((corpus.years >= years[0]) & (corpus.years <= years[1])))


def overlaps(problem: Problem, years: Years | None = None) -> Overlaps:
    corpus = problem.corpus
    in_window = within(corpus, years or last_years(corpus))
    codes = sorted({problem.academics[pair.academic].field for pair in problem.pairs})
    column = {code: place for place, code in enumerate(codes)}
    fields = np.array([column[problem.academics[pair.academic].field] for pair in problem.pairs], np.intp)
    coded = ((problem.academics[seed.academic].field, seed.profile) for seed in problem.seeds)
    seeds = [(column[code], profile) for code, profile in coded if code and code in column]
    cells = np.array([field for field, _ in seeds], np.int32), corpus.rows(profile for _, profile in seeds)
    seeds_of = csr_array((np.ones(len(seeds), np.float32), cells), (len(codes), corpus.papers_of.shape[0]))
    papers_of_field = _only(seeds_of @ corpus.papers_of, in_window)
    # Namesakes share their candidates.
    distinct, places = np.unique(corpus.rows(pair.profile for pair in problem.pairs), return_inverse=True)
    own = _only(corpus.papers_of[distinct], in_window) @ corpus.references
    # A work's mark is twice its namespace, and one more while the field at hand cites it.
    marks, kinds = 2 * corpus.reference_namespaces, 2 * len(REFERENCE_NAMESPACES)
    shared, total = np.zeros((2, len(fields)), np.int64)
    for field, (start, end) in enumerate(pairwise(papers_of_field.indptr)):
        members = np.flatnonzero(fields == field)
        works, theirs = corpus.references[papers_of_field.indices[start:end]].indices, own[places[members]]
        unmarked = marks.take(works)
        marks[works] = unmarked + 1
        found = np.repeat(np.arange(len(members)) * kinds, np.diff(theirs.indptr)) + marks.take(theirs.indices)
        marks[works] = unmarked
        # Count in each namespace apart, then take the one in which the two sides can best be compared.
        counts = np.bincount(found, minlength=len(members) * kinds).reshape(len(members), -1, 2)
        in_field = np.bincount(unmarked, minlength=kinds)[::2]
        totals = counts.sum(axis=2) * ((in_field > 0) | (len(works) == 0))
        best = np.arange(len(members)), (totals * (in_field + 1.0)).argmax(axis=1)
        shared[members], total[members] = counts[:, :, 1][best], totals[best]
    return Overlaps(shared, total)


def decide(problem: Problem, threshold: float = THRESHOLD, years: Years | None = None) -> Result:
    counts = overlaps(problem, years)
    outcomes = []
    for pair, shared, total, share in zip(problem.pairs, *(a.tolist() for a in (*counts, counts.shares)), strict=True):
        match = share > threshold
        stance = Stance.FOR if match else Stance.THIN if total < FEW_REFERENCES else Stance.AGAINST
        values = {"shared": shared, "total": total, "field": problem.academics[pair.academic].field}
        decision = Decision.MATCH if match else Decision.NO_MATCH
        outcomes.append(Outcome(share, match, decision, "coupling", None, [Finding("references", stance, values)]))
    return Result(outcomes, {"years": years or last_years(problem.corpus)})


def _only(papers: csr_array, kept: NDArray[np.bool_]) -> csr_array:
    papers.data = kept[papers.indices].astype(np.float32)
    papers.eliminate_zeros()
    return papers
