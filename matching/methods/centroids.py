"""Each field as the mean of its seeds: a quick way to say what a group of papers is about."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from matching.methods.auto.arrays import Array, unit
from matching.methods.auto.bundles import Bundles, Views
from matching.methods.problem import Problem

FIELD_SEEDS = 20
FEWEST_FIELDS = 8  # for their ranking to describe a subject
UNKNOWN = np.zeros(3, np.float32)


class Centroids:
    def __init__(self, problem: Problem, views: Views) -> None:
        seeds = sorted(problem.seeds, key=lambda seed: seed.profile)
        rows = defaultdict(list)
        for (academic, _), row in zip(seeds, views.corpus.rows(seed.profile for seed in seeds), strict=True):
            if row < len(views.corpus.profiles) and (field := problem.academics[academic].field):
                rows[field].append(row)
        self.fields, self._views, self._by_item = sorted(rows), views, []
        if chosen := [rows[field][:FIELD_SEEDS] for field in self.fields]:
            ends = np.cumsum([0, *map(len, chosen)], dtype=np.int32)
            members = csr_array((np.ones(ends[-1], np.float32), np.arange(ends[-1], dtype=np.int32), ends))
            vectors = views.vectors(views.bundles(np.concatenate(chosen)), with_owner=True)
            self._by_item = [unit(members @ view).T.tocsr() for view in vectors]

    def nearness(self, bundles: Bundles) -> Array:
        """Bundle × field: cosines, summed over the views."""
        nearness = np.zeros((len(bundles), len(self.fields)), np.float32)
        for vectors, by_item in zip(self._views.vectors(bundles), self._by_item, strict=False):
            nearness += (vectors @ by_item).toarray()
        return nearness

    def agreement(self, some: Bundles, others: Bundles) -> Array:
        """For each pair of bundles: 1, and how alike they rank the fields, overall and at the top; else UNKNOWN."""
        if len(self.fields) < FEWEST_FIELDS:
            return np.tile(UNKNOWN, (len(some), 1))
        first, second = self.nearness(some), self.nearness(others)
        correlations = [(_standard(first**power) * _standard(second**power)).sum(1) for power in (1, 2)]
        known = first.any(1) & second.any(1)
        return np.column_stack([known, *correlations]).astype(np.float32)


def _standard(rows: Array) -> Array:
    centred = rows - rows.mean(1, keepdims=True)
    standard: Array = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
    return standard
