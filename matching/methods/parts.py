"""A corpus is read in parts, each by any worker, which number their words and people for themselves."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.sources.paper import PackedPaper, Paper, paper_key

_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() or byte > 127 else 32 for byte in range(256)).lower()


class Lists(NamedTuple):
    """Lists of values, end to end. A value is given by its place in `values`, which are in order of appearance."""

    places: NDArray[np.int32]
    lengths: NDArray[np.int32]
    values: list[Any]


class Part(NamedTuple):
    facts: NDArray[np.int64]  # paper × (key, year, number of authors, number of references)
    references: NDArray[np.int64]
    words: Lists  # a list for each paper
    venues: Lists
    profiles: Lists
    names: Lists
    affiliations: Lists  # a list for each byline
    orcids: dict[str, str]


def read_part(papers: Iterable[PackedPaper]) -> Part:
    facts, cited = array("q"), array("q")
    words, venues, profiles, names, affiliations = (_Collector() for _ in range(5))
    orcids = {}
    for paper, references in papers:
        author_count = max(paper.author_count or 0, len(paper.authors))
        facts.extend((paper_key(paper.source, paper.id), paper.year or 0, author_count, len(references)))
        cited.frombytes(references.tobytes())
        words.add(_words(paper))
        venues.add([*paper.subjects, paper.venue.casefold()] if paper.venue else paper.subjects)
        authors = [author for author in paper.authors if author.id]
        profiles.add([author.id for author in authors])
        names.add([(author.given or "", author.surname or "") for author in authors])
        for author in authors:
            affiliations.add(author.affiliations)
            if author.orcid and author.id:
                orcids[author.id] = author.orcid
    arrays = np.frombuffer(facts, np.int64).reshape(-1, 4), np.frombuffer(cited, np.int64)
    return Part(*arrays, words.lists(), venues.lists(), profiles.lists(), names.lists(), affiliations.lists(), orcids)


def joined(parts: Sequence[Lists]) -> Lists:
    """The same as if they had been read as one."""
    numbers = _numbering()
    renumbered = (np.fromiter(map(numbers.__getitem__, part.values), np.int32)[part.places] for part in parts)
    return Lists(np.concatenate(list(renumbered)), np.concatenate([part.lengths for part in parts]), list(numbers))


def _words(paper: Paper) -> Sequence[bytes]:
    text = " ".join((paper.title, *paper.keywords, paper.abstract or ""))
    return text.encode().translate(_ONLY_LETTERS).split()


def _numbering() -> dict[Any, int]:
    return defaultdict(count().__next__)


class _Collector:
    def __init__(self) -> None:
        self._numbers = _numbering()
        self._places: list[int] = []
        self._lengths: list[int] = []

    def add(self, values: Sequence[Any]) -> None:
        self._places += map(self._numbers.__getitem__, values)
        self._lengths.append(len(values))

    def lists(self) -> Lists:
        return Lists(np.array(self._places, np.int32), np.array(self._lengths, np.int32), list(self._numbers))
