"""Sets of papers, and their vectors in each view: words, venues, references and co-authors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from matching.methods.auto.arrays import Array, in_chunks, per_entry, product, scaled, unit
from matching.methods.corpus import Corpus

MOST_PAPERS = 30  # of one profile: further ones no longer change what it looks like
MOST_WORDS = 100_000
COMMON_SHARE = 0.15  # a word of more papers than this says nothing
FAINT = 0.03  # a word's weight in a unit vector, below which it only costs time
CROWD = 150  # authors; who else signs such a paper says nothing
CIRCLE_PAPERS = 6
CIRCLE_AUTHORS = 30


@dataclass(frozen=True)
class Bundles:
    """Each row is a profile, or a part of one."""

    papers: csr_array  # bundle × paper, at most MOST_PAPERS of each
    owners: Array  # the profile's row in the corpus

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.papers[rows], self.owners[rows])

    @property
    def sizes(self) -> Array:
        sizes: Array = np.diff(self.papers.indptr)
        return sizes

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(vstack([part.papers for part in parts], "csr"), np.concatenate([part.owners for part in parts]))


@dataclass(frozen=True)
class View:
    items: csr_array  # paper × item
    paper_weights: Array  # every paper counts the same, so each item of a long one counts less
    rarity: Array  # of each item; zero leaves it out

    def counts(self, papers: csr_array) -> csr_array:
        return product(scaled(papers, self.paper_weights[papers.indices]), self.items)


class Views:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        papers_by = corpus.memory.recall("authors", lambda: corpus.papers_of.T.tocsr())
        self.authors = self._view("authors", papers_by, longest=CROWD)
        self._views = (
            self._view("words", corpus.words, most_items=MOST_WORDS),
            self._view("venues", corpus.venues),
            self._view("references", corpus.references),
            self.authors,
        )

    def _view(self, name: str, items: csr_array, longest: float = np.inf, most_items: int | None = None) -> View:
        lengths = np.diff(items.indptr)
        rarity = self.corpus.memory.recall(f"rarity-of-{name}", lambda: _rarity(items, most_items))
        return View(items, ((lengths <= longest) / np.maximum(lengths, 1)).astype(np.float32), rarity)

    def bundles(self, rows: Array) -> Bundles:
        return Bundles(self.sample(self.corpus.papers_of[rows], MOST_PAPERS), rows)

    def sample(self, papers: csr_array, most: int) -> csr_array:
        """At most so many papers of each row, chosen by their keys, which are hashes: the same in every run."""
        rows = per_entry(papers, np.arange(papers.shape[0], dtype=np.int64))
        ranks = (rows << 36) + (self.corpus.paper_keys[papers.indices] >> 28)
        last = np.minimum(papers.indptr[:-1] + most, papers.indptr[1:]) - 1
        return scaled(papers, ranks <= np.sort(ranks)[last[rows]])

    def digests(self, bundles: Bundles) -> Array:
        """A hash of each bundle's papers."""
        sums = np.append(np.uint64(0), self.corpus.paper_keys[bundles.papers.indices].view(np.uint64).cumsum())
        digests: Array = np.diff(sums[bundles.papers.indptr])
        return digests

    def of_pairs(self, name: str, some: Array, others: Array, derive: Callable[[Array, Array], Array]) -> Array:
        """A row of numbers for each pair of the corpus's rows, derived once and kept from run to run."""

        def packed(new: list[int]) -> Iterable[bytes]:
            rows = in_chunks(lambda chunk: derive(*np.divmod(new[chunk], 2**32)), len(new))
            return (row.tobytes() for row in rows.astype(np.float32))

        keys, places = np.unique(some.astype(np.int64) * 2**32 + others, return_inverse=True)
        if not len(keys):
            return derive(some, others)
        rows = self.corpus.memory.recall_each(name, keys.tolist(), packed)
        return np.frombuffer(b"".join(rows), np.float32).reshape(len(keys), -1)[places]

    def vectors(self, bundles: Bundles, *, with_owner: bool = False) -> list[csr_array]:
        """Unit TF-IDF vectors of words, venues, references and co-authors."""
        vectors = []
        for view in self._views:
            counts = view.counts(bundles.papers)
            weights = view.rarity[counts.indices] / np.sqrt(counts.data)
            if view is self.authors and not with_owner:
                weights *= counts.indices != per_entry(counts, bundles.owners)
            vectors.append(unit(scaled(counts, weights)))
        words = vectors[0]
        return [scaled(words, words.data > FAINT), *vectors[1:]]

    def circle(self, bundles: Bundles) -> csr_array:
        """Bundle × the people whom its co-authors write with, which places even a single paper."""
        small = self.authors.paper_weights >= 1 / CIRCLE_AUTHORS
        papers = self.sample(scaled(bundles.papers, small[bundles.papers.indices]), CIRCLE_PAPERS)
        near = without(self.authors.counts(papers), bundles.owners)
        people, columns = np.unique(near.indices, return_inverse=True)
        theirs = self.corpus.papers_of[people]
        theirs = self.sample(scaled(theirs, small[theirs.indices]), 2 * CIRCLE_PAPERS)
        near = csr_array((near.data, columns.astype(np.int32), near.indptr), (len(bundles), len(people)))
        return unit(without(product(near, self.authors.counts(unit(theirs, power=1))), bundles.owners))


def _rarity(items: csr_array, most_items: int | None) -> Array:
    papers, uses = items.shape[0], np.zeros(items.shape[1], np.int32)
    np.add.at(uses, items.indices, np.int32(1))
    useful = uses > 1
    if most_items:
        useful &= uses <= max(COMMON_SHARE * papers, 20)
        useful[np.argsort(-uses * useful, kind="stable")[most_items:]] = False
    rarity: Array = np.log(np.float32(papers + 2) / (uses + 1).astype(np.float32)) * useful
    return rarity


def without(people: csr_array, owners: Array) -> csr_array:
    return scaled(people, people.indices != per_entry(people, owners))
