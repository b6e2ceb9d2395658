"""Whether a name printed on a paper can be an academic's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple
from unicodedata import normalize

from anyascii import anyascii

PARTICLES = frozenset(
    {"al", "ben", "bin", "d", "da", "dai", "dal", "dall", "dalla", "dalle", "das", "de", "degl", "degli", "dei", "del"}
    | {"dell", "della", "delle", "delli", "dello", "den", "der", "des", "di", "do", "dos", "du", "e", "el", "l", "la"}
    | {"le", "li", "lo", "mac", "mc", "o", "san", "sant", "santa", "st", "ten", "ter", "van", "von", "y"}
)
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
APOSTROPHES = re.compile(r"['`]")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # also parts "DeLuca" and "GianLuca"
NOT_LETTERS = re.compile(r"[^a-z]+")
SHORTEST_GIVEN_NAME = 4  # "Gianluca" holds "Luca"; "Mariano" holds no second name


class Fit(IntEnum):
    """How well a printed name agrees with the registry's, here Anna Maria BERNI CANALE."""

    NONE = 0
    LOOSE = 1  # A. Canale; Maria Berni Canale
    INITIALS = 2  # A. Berni Canale
    PART_OF_SURNAME = 3  # Anna Maria Canale
    SWAPPED = 4  # given name Berni Canale, surname Anna Maria
    FIRST_NAME = 5  # Anna Berni Canale; Anna M. Berni Canale
    EXACT = 6  # the same letters: Annamaria Berni-Canale


def fold(text: str) -> str:
    """The text's letters as lower-case ASCII, so that DAL PALU' and Dal Palù are one key."""
    return NOT_LETTERS.sub("", anyascii(text).lower())


class _Words(NamedTuple):
    """One half of a name."""

    whole: str
    words: tuple[str, ...]
    parts: frozenset[str]  # as a surname: its words, each with the particles before it


@lru_cache(maxsize=1 << 17)
def _read(text: str) -> _Words:
    plain = anyascii(text)
    words = [word.lower() for word in WORD.findall(APOSTROPHES.sub("", plain))]
    if len(words) > 1 and words[-1] in ("jr", "sr"):
        words.pop()
    parts, particles = set(), ""
    for word in words:
        if word in PARTICLES:
            particles += word
        else:
            parts.add(particles + word)
            particles = ""
    return _Words("".join(words), tuple(words), frozenset(part for part in parts if len(part) > 1))


_Name = tuple[_Words, _Words]


def _spellings(given: str, surname: str) -> Iterator[_Name]:
    yield _read(given), _read(surname)
    if not (given.isascii() and surname.isascii()):
        spelt_out = [normalize("NFC", half).translate(UMLAUTS) for half in (given, surname)]
        if spelt_out != [given, surname]:
            yield _read(spelt_out[0]), _read(spelt_out[1])


def _printed_spellings(given: str, surname: str) -> Iterator[_Name]:
    yield from _spellings(given, surname)
    if 1 < len(given) < 4 and given.isupper() and given.isalpha() and not surname.isupper():
        yield from _spellings(" ".join(given), surname)  # "AM Rossi"


def _agree(one: str, other: str) -> bool:
    return one == other or (one[0] == other[0] and 1 in (len(one), len(other)))


def _in_order(few: Sequence[str], many: Sequence[str]) -> bool:
    remaining = iter(many)
    return all(any(_agree(word, other) for other in remaining) for word in few)


def _given_fit(ours: _Words, printed: _Words) -> Fit:
    if not ours.words or not printed.words:
        return Fit.NONE
    if ours.whole == printed.whole:
        return Fit.EXACT
    few, many = sorted((ours.words, printed.words), key=len)
    if _agree(few[0], many[0]) and _in_order(few[1:], many[1:]):
        spelt_out = any(len(word) > 1 and word in many for word in few)
        return Fit.FIRST_NAME if spelt_out else Fit.INITIALS
    for joined, apart in ((ours.words, printed.words), (printed.words, ours.words)):
        rest = joined[0].removeprefix(apart[0])
        if len(apart[0]) > 2 and rest and rest != joined[0]:
            if len(apart) > 1 and _agree(rest, apart[1]):  # Gianluca, Gian L.
                return Fit.FIRST_NAME
            if len(apart) == 1 and len(rest) >= SHORTEST_GIVEN_NAME:  # Mariagrazia, Maria
                return Fit.LOOSE
    # People who go by their second name: the registry has all of them, and a paper may keep the first as an initial.
    spelt = [word for word in printed.words if len(word) > 1]
    if spelt and all(word in ours.words for word in spelt):
        return Fit.LOOSE if len(printed.words[0]) == 1 or len(spelt) == len(printed.words) else Fit.NONE
    return Fit.NONE


