"""Profiles that hold the work of more than one person. See docs/clustering.md."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from matching.clustering.network import Network
from matching.methods import splits
from matching.methods.auto.arrays import Array, in_chunks
from matching.methods.auto.bundles import Bundles, Views
from matching.methods.centroids import UNKNOWN, Centroids
from matching.methods.problem import Decision, Finding, Problem, Reason, Result, Stance
from matching.registry.fields import area_of

STAGE = "mixed"
MODEL = Path(__file__).with_name("mixed.npz")
FURTHER_CUTS = 2  # rounds, for profiles of three people or more
SUSPICION = 0.08  # a cut that is less probable on its own evidence is not compared with the fields
NEAREST_FIELDS = 3
BATCH = 500  # suspects compared with the fields at once


class _Suspect(NamedTuple):
    """Two halves and their evidence, as bytes, since thousands are kept from run to run."""

    small: bytes
    large: bytes
    features: bytes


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
        nearness = detector.nearness(rows[places], found)
    for number, groups in found.items():
        place = places[number]
        outcome, field = result.outcomes[place], problem.academics[academics[place]].field
        keys = [[str(key) for key in np.sort(corpus.paper_keys[group]).tolist()] for group in groups]
        outcome.evidence.append(Finding("mixed", Stance.AGAINST, {"groups": keys, "papers": sum(map(len, keys))}))
        # A profile can be rejected as a whole because the academic's own papers are the fewer.
        if outcome.decision != Decision.NO_MATCH or detector.may_be_of(field, nearness[number]):
            outcome.decision, outcome.reason, outcome.stage = Decision.REVIEW, Reason.MIXED, STAGE
            result.summary["mixed"] += 1


class _Detector:
    def __init__(self, problem: Problem) -> None:
        self._corpus, self._views = problem.corpus, Views(problem.corpus)
        self._centroids = Centroids(problem, self._views)
        self._network = Network.load(MODEL)

    def bodies_of_work(self, rows: Array, cases: Array) -> dict[int, list[Array]]:
        """The papers of each mixed profile in groups, largest first, by the profile's place in `rows`."""
        # Suspicion rests on a case's papers alone, so judgements elsewhere do not change it.
        keys = [tuple(rows[run].tolist()) for run in splits.runs(cases)]
        suspects = self._corpus.memory.recall_each("mixed", keys, self._suspects_by_case)
        found = self._halves(Bundles(self._corpus.papers_of[rows], rows), list(chain.from_iterable(suspects)))
        for _ in range(FURTHER_CUTS if found else 0):
            places, groups = zip(*((place, group) for place in found for group in found[place]), strict=True)
            parts = splits.bundles_of(self._views, groups, rows[list(places)])
            cut = self._halves(parts, self._suspects(parts, np.arange(len(parts))))
            if not cut:
                break
            found = defaultdict(list)
            for number, (place, group) in enumerate(zip(places, groups, strict=True)):
                found[place] += cut.get(number, [group])
        return {place: sorted(groups, key=len, reverse=True) for place, groups in found.items()}

    def nearness(self, rows: Array, found: dict[int, list[Array]]) -> dict[int, Array]:
        """Group × field, for each mixed profile."""
        if not found:
            return {}
        counts = list(map(len, found.values()))
        groups = splits.bundles_of(self._views, list(chain(*found.values())), rows[list(found)].repeat(counts))
        table = in_chunks(lambda chunk: self._centroids.nearness(groups[chunk]), len(groups))
        return dict(zip(found, np.split(table, np.cumsum(counts)[:-1]), strict=True))

    def may_be_of(self, field: str, nearness: Array) -> bool:
        """False only if each group is nearer to other areas' seeds than to those of the field."""
        fields = self._centroids.fields
        if field not in fields:
            return True
        for scores in nearness:
            ranked = np.argsort(-scores, kind="stable")[:NEAREST_FIELDS]
            nearest = [fields[column] for column in ranked if scores[column] > 0]
            if not nearest or field in nearest or area_of(field) == area_of(nearest[0]):
                return True
        return False

    def _suspects_by_case(self, cases: list[tuple[int, ...]]) -> list[tuple[_Suspect | None, ...]]:
        rows, numbers = np.concatenate(cases), np.repeat(np.arange(len(cases)), list(map(len, cases)))
        suspects = iter(self._suspects(Bundles(self._corpus.papers_of[rows], rows), numbers))
        return [tuple(islice(suspects, len(case))) for case in cases]

    def _suspects(self, profiles: Bundles, cases: Array) -> list[_Suspect | None]:
        suspects: list[_Suspect | None] = [None] * len(profiles)
        for cuts in splits.propose(self._views, profiles, cases):
            probabilities = self._network(np.hstack([cuts.features, np.tile(UNKNOWN, (len(cuts.places), 1))]))
            for row in np.flatnonzero(probabilities > SUSPICION).tolist():
                parts = cuts.small[row], cuts.large[row], cuts.features[row]
                suspects[cuts.places[row]] = _Suspect(*(part.tobytes() for part in parts))
        return suspects

    def _halves(self, profiles: Bundles, suspects: Sequence[_Suspect | None]) -> dict[int, list[Array]]:
        """Of the suspects that stay so once their halves have been compared with the fields."""
        known, halves = [(place, *suspect) for place, suspect in enumerate(suspects) if suspect], {}
        for start in range(0, len(known), BATCH):
            places, *sides, features = zip(*known[start : start + BATCH], strict=True)
            small, large = ([np.frombuffer(papers, np.int32) for papers in side] for side in sides)
            owners = profiles.owners[list(places)]
            agreement = self._centroids.agreement(*(splits.bundles_of(self._views, s, owners) for s in (small, large)))
            evidence = np.hstack([np.frombuffer(b"".join(features), np.float32).reshape(len(places), -1), agreement])
            for row in np.flatnonzero(self._network(evidence) > 0.5):
                place = places[row]
                halves[place] = splits.completed(self._views, profiles[place : place + 1], small[row], large[row])
        return halves
