"""How well a clustering of one name's papers agrees with the truth."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple


class Scores(NamedTuple):
    """Pairwise, as WhoIsWho scores, and B³."""

    precision: float
    recall: float
    f1: float
    b3_precision: float
    b3_recall: float
    b3_f1: float


def score(clusters: Iterable[Iterable[str]], people: Iterable[Iterable[str]]) -> Scores:
    """Papers that the truth lacks are not scored; one that the clusters lack counts as a cluster of its own.

    As in WhoIsWho's toolkit, the pairwise scores are all 0 when no pair is rightly joined.
    """
    person_of = {paper: person for person, papers in enumerate(people) for paper in papers}
    cluster_of = {paper: cluster for cluster, papers in enumerate(clusters) for paper in papers}
    cells = Counter((cluster_of.get(paper, paper), person) for paper, person in person_of.items())
    found, true = Counter(cluster_of.get(paper, paper) for paper in person_of), Counter(person_of.values())
    right = _pairs(cells.values())
    precision, recall = (right / _pairs(found.values()), right / _pairs(true.values())) if right else (0.0, 0.0)
    b3_precision = sum(size**2 / found[cluster] / len(person_of) for (cluster, _), size in cells.items())
    b3_recall = sum(size**2 / true[person] / len(person_of) for (_, person), size in cells.items())
    return Scores(precision, recall, _f1(precision, recall), b3_precision, b3_recall, _f1(b3_precision, b3_recall))


def mean(scores: Sequence[Scores]) -> Scores:
    """Each name counts once, and F1 is the mean of the names' F1."""
    return Scores(*map(fmean, zip(*scores, strict=True)))


def _pairs(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes)


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
