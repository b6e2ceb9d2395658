"""What BOND knows of each pair of papers: the graph that it learns from, and post-match."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from matching.clustering.network import Floats
from matching.clustering.records import Labels, Record, word_set, words
from matching.clustering.settings import Settings
from matching.clustering.views import FUNCTION_WORDS, incidence

NOISE = -1
INSTITUTION_WORDS = word_set("""
    university univ department dept institute inst school college faculty laboratory lab center centre division
    academy national state key research science sciences technology engineering china usa journal international
    conference proceedings universita dipartimento di degli studi de
""")
STOCK_WORDS = word_set("""
    analysis application applications approach based case data effect effects high method methods model models new
    novel results role study studies system systems two use used
""")
Edges = NDArray[np.bool_]


def tokens(text: str, *ignored: frozenset[str]) -> list[str]:
    kept = [word for word in words(text) if word[1:] and not word.isdigit() and word not in FUNCTION_WORDS]
    return [word for word in kept if not any(word in group for group in ignored)]


class Relations:
    """Paper × paper tables, shared by the members of an ensemble."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.coauthors = _overlap([name.full for name in record.coauthors] for record in records)
        self.organisation = _jaccard(_overlap(tokens(record.organisation, INSTITUTION_WORDS) for record in records))
        self.venue = _overlap(tokens(record.venue, INSTITUTION_WORDS, STOCK_WORDS) for record in records)
        self.title = _overlap(tokens(record.title, STOCK_WORDS) for record in records)
        self.keywords = _jaccard(_overlap(tokens(" ".join(record.keywords), STOCK_WORDS) for record in records))

    def edges(self, settings: Settings) -> Edges:
        """Undirected, without loops."""
        lucky = np.random.default_rng(settings.seed).random(self.venue.shape, np.float32) < settings.venue_share
        kinds = {
            "coauthor": self.coauthors > settings.coauthor_threshold,
            "organisation": self.organisation >= settings.organisation_threshold,
            "venue": (self.venue > settings.venue_threshold) & lucky,
        }
        upper = np.zeros(self.venue.shape, bool)
        for relation in settings.relations:
            upper |= np.triu(kinds[relation], 1)
        return upper | upper.T

    def post_match(self, labels: Labels, threshold: float) -> Labels:
        """Each outlier joins its most similar clustered paper; those left over join each other."""
        bare = (self.coauthors.diagonal() == 0) & (self.organisation.diagonal() == 0)
        is_outlier = (labels == NOISE) | bare
        outliers = np.flatnonzero(is_outlier)
        similarity = 1.5 * self.coauthors + self.title / 3 + self.keywords + self.organisation + _jaccard(self.venue)
        to_clustered = similarity[outliers] * ~is_outlier
        matched = to_clustered.max(axis=1) >= threshold
        labels = labels.copy()
        labels[outliers[matched]] = labels[to_clustered[matched].argmax(axis=1)]
        rest = outliers[~matched]
        labels[rest] = labels.max() + 1 + components(similarity[np.ix_(rest, rest)] >= threshold)
        return labels


def components(linked: Edges) -> Labels:
    labels: Labels = connected_components(csr_array(linked), directed=False)[1].astype(np.intp)
    return labels


def vote(ballots: Sequence[Labels]) -> Labels:
    """Two papers belong together when more than half of the models say so, directly or through other papers."""
    agreeing = np.zeros((len(ballots[0]),) * 2, np.uint8)
    for labels in ballots:
        agreeing += labels[:, None] == labels
    return components(agreeing > len(ballots) // 2)


def _overlap(rows: Iterable[Iterable[Hashable]]) -> Floats:
    matrix = incidence(rows)
    shared: Floats = (matrix @ matrix.T).toarray()
    return shared


def _jaccard(overlap: Floats) -> Floats:
    sizes = overlap.diagonal()
    return (overlap / np.maximum(sizes[:, None] + sizes - overlap, 1)).astype(np.float32, copy=False)
