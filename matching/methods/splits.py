"""The likeliest way to cut a profile in two, and the evidence that its halves are unrelated."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array, hstack
from scipy.spatial.distance import squareform

from matching.methods.auto.arrays import THREADS, Array, per_entry
from matching.methods.auto.bundles import Bundles, Views

SUBSTANTIAL = 5  # papers in a body of work
CORE = 4  # of which so many must hang together
MOST_PAPERS = 150  # of a profile are clustered; the others join the nearer half
TREE_PAPERS = 500  # a case with many more is clustered a few profiles at a time
CHUNK_PAPERS = 20_000
VIEW_WEIGHTS = (1.0, 0.15, 1.0, 1.0)  # words, venues, references, co-authors


class Splits(NamedTuple):
    """Of the profiles that can be cut into two substantial halves."""

    places: Array  # among the profiles given
    small: Sequence[Array]  # papers
    large: Sequence[Array]
    features: Array


def propose(views: Views, profiles: Bundles, cases: Array) -> list[Splits]:
    """Clusters each case's papers together. `cases` numbers the profiles' cases, in rising order."""
    before = np.cumsum(sizes := np.minimum(profiles.sizes, MOST_PAPERS)) - sizes
    part = (before - before[np.searchsorted(cases, cases)]) // TREE_PAPERS
    trees = np.cumsum((np.diff(cases, prepend=-1) != 0) | (np.diff(part, prepend=0) != 0))

    def of_chunk(chunk: slice) -> Splits | None:
        sampled = Bundles(views.sample(profiles.papers[chunk], MOST_PAPERS), profiles.owners[chunk])
        if not (found := list(_cuts(views, sampled, trees[chunk]))):
            return None
        places, small, large, contacts = zip(*found, strict=True)
        first, second = (bundles_of(views, half, sampled.owners[list(places)]) for half in (small, large))
        return Splits(np.array(places) + chunk.start, small, large, _features(views, first, second, np.array(contacts)))

    with ThreadPoolExecutor(THREADS) as threads:
        return list(filter(None, threads.map(of_chunk, runs(before[np.searchsorted(trees, trees)] // CHUNK_PAPERS))))


def completed(views: Views, whole: Bundles, small: Array, large: Array) -> list[Array]:
    """One profile's halves, with the papers that were not sampled."""
    rest = np.setdiff1d(whole.papers.indices, np.concatenate([small, large]))
    nearer_small = np.zeros(0, bool)
    if len(rest):
        parts = bundles_of(views, [small, large, *rest[:, None]], whole.owners.repeat(2 + len(rest)))
        vectors = _vectors(views, parts)
        nearer_small = vectors[2:] @ (vectors[:1] - vectors[1:2]).toarray()[0] > 0
    return [np.append(small, rest[nearer_small]), np.append(large, rest[~nearer_small])]


def bundles_of(views: Views, groups: Sequence[Array], owners: Array) -> Bundles:
    ends = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    parts = np.ones(ends[-1], np.float32), np.concatenate(groups).astype(np.int32), ends
    return Bundles(csr_array(parts, (len(groups), len(views.corpus.years))), owners)


def _cuts(views: Views, profiles: Bundles, trees: Array) -> Iterator[tuple[int, Array, Array, list[float]]]:
    products = _similarities(_vectors(views, _singly(profiles)), per_entry(profiles.papers, trees))
    rows, ends = per_entry(products, np.arange(products.shape[0])), profiles.papers.indptr.tolist()
    for run in runs(trees):
        start, stop = ends[run.start], ends[run.stop]
        if stop - start < 2 * SUBSTANTIAL:
            continue
        entries = slice(products.indptr[start], products.indptr[stop])
        table = np.zeros((stop - start, stop - start), np.float32)
        table[rows[entries] - start, products.indices[entries] - start] = products.data[entries]
        np.fill_diagonal(table, 0)
        distances = np.maximum(sum(VIEW_WEIGHTS) - squareform(table, checks=False).astype(float), 0)
        merges = linkage(distances, "average")[:, :2].astype(int).tolist()
        for place in range(run.start, run.stop):
            own = slice(ends[place] - start, ends[place + 1] - start)
            if (side := _smaller_side(table, merges, own)) is not None:
                papers = profiles.papers.indices[ends[place] : ends[place + 1]]
                yield place, papers[side], papers[~side], _contacts(table[own, own], side)


