"""One source's papers as sparse matrices, built once and mapped from disk afterwards."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from matching.methods.memory import Memory
from matching.methods.parts import Part, joined, read_part
from matching.sources.paper import NAMESPACE_BITS, PackedPaper

# Raise it when the matrices change meaning, so that cached ones are built again.
LAYOUT = 2


@dataclass(frozen=True)
class Corpus:
    """Matrices hold ones. A byline is one author with an id on one paper."""

    paper_keys: NDArray[np.int64]
    years: NDArray[np.int16]  # 0 where unknown
    author_counts: NDArray[np.int32]
    references: csr_array  # paper × cited work
    reference_namespaces: NDArray[np.int8]  # of each cited work
    words: csr_array  # paper × word of its title, keywords or abstract
    venues: csr_array  # paper × venue or subject code
    byline_papers: NDArray[np.int32]
    byline_profiles: NDArray[np.int32]
    byline_names: NDArray[np.int32]
    byline_places: csr_array  # byline × affiliation
    profiles: Sequence[str]  # author ids
    names: Sequence[tuple[str, str]]  # given names and surname, as printed
    places: Sequence[tuple[str, str]]  # name and city
    orcids: dict[str, str]  # by author id

    @cached_property
    def memory(self) -> Memory:
        """Keeps nothing unless this very corpus was loaded from a folder: a changed copy starts afresh."""
        return Memory()

    @cached_property
    def papers_of(self) -> csr_array:
        """Profile × paper, with one more row, empty, which `rows` gives for a profile without papers."""
        return self.memory.recall("papers_of", self._papers_of)

    @cached_property
    def coauthors(self) -> csr_array:
        """The unweighted co-author graph W, normalised as D^-½ W D^-½; its rows are those of `papers_of`."""
        return self.memory.recall("coauthors", self._coauthors)

    def _papers_of(self) -> csr_array:
        cells = np.ones(len(self.byline_papers), np.float32), (self.byline_profiles, self.byline_papers)
        return ones(csr_array(cells, (len(self.profiles) + 1, len(self.years))))

    def _coauthors(self) -> csr_array:
        graph = self.papers_of @ self.papers_of.T
        degrees = np.maximum(np.diff(graph.indptr) - 1, 1)
        weights = (degrees**-0.5).astype(np.float32)
        rows = np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
        graph.data = weights[rows] * weights[graph.indices] * (rows != graph.indices)
        graph.eliminate_zeros()
        return graph

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {profile: row for row, profile in enumerate(self.profiles)}

    def rows(self, profiles: Iterable[str]) -> NDArray[np.int32]:
        absent = len(self.profiles)
        return np.fromiter((self._row_of.get(profile, absent) for profile in profiles), np.int32)

    @classmethod
    def from_papers(cls, papers: Iterable[PackedPaper]) -> Self:
        return cls.from_parts([read_part(papers)])

    @classmethod
    def from_parts(cls, parts: Sequence[Part]) -> Self:
        keys, years, author_counts, reference_counts = np.concatenate([part.facts for part in parts]).T
        works, cited = _numbered(np.concatenate([part.references for part in parts]))
        words, venues, profiles, names, places = (
            joined([getattr(part, name) for part in parts])
            for name in ("words", "venues", "profiles", "names", "affiliations")
        )
        return cls(
            paper_keys=keys.copy(),
            years=years.astype(np.int16),
            author_counts=author_counts.astype(np.int32),
            references=_matrix(cited, reference_counts, works),
            reference_namespaces=(works & NAMESPACE_BITS).astype(np.int8),
            words=_matrix(*words),
            venues=_matrix(*venues),
            byline_papers=np.repeat(np.arange(len(keys), dtype=np.int32), profiles.lengths),
            byline_profiles=profiles.places,
            byline_names=names.places,
            byline_places=_matrix(*places),
            profiles=profiles.values,
            names=names.values,
            places=[(place.name or "", place.city or "") for place in places.values],
            orcids={profile: orcid for part in parts for profile, orcid in part.orcids.items()},
        )

    def save(self, folder: Path) -> None:
        plain = {}
        (folder / "derived").mkdir()
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, csr_array):
                np.save(folder / f"{field.name}.indices.npy", value.indices)
                np.save(folder / f"{field.name}.indptr.npy", value.indptr)
                plain[field.name] = value.shape
            elif isinstance(value, np.ndarray):
                np.save(folder / f"{field.name}.npy", value)
            else:
                plain[field.name] = value
        (folder / "plain.msgpack").write_bytes(msgspec.msgpack.encode(plain))

    @classmethod
    def load(cls, folder: Path) -> Self:
        def mapped(name: str) -> Any:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        values = msgspec.msgpack.decode((folder / "plain.msgpack").read_bytes())
        for field in fields(cls):
            if (folder / f"{field.name}.indptr.npy").exists():
                indices, ends = mapped(f"{field.name}.indices"), mapped(f"{field.name}.indptr")
                values[field.name] = csr_array(
                    (np.ones(len(indices), np.float32), indices, ends), tuple(values[field.name])
                )
            elif field.name in ("names", "places"):
                values[field.name] = list(map(tuple, values[field.name]))
            elif field.name not in values:
                values[field.name] = mapped(field.name)
        corpus = cls(**values)
        vars(corpus)["memory"] = Memory(folder / "derived")
        return corpus


def ones(matrix: csr_array) -> csr_array:
    """The same matrix, changed in place to say only where it has an entry."""
    matrix.data[:] = 1
    return matrix


def _numbered(hashes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """As `np.unique` with its inverse, in half the memory."""
    order = hashes.argsort()
    hashes.sort()
    first = np.r_[True, hashes[1:] != hashes[:-1]][: len(hashes)]
    places = np.empty(len(hashes), np.int32)
    places[order] = np.cumsum(first, dtype=np.int32) - 1
    return hashes[first], places


def _matrix(columns: NDArray[np.int32], lengths: NDArray[Any], values: Sized) -> csr_array:
    ends = np.r_[0, np.cumsum(lengths)].astype(np.int32)
    matrix = csr_array((np.ones(len(columns), np.float32), columns, ends), (len(lengths), len(values)))
    matrix.sum_duplicates()
    return ones(matrix)
