"""One source's papers as sparse matrices, built once and mapped from disk afterwards."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from matching.methods.memory import Memory
from matching.sources.paper import NAMESPACE_BITS, PackedPaper, Paper, paper_key

# Raise it when the matrices change meaning, so that cached ones are built again.
LAYOUT = 2
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() or byte > 127 else 32 for byte in range(256)).lower()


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
        shape = (len(self.profiles) + 1, len(self.years))
        return ones(
            csr_array((np.ones(len(self.byline_papers), np.float32), (self.byline_profiles, self.byline_papers)), shape)
        )

    @cached_property
    def coauthors(self) -> csr_array:
        """The unweighted co-author graph W, normalised as D^-½ W D^-½; its rows are those of `papers_of`."""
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
        words, venues, places = _Rows(), _Rows(), _Rows()
        profiles: dict[str, int] = defaultdict(count().__next__)
        names: dict[tuple[str, str], int] = defaultdict(count().__next__)
        orcids: dict[str, str] = {}
        facts, bylines, cited, cited_ends = array("q"), array("i"), array("q"), array("q", [0])
        for row, (paper, references) in enumerate(papers):
            author_count = max(paper.author_count or 0, len(paper.authors))
            facts.extend((paper_key(paper.source, paper.id), paper.year or 0, author_count))
            cited.frombytes(references.tobytes())
            cited_ends.append(len(cited))
            words.add(_words(paper))
            venues.add([*paper.subjects, paper.venue.casefold()] if paper.venue else paper.subjects)
            for author in paper.authors:
                if author.id:
                    bylines.extend((row, profiles[author.id], names[author.given or "", author.surname or ""]))
                    places.add(author.affiliations)
                    if author.orcid:
                        orcids[author.id] = author.orcid
        works, columns = np.unique(np.frombuffer(cited, np.int64), return_inverse=True)
        keys, years, author_counts = np.frombuffer(facts, np.int64).reshape(-1, 3).T
        byline_papers, byline_profiles, byline_names = np.frombuffer(bylines, np.int32).reshape(-1, 3).T.copy()
        return cls(
            paper_keys=keys.copy(),
            years=years.astype(np.int16),
            author_counts=author_counts.astype(np.int32),
            references=_matrix(columns, cited_ends, len(works)),
            reference_namespaces=(works & NAMESPACE_BITS).astype(np.int8),
            words=words.matrix(),
            venues=venues.matrix(),
            byline_papers=byline_papers,
            byline_profiles=byline_profiles,
            byline_names=byline_names,
            byline_places=places.matrix(),
            profiles=list(profiles),
            names=list(names),
            places=[(place.name or "", place.city or "") for place in places.columns],
            orcids=orcids,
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
            if field.type is csr_array:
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


def _words(paper: Paper) -> Iterable[bytes]:
    text = " ".join((paper.title, *paper.keywords, paper.abstract or ""))
    return dict.fromkeys(text.encode().translate(_ONLY_LETTERS).split())


class _Rows:
    """Collects a matrix row by row, giving each new value a column."""

    def __init__(self) -> None:
        self.columns: dict[Any, int] = defaultdict(count().__next__)
        self._indices, self._ends = array("i"), array("q", [0])

    def add(self, values: Iterable[Any]) -> None:
        self._indices.extend(map(self.columns.__getitem__, values))
        self._ends.append(len(self._indices))

    def matrix(self) -> csr_array:
        return _matrix(self._indices, self._ends, len(self.columns))


def _matrix(indices: Any, ends: Any, width: int) -> csr_array:
    parts = np.ones(len(indices), np.float32), np.asarray(indices, np.int32), np.asarray(ends, np.int32)
    matrix = csr_array(parts, (len(ends) - 1, width))
    matrix.sum_duplicates()
    return ones(matrix)
