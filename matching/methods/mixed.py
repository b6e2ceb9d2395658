"""Profiles that hold the work of more than one person. See docs/clustering.md."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from matching.clustering.network import Network
from matching.methods import splits
from matching.methods.auto.bundles import Array, Bundles, Views
from matching.methods.centroids import UNKNOWN, Centroids
from matching.methods.problem import Decision, Finding, Problem, Reason, Result, Stance
from matching.registry.fields import area_of

STAGE = "mixed"
MODEL = Path(__file__).with_name("mixed.npz")
FURTHER_CUTS = 2  # rounds, for profiles of three people or more
SUSPICION = 0.005
NEAREST_FIELDS = 3


def group_papers(problem: Problem, result: Result) -> None:
    """Sends each mixed profile to review with its groups of papers, unless none of them could be the academic's."""
    corpus = problem.corpus
    rows = corpus.rows(pair.profile for pair in problem.pairs)
    academics = np.array([pair.academic for pair in problem.pairs], np.intp)
    large = np.diff(corpus.papers_of.indptr)[rows] >= 2 * splits.SUBSTANTIAL
    places = np.lexsort((rows, academics))
    places = places[np.isin(academics[places], academics[large])]
    result.summary["mixed"] = 0
    if not len(places):
        return
    with threadpool_limits(1):
        detector = _Detector(problem)
        found = detector.bodies_of_work(rows[places], academics[places])
    for number, groups in found.items():
        place = places[number]
        outcome, field = result.outcomes[place], problem.academics[academics[place]].field
        keys = [[str(key) for key in np.sort(corpus.paper_keys[group]).tolist()] for group in groups]
        outcome.evidence.append(Finding("mixed", Stance.AGAINST, {"groups": keys, "papers": sum(map(len, keys))}))
        # A profile can be rejected as a whole because the academic's own papers are the fewer.
        if outcome.decision != Decision.NO_MATCH or detector.may_be_of(field, rows[place], groups):
            outcome.decision, outcome.reason, outcome.stage = Decision.REVIEW, Reason.MIXED, STAGE
            result.summary["mixed"] += 1


class _Detector:
    def __init__(self, problem: Problem) -> None:
        self._views = Views(problem.corpus)
        self._centroids = Centroids(problem, self._views)
        self._network = Network.load(MODEL)

    def bodies_of_work(self, rows: Array, cases: Array) -> dict[int, list[Array]]:
        """The papers of each mixed profile in groups, largest first, by the profile's place in `rows`."""
        found = self._halves(Bundles(self._views.corpus.papers_of[rows], rows), cases)
        for _ in range(FURTHER_CUTS if found else 0):
            places, groups = zip(*((place, group) for place in found for group in found[place]), strict=True)
            cut = self._halves(splits.bundles_of(self._views, groups, rows[list(places)]), np.arange(len(groups)))
            if not cut:
                break
            found = defaultdict(list)
            for number, (place, group) in enumerate(zip(places, groups, strict=True)):
                found[place] += cut.get(number, [group])
        return {place: sorted(groups, key=len, reverse=True) for place, groups in found.items()}

    def may_be_of(self, field: str, row: int, groups: list[Array]) -> bool:
        """False only if each group is nearer to other areas' seeds than to those of the field."""
        fields = self._centroids.fields
        if field not in fields:
            return True
        for scores in self._centroids.nearness(splits.bundles_of(self._views, groups, np.full(len(groups), row))):
            ranked = np.argsort(-scores, kind="stable")[:NEAREST_FIELDS]
            nearest = [fields[column] for column in ranked if scores[column] > 0]
            if not nearest or field in nearest or area_of(field) == area_of(nearest[0]):
                return True
        return False

    def _halves(self, profiles: Bundles, cases: Array) -> dict[int, list[Array]]:
        halves = {}
        for places, small, large, features in splits.propose(self._views, profiles, cases):
            # Comparing with every field is the dearest evidence, so it is kept for the profiles that need it.
            agreement = np.tile(UNKNOWN, (len(places), 1))
            if len(suspect := np.flatnonzero(self._network(np.hstack([features, agreement])) > SUSPICION)):
                agreement[suspect] = self._centroids.agreement(small[suspect], large[suspect])
            for row in np.flatnonzero(self._network(np.hstack([features, agreement])) > 0.5):
                place, one = int(places[row]), slice(row, row + 1)
                halves[place] = splits.completed(self._views, profiles[place : place + 1], small[one], large[one])
        return halves
