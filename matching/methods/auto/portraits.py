"""What bundles look like. That depends on no seed, so it is kept from run to run, and a later run only weighs it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from matching.methods.auto.arrays import Array, each_chunk, scaled
from matching.methods.auto.bundles import Bundles, Views

STALE = 0.1  # a shelf that lacks more than this share of what a run needs is stocked again
FAINT_WORD, FAINT_PERSON = 0.04, 0.03  # weights in a unit vector, below which they cost more time than they tell


class Portrait(NamedTuple):
    """Each is bundle × item, with sorted rows."""

    words: csr_array
    venues: csr_array
    references: csr_array
    authors: csr_array  # the bundle's owner among them
    circle: csr_array


class _Shelf(NamedTuple):
    keys: Array  # sorted
    portrait: Portrait


class Portraits:
    def __init__(self, views: Views) -> None:
        self.views = views
        self._shelves: dict[str, _Shelf] = {}

    def keep(self, name: str, bundles: Bundles) -> None:
        """Has these at hand. The shelves change how long `of` takes, and never what it gives."""
        memory = self.views.corpus.memory
        keys, first = np.unique(self.keys(bundles), return_index=True)
        if not len(keys):
            return

        def stocked() -> _Shelf:
            return _Shelf(keys, self.of_many(bundles[first]))

        self._shelves[name] = memory.recall(name, stocked)
        if np.isin(keys, self._shelves[name].keys, assume_unique=True, invert=True).mean() > STALE:
            self._shelves[name] = stocked()
            memory.keep(name, self._shelves[name])

    def of(self, bundles: Bundles) -> Portrait:
        keys, missing, parts, places = self.keys(bundles), np.arange(len(bundles)), [], []
        for shelf in self._shelves.values():
            rows = np.searchsorted(shelf.keys[:-1], keys[missing])
            if (found := shelf.keys[rows] == keys[missing]).any():
                parts.append(Portrait(*(matrix[rows[found]] for matrix in shelf.portrait)))
                places.append(missing[found])
                missing = missing[~found]
        if len(missing) or not parts:
            parts.append(self._drawn(bundles[missing]))
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate([*places, missing]))
        return Portrait(*(matrix[order] for matrix in _stacked(parts)))

    def of_many(self, bundles: Bundles) -> Portrait:
        return _stacked(each_chunk(lambda rows: self.of(bundles[rows]), len(bundles)))

    def keys(self, bundles: Bundles) -> Array:
        keys: Array = self.views.digests(bundles) ^ bundles.owners.astype(np.uint64)
        return keys

    def _drawn(self, bundles: Bundles) -> Portrait:
        words, *others = self.views.vectors(bundles, with_owner=True)
        circle = self.views.circle(bundles)
        portrait = Portrait._make(
            [scaled(words, words.data > FAINT_WORD), *others, scaled(circle, circle.data > FAINT_PERSON)]
        )
        for matrix in portrait:
            matrix.sort_indices()
        return portrait


def _stacked(parts: list[Portrait]) -> Portrait:
    return Portrait(*(vstack(matrices, "csr") for matrices in zip(*parts, strict=True)))