def _similarities(vectors: csr_array, trees: Array) -> csr_array:
    """Paper × paper within each tree. Every tree gets its own copy of an item, so one product serves them all."""
    # Sorted, not transposed: there are many more cited works than a chunk has entries.
    entries = np.sort(vectors.indices.astype(np.int64) << 32 | np.arange(vectors.nnz))
    order = entries.astype(np.int32)
    papers = per_entry(vectors, np.arange(len(trees), dtype=np.int32))[order]
    starts = np.ones(len(entries) + 1, bool)
    starts[1:-1] = np.diff(entries - order + trees[papers]) != 0
    shared = ~(starts[:-1] & starts[1:])
    ends = np.flatnonzero(np.append(starts[:-1][shared], True)).astype(np.int32)
    items = csr_array((vectors.data[order[shared]], papers[shared], ends), (len(ends) - 1, len(trees)))
    return items.T.tocsr() @ items


def _smaller_side(table: Array, merges: list[list[int]], own: slice) -> Array | None:
    """Cuts one profile at the tree's highest fork that leaves a body of its work on either side."""
    if own.stop - own.start < 2 * SUBSTANTIAL:
        return None
    members: list[list[int]] = [[] for _ in table]
    members[own] = [[paper] for paper in range(own.stop - own.start)]
    for left, right in merges:
        members.append(members[left] + members[right])
    table = table[own, own]
    for left, right in reversed(merges):
        if len(members[left]) >= CORE <= len(members[right]):
            side: Array = table[:, members[right]].mean(1) > table[:, members[left]].mean(1)
            side[members[left]], side[members[right]] = False, True
            side = side if 2 * side.sum() <= len(side) else ~side
            if side.sum() >= SUBSTANTIAL:
                return side
    return None


def _contacts(table: Array, side: Array) -> list[float]:
    """How near the smaller half's papers come to the other half, against how well each half holds together."""
    rows = table[side]
    across, within = rows[:, ~side], rows[:, side]
    nearest = np.sort(across.max(1))
    cohesion = within.mean(), within.max(1).mean(), table[~side][:, ~side].mean()
    return [*nearest[[0, len(nearest) // 2, -2, -1]], across.mean(), *cohesion]


def _features(views: Views, small: Bundles, large: Bundles, contacts: Array) -> Array:
    first, second = ([*views.vectors(half), views.circle(half)] for half in (small, large))
    # The last two: whether either half's co-authors write with the other's.
    pairs = [*zip(first, second, strict=True), (first[3], second[4]), (first[4], second[3])]
    cosines = np.column_stack([one.multiply(other).sum(1) for one, other in pairs])
    amounts = np.column_stack([small.sizes, large.sizes, *(np.diff(view.indptr) for view in (*first, *second))])
    return np.hstack([np.log(cosines + 0.002), np.log(contacts + 0.002), np.log1p(amounts)], dtype=np.float32)


def _vectors(views: Views, bundles: Bundles) -> csr_array:
    weighted = zip(views.vectors(bundles), np.sqrt(VIEW_WEIGHTS, dtype=np.float32), strict=True)
    return hstack([vectors * weight for vectors, weight in weighted], format="csr")


def _singly(bundles: Bundles) -> Bundles:
    papers = bundles.papers
    parts = papers.data, papers.indices, np.arange(papers.nnz + 1, dtype=np.int32)
    return Bundles(csr_array(parts, (papers.nnz, papers.shape[1])), per_entry(papers, bundles.owners))


def runs(values: Array) -> list[slice]:
    """Where equal numbers stand side by side."""
    return [slice(*run) for run in pairwise(np.flatnonzero(np.diff(values, prepend=-1, append=-1)).tolist())]
