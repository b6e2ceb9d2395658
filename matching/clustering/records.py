"""A paper as one of its authors' namesakes sees it: the input of every clustering method."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from matching.sources.paper import PackedPaper

Item = TypeVar("Item")
Labels = NDArray[np.intp]  # each paper's cluster

MAX_COAUTHORS = 100
_WORD = re.compile(r"[a-z0-9]+")
_LETTERS = re.compile(r"[a-z]+")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})
_HAN = re.compile(r"[\u4e00-\u9fff]{2,4}")


class Name(NamedTuple):
    """Lower-case ASCII letters."""

    given: tuple[str, ...]
    surname: str

    @property
    def full(self) -> str:
        """The same for "Wei Li" and "Li Wei", and for "Xiao-Ming" and "Xiaoming"."""
        return " ".join(sorted(("".join(self.given), self.surname)))

    @property
    def short(self) -> str:
        return f"{self.surname} {self.given[0][0]}" if self.given else self.surname

    @property
    def is_abbreviated(self) -> bool:
        return all(len(part) == 1 for part in self.given)

    def may_be(self, other: "Name") -> bool:
        """Whether one person could print both: "M.", "Maria" and "Mariagrazia" agree, "Maria" and "Marco" do not."""
        if not (self.given and other.given):
            return True
        return "".join(self.given).startswith(other.given[0]) or "".join(other.given).startswith(self.given[0])


class Record(NamedTuple):
    name: Name  # of the ambiguous author, as this paper prints it
    coauthors: Sequence[Name] = ()
    organisation: str = ""  # the ambiguous author's
    title: str = ""
    abstract: str = ""
    keywords: Sequence[str] = ()
    venue: str = ""
    year: int = 0
    references: Sequence[Hashable] = ()
    orcid: str = ""
    profile: str = ""  # where an earlier clustering put it, and where it stays


def record_of(packed: PackedPaper, place: int) -> Record:
    """The paper as seen by its author in that place."""
    paper = packed.paper
    names = [name_from_parts(author.given or "", author.surname or "") for author in paper.authors]
    author = paper.authors[place]
    return Record(
        name=names.pop(place),
        coauthors=sampled(names),
        organisation=" ".join(f"{each.name or ''} {each.city or ''}" for each in author.affiliations),
        title=paper.title,
        abstract=paper.abstract or "",
        keywords=paper.keywords,
        venue=paper.venue or "",
        year=paper.year or 0,
        references=packed.references.tolist(),
        orcid=author.orcid or "",
    )


def sampled(coauthors: Sequence[Name]) -> list[Name]:
    """Bounds a long author list. All of a collaboration's papers keep the same members, so they overlap as before."""
    named = [name for name in coauthors if name.surname]
    if len(named) > MAX_COAUTHORS:
        named.sort(key=lambda name: xxh3_64_intdigest(name.short.encode()))
    return named[:MAX_COAUTHORS]


def grouped(items: Sequence[Item], labels: Labels) -> list[list[Item]]:
    """Largest first."""
    groups = defaultdict(list)
    for item, label in zip(items, labels.tolist(), strict=True):
        groups[label].append(item)
    return sorted(groups.values(), key=len, reverse=True)


def words(text: str) -> list[str]:
    return _WORD.findall(anyascii(text).lower())


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@lru_cache(maxsize=1 << 17)
def name_from_parts(given: str, surname: str) -> Name:
    return Name(_name_words(given), "".join(_name_words(surname)))


@lru_cache(maxsize=1 << 17)
def parse_name(printed: str) -> Name:
    """Reads "Given Surname", "Surname, Given", "Surname G.H." and "given_surname"."""
    printed = printed.strip()
    if _HAN.fullmatch(printed):
        return name_from_parts(printed[1:], printed[0])
    surname, _, given = printed.partition(",")
    if _name_words(given):
        return name_from_parts(given, surname)
    parts = [part for part in surname.replace("_", " ").replace(".", " ").split() if _name_words(part)]
    if parts and len(parts[-1]) == 1 < len(parts[0]):
        return name_from_parts(" ".join(parts[1:]), parts[0])
    return name_from_parts(" ".join(parts[:-1]), "".join(parts[-1:]))


def _name_words(text: str) -> tuple[str, ...]:
    return tuple(word for word in _LETTERS.findall(anyascii(text).lower()) if word not in _SUFFIXES)
