"""The `auto` method: merge clusters in rounds, surest first, as small trained networks advise.

They compare whole clusters, not single papers. They are told how much each has to show in every view and how
well each resembles the others, so one model serves records with nothing but titles and those with everything.
"""

from collections.abc import Callable, Sequence
from itertools import product, starmap
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from matching.clustering.advice import Proposals, adviser
from matching.clustering.network import Floats
from matching.clustering.records import Labels, Name, Record
from matching.clustering.views import COMMON_SURNAMES, VIEWS, incidence, view_matrices

# A merge must be this probable: the rounds go down the list, and stay at its end while anything merges.
BARS = (0.97, 0.95, 0.92, 0.88, 0.82, 0.75, 0.67, 0.6, 0.52, 0.45, 0.38, 0.3)
# The list ends below even odds, since a cluster that is little like any other still has an owner. That maximises F1;
# where a wrong merge costs more than a missed one, stop early.
CAREFUL_BARS = tuple(bar for bar in BARS if bar >= 0.6)
NEIGHBOURS = 8
LARGEST = 2  # these are always considered: a stray paper most often belongs to a prolific person
CELLS = 1 << 20  # of a view's cluster × cluster table held at once
BROAD_TOPICS, TOPICS = 6, 24
VIEW_WEIGHTS = np.array(list(VIEWS.values()), np.float32)


class Identity(NamedTuple):
    name: Name
    orcid: str
    profile: str

    def may_be(self, other: "Identity") -> bool:
        """Two ORCIDs, profiles or given names are two people, whatever their papers share."""
        known = (self.orcid, other.orcid), (self.profile, other.profile)
        return self.name.may_be(other.name) and all(one == two for one, two in known if one and two)


Judge = Callable[[Proposals], Floats]


def cluster(records: Sequence[Record], bars: Sequence[float] = BARS) -> Labels:
    return merge(Block(records), adviser(), bars)


class Block:
    """One name's papers as matrices."""

    def __init__(self, records: Sequence[Record]) -> None:
        views = view_matrices(records)
        self.terms = hstack(views, format="csr")
        self.view_of_term = np.repeat(np.arange(len(VIEWS), dtype=np.int32), [view.shape[1] for view in views])
        years = np.array([record.year for record in records], np.float32)
        self.years = np.where(years > 0, years, np.nan)
        self.team_sizes = np.log1p([len(record.coauthors) for record in records])
        self.common = np.mean([record.name.surname in COMMON_SURNAMES for record in records])
        self.abbreviated = np.mean([record.name.is_abbreviated for record in records])
        self.identities = [Identity(record.name, record.orcid, record.profile) for record in records]
        self.topics = _topics(_vectors(self, eye_array(len(records), dtype=np.float32, format="csr"))[0])

    def known_groups(self) -> Labels:
        """Papers start apart, unless they share a profile or an ORCID."""
        profile_of = {orcid: profile for _, orcid, profile in self.identities if orcid and profile}
        owners = (profile or profile_of.get(orcid) or orcid for _, orcid, profile in self.identities)
        labels: Labels = incidence([owner or paper] for paper, owner in enumerate(owners)).indices.astype(np.intp)
        return labels


def merge(block: Block, judge: Judge, bars: Sequence[float] = BARS) -> Labels:
    labels = block.known_groups()
    waiting = list(bars)
    while labels.max() > 0:
        proposals = propose(block, labels)
        probabilities = judge(proposals)
        while waiting:
            merged = _absorb(block, proposals, probabilities, waiting[0])
            if merged.max() == labels.max() or len(waiting) > 1:
                waiting.pop(0)
            if merged.max() < labels.max():
                break
        else:
            break
        labels = merged
    return labels


def propose(block: Block, labels: Labels) -> Proposals:
    sizes = np.bincount(labels)
    count, papers = len(sizes), len(labels)
    members = csr_array((np.ones(papers, np.float32), (labels, np.arange(papers))))
    vectors, norms = _vectors(block, members)
    first, second, cosines, best, usual = _neighbours(vectors, sizes)
    ordered = (sizes[first] < sizes[second]) | (sizes[first] == sizes[second]) & (first > second)
    small, large = np.where(ordered, first, second), np.where(ordered, second, first)
    _, distinct = np.unique(small * count + large, return_index=True)
    small, large, cosines = small[distinct], large[distinct], cosines[distinct]

    earliest, latest = np.full((2, count), np.nan, np.float32)
    np.fmin.at(earliest, labels, block.years)
    np.fmax.at(latest, labels, block.years)
    gap = np.maximum(earliest[small] - latest[large], earliest[large] - latest[small])
    team = members @ block.team_sizes / sizes
    span = np.log1p(np.nan_to_num(latest - earliest))
    each = np.column_stack(
        [np.log1p(norms), np.sqrt(best), np.sqrt(usual), np.log(sizes), sizes / papers, team, span]
    ).astype(np.float32)
    whole = [np.log(papers), np.log(count), (sizes**2).sum() / papers**2, block.common, block.abbreviated]
    topics = [_unit(members @ each) for each in block.topics]
    features = np.column_stack(
        [
            np.sqrt(cosines),
            np.log1p(cosines * norms[small] * norms[large]),
            cosines / (best[small] + 0.01),
            *((each[small] * each[large]).sum(axis=1) for each in topics),
            np.arcsinh(np.nan_to_num(gap) / 3),
            np.abs(team[small] - team[large]).astype(np.float32),
            each[small],
            each[large],
            np.tile(np.array(whole, np.float32), (len(small), 1)),
        ]
    )
    return Proposals(labels, small, large, features)


