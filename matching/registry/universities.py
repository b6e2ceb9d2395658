"""Italy's universities, under the names that registries, gold standards and papers give them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.distance import OSA

from matching.registry.data import rows_of
from matching.registry.names import fold


class University(NamedTuple):
    key: str
    name: str
    name_en: str
    cities: tuple[str, ...]  # the seat first, then other campuses, then English forms
    other_names: tuple[str, ...]


UNIVERSITIES = tuple(
    University(
        row["key"],
        row["name"],
        row["name_en"],
        tuple(row["cities"].split("|")),
        tuple(filter(None, row["other_names"].split("|"))),
    )
    for row in rows_of("universities")
)
_BY_KEY = {university.key: university for university in UNIVERSITIES}

_Words = tuple[str, ...]
_UNIVERSITY = "universita"
_FILLERS = frozenset(
    {"and", "at", "d", "da", "de", "degli", "dei", "del", "dell", "della", "delle", "di", "e", "for", "hospital", "l"}
    | {"la", "of", "per", "studi", "studies", "the"}
)
_SYNONYMS = (
    dict.fromkeys(("univ", "university", "universitaria", "universitario", "universite", "universitat"), _UNIVERSITY)
    | {"polytechnic": "politecnico", "rome": "roma", "milan": "milano", "naples": "napoli", "turin": "torino"}
    | {"florence": "firenze", "venice": "venezia", "genoa": "genova", "padua": "padova", "bozen": "bolzano"}
)
_OPTIONAL = frozenset({_UNIVERSITY, "telematica", "libera", "statale", "ateneo", "italia", "italy"})


def _words(text: str) -> _Words:
    """The words that tell names apart. A comma stays only beside "university": "X University, Milan" is not Milan's."""
    found = re.findall(r"[a-z0-9]+|[,;]", anyascii(text).lower())
    words = [_SYNONYMS.get(word, word) for word in found if word not in _FILLERS]
    return tuple(
        "," if word in ",;" else word
        for place, word in enumerate(words)
        if word not in ",;" or _UNIVERSITY in words[max(place - 1, 0) : place + 2]
    )


def _names(university: University) -> list[_Words]:
    return [_words(name) for name in (university.name, university.name_en, *university.other_names)]


def _phrases_of(university: University) -> Iterator[_Words]:
    """Each name as papers vary it. The longer forms keep "Tor Vergata University of Rome" from naming two."""
    cities = {_words(city) for city in university.cities}
    for name in _names(university):
        yield name
        if name[0] == _UNIVERSITY:
            yield (*name[1:], _UNIVERSITY)
        core = tuple(word for word in name if word != _UNIVERSITY)
        for city in cities - {core}:
            yield (*name, *city)
            yield (*core, _UNIVERSITY, *city)
            yield (_UNIVERSITY, *city, *core)
            if core == name:
                yield (*core, ",", _UNIVERSITY, *city)


@cache
def _phrases() -> dict[str, list[tuple[_Words, str]]]:
    """First two words → the phrases that start with them and their keys, longest first."""
    keys = {phrase: university.key for university in UNIVERSITIES for phrase in _phrases_of(university)}
    keys |= {name: university.key for university in UNIVERSITIES for name in _names(university)}
    starting: dict[str, list[tuple[_Words, str]]] = defaultdict(list)
    for phrase in sorted(keys, key=len, reverse=True):
        starting[" ".join(phrase[:2])].append((phrase, keys[phrase]))
    return dict(starting)


@lru_cache(maxsize=1 << 16)
def universities_in(affiliation_name: str) -> frozenset[str]:
    """The keys of the universities that a paper's affiliation names."""
    words, phrases, found, place = _words(affiliation_name), _phrases(), set(), 0
    while place < len(words):
        step = 1
        for phrase, key in (*phrases.get(" ".join(words[place : place + 2]), ()), *phrases.get(words[place], ())):
            if words[place : place + len(phrase)] == phrase:
                found.add(key)
                step = len(phrase)
                break
        place += step
    return frozenset(found)


@cache
def _cities() -> dict[str, frozenset[str]]:
    keys = defaultdict(set)
    for university in UNIVERSITIES:
        for city in university.cities:
            keys[fold(city)].add(university.key)
    return {city: frozenset(found) for city, found in keys.items()}


@lru_cache(maxsize=1 << 14)
def universities_at(city: str) -> frozenset[str]:
    """The keys of the universities with a campus in a city, named in Italian or English, alone or as "Povo (TN)"."""
    parts = (city, *re.split(r"[,(/-]", city))
    return next((_cities()[key] for key in map(fold, parts) if key in _cities()), frozenset())


@cache
def _vocabularies() -> list[tuple[str, list[frozenset[str]], frozenset[str]]]:
    """For each key, the words of each of its names, and all the words that may stand in one."""
    return [
        (
            university.key,
            [frozenset(name) - {_UNIVERSITY} for name in _names(university)],
            _OPTIONAL.union(*_names(university), *map(_words, university.cities)),
        )
        for university in UNIVERSITIES
    ]


@lru_cache(maxsize=4096)
def university_key(text: str) -> str:
    """The table's key for any spelling of a university; otherwise the text itself, tidied.

    The text must hold one whole name and no foreign word, so a new university in a known city stays unknown.
    """
    tidied = " ".join(text.split())
    if tidied in _BY_KEY:
        return tidied
    words = {word for word in _words(tidied) if word != ","}
    initials = {word for word in words if len(word) == 1}
    fitting = [
        (len(name), key)
        for key, names, vocabulary in _vocabularies()
        if words - initials <= vocabulary
        for name in names
        if name <= words
    ]
    best = {key for length, key in fitting if length == max(fitting)[0]}
    return best.pop() if len(best) == 1 else tidied


def misspelt_university(text: str) -> str | None:
    """The university that an unknown name would be, but for one slip of the keyboard."""
    if is_known(university_key(text)):
        return None
    words = _words(text)
    vocabulary = sorted(set[str]().union(*(allowed for _, _, allowed in _vocabularies())))
    mended = (
        university_key(" ".join((*words[:place], other, *words[place + 1 :])))
        for place, word in enumerate(words)
        for other in vocabulary
        if len(word) > 3 and OSA.distance(word, other) == 1
    )
    return next(map(university_name, filter(is_known, mended)), None)


def is_known(key: str) -> bool:
    return key in _BY_KEY


def university_name(key: str) -> str:
    """The Italian name for a key; an unknown university's key is its name."""
    return _BY_KEY[key].name if key in _BY_KEY else key
