"""What a profile's bylines say about who it is: the printed name, the university and the years there."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_128_digest

from matching.methods.auto.arrays import Array, per_entry
from matching.methods.corpus import Corpus, ones
from matching.methods.problem import Person
from matching.registry.names import Fit, fit, fold
from matching.registry.universities import is_known, universities_at, universities_in

MISSING = -1
SLACK_YEARS = 3  # between a post and the papers that come of it
SUBSTANTIAL = 5  # papers with an affiliation; fewer may all come of one visit, so their place is weighed apart
NAME_LEVELS = {Fit.EXACT: 0, Fit.FIRST_NAME: 1, Fit.SWAPPED: 1, Fit.PART_OF_SURNAME: 1, Fit.INITIALS: 2, Fit.LOOSE: 3}


class Place(IntEnum):
    OFTEN = 0  # at one of the academic's universities, on a third of the papers or more
    SELDOM = 1
    CITY = 2
    ELSEWHERE = 3


class Stay(NamedTuple):
    """A profile's papers from one university. Years are zero where unknown."""

    papers: int
    first: int
    last: int


class Years(NamedTuple):
    university: str
    first: int
    last: int
    career_first: int
    career_last: int

    @property
    def gap(self) -> int:
        return max(self.first - self.career_last, self.career_first - self.last, 0)


class Identity(NamedTuple):
    """One profile against one academic."""

    printed: str  # the name that fits best
    fit: Fit
    printed_on: int
    bylines: int
    at_university: int
    in_city: int
    affiliated: int  # zero also where the academic's university is unknown
    years: Years | None

    @property
    def place(self) -> int:
        if not self.affiliated:
            return MISSING
        if self.at_university:
            return Place.OFTEN if 3 * self.at_university >= self.affiliated else Place.SELDOM
        return Place.CITY if self.in_city else Place.ELSEWHERE

    @property
    def levels(self) -> tuple[int, int, int, int]:
        """Name, a substantial profile's place, a small one's, and years, each from the best agreement down."""
        name = NAME_LEVELS.get(self.fit, 4) if self.printed else MISSING
        places = (self.place, MISSING) if self.affiliated >= SUBSTANTIAL else (MISSING, self.place)
        return name, *places, int(self.years.gap > SLACK_YEARS) if self.years else MISSING


def identify(corpus: Corpus, claims: Sequence[tuple[Person, int]], name: str = "identities") -> list[Identity]:
    """Each person against a row of the corpus. Later runs find the answers under `name`."""
    keys = [xxh3_128_digest(msgspec.msgpack.encode((one.given, one.surname, one.career, row))) for one, row in claims]

    def derive(new: list[bytes]) -> list[Identity]:
        people, rows = zip(*map(dict(zip(keys, claims, strict=True)).__getitem__, new), strict=True)
        return list(map(_Bylines(corpus, people, np.array(rows)).identity, people, rows))

    return corpus.memory.recall_each(name, keys, derive)


def levels_of(identities: Sequence[Identity]) -> Array:
    return np.array([identity.levels for identity in identities], np.intp).reshape(-1, 4)


class _Bylines:
    """The bylines of some profiles, summed up."""

    def __init__(self, corpus: Corpus, academics: Sequence[Person], rows: Array) -> None:
        self._corpus = corpus
        chosen = np.flatnonzero(np.isin(corpus.byline_profiles, rows, kind="table"))
        profiles, places = corpus.byline_profiles[chosen], corpus.byline_places[chosen]
        years = corpus.years[corpus.byline_papers[chosen]]
        height = len(corpus.profiles) + 1
        self._names = csr_array(
            (np.ones(len(chosen), int), (profiles, corpus.byline_names[chosen])), (height, len(corpus.names))
        )
        self._affiliated = np.bincount(profiles[np.diff(places.indptr) > 0], minlength=height).tolist()
        universities = sorted({post.university for person in academics for post in person.career} - {""})
        named, near = _universities_of(corpus, np.unique(places.indices).tolist(), universities)
        self._named = _stays(ones(places @ named), profiles, years, universities)
        self._near = _stays(ones(places @ near), profiles, years, universities)

    def identity(self, person: Person, row: int) -> Identity:
        entries = slice(*self._names.indptr[row : row + 2])
        counts = self._names.data[entries].tolist()
        names = (self._corpus.names[name] for name in self._names.indices[entries])
        best, printed_on, printed = max(
            (
                (fit(person.given, person.surname, *name), count, name)
                for name, count in zip(names, counts, strict=True)
                if any(name)
            ),
            default=(Fit.NONE, 0, ("", "")),
        )
        universities = universities_of(person)
        stays = {key: self._named[row, key] for key in universities if (row, key) in self._named}
        affiliated = self._affiliated[row] if universities else 0
        in_city = max((self._near[row, key].papers for key in universities if (row, key) in self._near), default=0)
        return Identity(
            printed=" ".join(printed).strip(),
            fit=best,
            printed_on=printed_on,
            bylines=sum(counts),
            at_university=min(sum(stay.papers for stay in stays.values()), affiliated),
            in_city=in_city,
            affiliated=affiliated,
            years=min(_years(person, stays), key=lambda years: years.gap, default=None),
        )


def is_away(levels: Array) -> Array:
    away: Array = levels[:, 1:3].max(1) >= Place.CITY
    return away


def universities_of(person: Person) -> list[str]:
    return [key for key in dict.fromkeys(post.university for post in person.career) if key]


def _years(person: Person, stays: dict[str, Stay]) -> Iterable[Years]:
    for university, stay in stays.items():
        served = [post.year for post in person.career if post.university == university and post.year]
        if served and stay.last:
            yield Years(university, stay.first, stay.last, min(served), max(served))


def _universities_of(corpus: Corpus, places: list[int], universities: list[str]) -> list[csr_array]:
    """Place × university, twice: those that it names, and those of its city."""
    columns = {key: column for column, key in enumerate(universities)}
    unlisted = [(key, fold(key)) for key in universities if not is_known(key) and fold(key)]
    entries: dict[bool, list[tuple[int, int]]] = defaultdict(list)
    for place in places:
        name, city = corpus.places[place]
        letters = fold(name) if unlisted else ""
        named = universities_in(name).union(key for key, folded in unlisted if folded in letters)
        for by_name, keys in ((True, named), (False, universities_at(city))):
            entries[by_name] += [(place, columns[key]) for key in keys if key in columns]
    cells = (np.array(entries[by_name], np.int32).reshape(-1, 2).T for by_name in (True, False))
    return [csr_array((np.ones(cell.shape[1], np.float32), cell), (len(corpus.places), len(columns))) for cell in cells]


def _stays(at: csr_array, profiles: Array, years: Array, universities: list[str]) -> dict[tuple[int, str], Stay]:
    """By profile and university, from byline × university."""
    width, years = max(len(universities), 1), per_entry(at, years).astype(int)
    keys = per_entry(at, profiles).astype(np.int64) * width + at.indices
    keys, stay, papers = np.unique(keys, return_inverse=True, return_counts=True)
    last = np.zeros(len(keys), int)
    np.maximum.at(last, stay, years)
    first = last.copy()
    np.minimum.at(first, stay[years > 0], years[years > 0])
    return {
        (key // width, universities[key % width]): Stay(*facts)
        for key, *facts in np.column_stack([keys, papers, first, last]).tolist()
    }