def _vectors(block: Block, members: csr_array) -> tuple[csr_array, Floats]:
    """Unit vectors, in a row for each cluster and view, and the lengths that they had.

    A term weighs more the fewer clusters have it, so a person's own habits gain weight as their papers come together.
    """
    pooled = members @ block.terms
    count, terms = pooled.shape[0], pooled.indices
    holders = np.bincount(terms)[terms]
    weights = np.sqrt(pooled.data) * np.log((count + 10) / holders, dtype=np.float32)
    rows = np.repeat(np.arange(count, dtype=np.int32) * len(VIEWS), np.diff(pooled.indptr)) + block.view_of_term[terms]
    norms = np.sqrt(np.bincount(rows, weights**2, count * len(VIEWS))).astype(np.float32)
    shared = holders > 1
    parts = (weights / norms[rows])[shared], (rows[shared], terms[shared])
    return csr_array(parts, (len(norms), pooled.shape[1])), norms.reshape(count, -1)


def _topics(vectors: csr_array) -> tuple[Floats, Floats]:
    """A broad and a fine spectral embedding of the papers, which brings together those that share only neighbours."""
    entries = vectors.tocoo()
    rows, views = np.divmod(entries.row, len(VIEWS))
    shape = vectors.shape[0] // len(VIEWS), vectors.shape[1]
    papers = csr_array((entries.data * np.sqrt(VIEW_WEIGHTS)[views], (rows, entries.col)), shape)
    own = papers.power(2).sum(axis=1)[:, None]

    def spread(values: Floats) -> Floats:
        to_others: Floats = papers @ (papers.T @ values) - own * values
        return to_others

    degrees = np.maximum(spread(np.ones_like(own)), 0)
    scale = (degrees + 0.05 * degrees.mean() + 1e-3) ** -0.5
    embedding = np.random.default_rng(0).standard_normal((len(own), TOPICS), np.float32)
    for _ in range(8):
        basis = np.linalg.qr(embedding)[0]
        embedding = scale * spread(scale * basis) + 0.2 * basis
    embedding = embedding @ np.linalg.eigh(basis.T @ embedding)[1][:, ::-1]
    return _unit(embedding[:, :BROAD_TOPICS]), _unit(embedding)


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit


def _neighbours(vectors: csr_array, sizes: Labels) -> tuple[Labels, Labels, Floats, Floats, Floats]:
    """Each cluster with its nearest ones and their cosines by view; then each one's best and mean cosines."""
    count, views = len(sizes), len(VIEWS)
    wanted = min(NEIGHBOURS + LARGEST, count - 1)
    # Views have no term in common, so a view's row times whole clusters is that view's cosine.
    entries = vectors.tocoo()
    clusters = csr_array((entries.data, (entries.col, entries.row // views)), (vectors.shape[1], count))
    favoured = np.zeros(count, np.float32)
    favoured[np.argsort(-sizes, kind="stable")[:LARGEST]] = views
    parts = []
    step = max(1, CELLS // count)
    for start in range(0, count, step):
        own = np.arange(start, min(start + step, count))
        table = (vectors[start * views : (own[-1] + 1) * views] @ clusters).toarray().reshape(len(own), views, count)
        rows = own - start
        table[rows, :, own] = 0
        nearness = table.sum(axis=1) + favoured
        nearness[rows, own] = -1
        nearest = np.argpartition(-nearness, wanted - 1)[:, :wanted]
        cosines = table[rows[:, None], :, nearest].reshape(-1, views)
        parts.append((own.repeat(wanted), nearest.ravel(), cosines, table.max(axis=2), table.mean(axis=2)))
    first, second, cosines, best, usual = map(np.concatenate, zip(*parts, strict=True))
    return first, second, cosines, best, usual


def _absorb(block: Block, proposals: Proposals, probabilities: Floats, bar: float) -> Labels:
    """No cluster both absorbs and is absorbed in one round, so a doubtful paper cannot chain two people together."""
    labels = proposals.labels
    identities: list[set[Identity]] = [set() for _ in range(labels.max() + 1)]
    for label, identity in zip(labels.tolist(), block.identities, strict=True):
        identities[label].add(identity)
    target = list(range(len(identities)))
    grown = set()
    passed = np.flatnonzero(probabilities >= bar)
    passed = passed[np.argsort(-probabilities[passed], kind="stable")]
    for small, large in zip(proposals.small[passed].tolist(), proposals.large[passed].tolist(), strict=True):
        free = target[small] == small and target[large] == large and small not in grown
        if free and all(starmap(Identity.may_be, product(identities[small], identities[large]))):
            target[small] = large
            grown.add(large)
            identities[large] |= identities[small]
    return np.unique(target, return_inverse=True)[1][labels]
