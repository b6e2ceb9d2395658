"""How probable each proposed merge is. One network judges it alone, a second beside the others."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from matching.clustering.network import Floats, Network
from matching.clustering.records import Labels

MODELS = Path(__file__).with_name("alone.npz"), Path(__file__).with_name("together.npz")
RIVALS = 5


class Proposals(NamedTuple):
    """Merges to consider, each of a cluster into one that is at least as large."""

    labels: Labels  # each paper's present cluster
    small: Labels
    large: Labels
    features: Floats


@dataclass(frozen=True)
class Adviser:
    alone: Network
    together: Network

    def __call__(self, proposals: Proposals) -> Floats:
        return self.together(in_context(proposals, self.alone(proposals.features)))


@cache
def adviser() -> Adviser:
    return Adviser(*map(Network.load, MODELS))


def in_context(proposals: Proposals, probabilities: Floats) -> Floats:
    """The features, and for each side its likeliest other partners: do they want the far side too, or compete?"""
    labels, small, large, features = proposals
    sizes = np.bincount(labels)
    one, other, chance = np.r_[small, large], np.r_[large, small], np.tile(probabilities, 2)
    table = csr_array((chance, (one, other)), (len(sizes), len(sizes)))
    order = np.lexsort((-chance, one))
    places = table.indptr[one, None] + np.arange(RIVALS)
    rivals = order[np.minimum(places, len(order) - 1)]
    partners = other[rivals]
    wanted = chance[rivals] * ((places < table.indptr[one + 1, None]) & (partners != other[:, None]))
    agreed = wanted * table[partners.ravel(), other.repeat(RIVALS)].reshape(partners.shape)
    weights = np.log1p(sizes)[partners]
    sides = np.column_stack(
        [
            *(each.max(axis=1) for each in (wanted, agreed, wanted - agreed)),
            *(np.log1p((each * weights).sum(axis=1)) for each in (wanted, agreed)),
        ]
    )
    return np.hstack([features, *np.split(sides, 2)], dtype=np.float32)
