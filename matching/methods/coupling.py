"""Bibliographic coupling (LEAD, 3.2.1): the share of a profile's references that its field's seeds cite too."""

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

    def cited(rows: NDArray[np.int32]) -> NDArray[np.int32]:
        papers = _entries(corpus.papers_of, rows)
        return _entries(corpus.references, papers[in_window[papers]])

    seed_rows, rows = corpus.rows(p.profile for p in problem.seeds), corpus.rows(p.profile for p in problem.pairs)
    seed_fields = np.array([problem.academics[seed.academic].field for seed in problem.seeds], str)
    fields = np.array([problem.academics[pair.academic].field for pair in problem.pairs], str)
    distinct, places = np.unique(rows, return_inverse=True)  # Namesakes share their candidates.
    papers = corpus.papers_of[distinct]
    papers.data = in_window[papers.indices].astype(np.float32)
    papers.eliminate_zeros()
    own = papers @ corpus.references
    namespaces = len(REFERENCE_NAMESPACES)
    shared, total = np.zeros((2, len(rows)), np.int64)
    for field in np.unique(fields):
        known = np.zeros(corpus.references.shape[1], bool)
        works = cited(seed_rows[seed_fields == field]) if field else np.zeros(0, np.int32)
        known[works] = True
        members = np.flatnonzero(fields == field)
        theirs = own[places[members]]
        # Count in each namespace apart, then take the one in which the two sides can best be compared.
        cells = np.repeat(np.arange(len(members)) * namespaces, np.diff(theirs.indptr))
        cells += corpus.reference_namespaces[theirs.indices]
        totals = np.bincount(cells, minlength=len(members) * namespaces).reshape(-1, namespaces)
        hits = np.bincount(cells[known[theirs.indices]], minlength=totals.size).reshape(totals.shape)
        in_field = np.bincount(corpus.reference_namespaces[works], minlength=namespaces)
        totals *= (in_field > 0) | (len(works) == 0)
        best = np.arange(len(members)), (totals * (in_field + 1.0)).argmax(axis=1)
        shared[members], total[members] = hits[best], totals[best]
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


def _entries(matrix: csr_array, rows: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.asarray(matrix[np.unique(rows)].indices)