def _fit(ours: _Name, printed: _Name) -> Fit:
    (given, surname), (printed_given, printed_surname) = ours, printed
    if not surname.whole or not printed_surname.whole:
        return Fit.NONE
    # Indexes often cut a name at the wrong space: "Anna De" "Luca".
    letters = printed_given.whole + printed_surname.whole
    if letters == given.whole + surname.whole and _cut_between_words(ours, printed):
        return Fit.EXACT
    if surname.whole == printed_surname.whole and (found := _given_fit(given, printed_given)):
        return found
    if not printed_given.whole:
        return Fit.SWAPPED if letters == surname.whole + given.whole else Fit.NONE
    if surname.whole == printed_given.whole and (found := _given_fit(given, printed_surname)) >= Fit.INITIALS:
        return min(found, Fit.SWAPPED)
    return _partial_fit(ours, printed)


def _cut_between_words(ours: _Name, printed: _Name) -> bool:
    """False for Maria NOVELLI and Mariano Velli, who only share their letters."""
    return any(
        len(one[0].whole) in accumulate(map(len, other[0].words + other[1].words), initial=0)
        for one, other in ((ours, printed), (printed, ours))
    )


def _partial_fit(ours: _Name, printed: _Name) -> Fit:
    (given, surname), (printed_given, printed_surname) = ours, printed
    shorter = bool(printed_surname.parts) and printed_surname.parts <= surname.parts
    longer = bool(surname.parts) and surname.parts < printed_surname.parts
    if not (shorter or longer):
        return Fit.NONE
    found = _given_fit(given, printed_given)
    if found >= Fit.FIRST_NAME:
        return Fit.PART_OF_SURNAME
    return Fit.LOOSE if found == Fit.INITIALS and shorter else Fit.NONE


def fit(given: str, surname: str, printed_given: str, printed_surname: str) -> Fit:
    """How well a printed name agrees with an academic's."""
    pairs = product(_spellings(given, surname), _printed_spellings(printed_given, printed_surname))
    return max(_fit(ours, printed) for ours, printed in pairs)


class NameIndex:
    """Finds the academics whose name fits a printed one, without comparing it with all of them."""

    def __init__(self, names: Sequence[tuple[str, str]]) -> None:
        self._places: dict[_Name, list[int]] = defaultdict(list)
        for place, (given, surname) in enumerate(names):
            for name in _spellings(given, surname):
                self._places[name].append(place)
        self._by_letters: dict[str, list[_Name]] = defaultdict(list)
        self._by_surname: dict[str, dict[str, list[_Name]]] = {}
        for name in self._places:
            first, last = name
            self._by_letters[first.whole + last.whole].append(name)
            self._by_letters[last.whole + first.whole].append(name)
            for key, initial in product({last.whole, *last.parts}, {word[0] for word in first.words}):
                self._by_surname.setdefault(key, {}).setdefault(initial, []).append(name)

    def find(self, printed_given: str, printed_surname: str) -> list[tuple[int, Fit]]:
        """The places in `names` that fit, in order, each with its fit."""
        best: dict[int, Fit] = {}
        for printed in _printed_spellings(printed_given, printed_surname):
            for name in self._near(*printed):
                if found := _fit(name, printed):
                    for place in self._places[name]:
                        best[place] = max(found, best.get(place, found))
        return sorted(best.items())

    def _near(self, given: _Words, surname: _Words) -> set[_Name]:
        near = set(self._by_letters.get(given.whole + surname.whole, ()))
        for key, other in ((given.whole, surname), (surname.whole, given), *((part, given) for part in surname.parts)):
            if by_initial := self._by_surname.get(key):
                for word in other.words:
                    near.update(by_initial.get(word[0], ()))
        return near
