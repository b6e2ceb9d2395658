"""Areas, groups, fields and disciplines, and which field a row's codes mean.

A field is always one of 2015 (09/E3). The codes of 2024 are traced back to it, so that careers span the reform.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from matching.registry.data import rows_of

_OLD = {row["code"]: row for row in rows_of("codes_2015")}
_NEW = {row["code"]: row for row in rows_of("codes_2024")}

AREAS = tuple(code for code in _OLD if code.isdigit())
FIELDS = tuple(code for code in _OLD if re.fullmatch(r"\d\d/[A-Z]\d", code))


def _fields_by_code() -> dict[str, tuple[str, ...]]:
    """The fields that each code can mean, the main one first."""
    meant: dict[str, tuple[str, ...]] = {field: (field,) for field in FIELDS}
    meant |= {code: tuple(row["fields"].split()) for code, row in (_OLD | _NEW).items() if row["fields"]}
    # Where a group's disciplines differ, its main field is that of the first which lies under only one.
    for code, row in sorted(_NEW.items(), key=lambda item: len(meant[item[0]])):
        meant[row["group"]] = tuple(dict.fromkeys(meant.get(row["group"], ()) + meant[code]))
    return meant


_FIELDS_OF = _fields_by_code()
_CODE = re.compile(r"(?<![A-Z0-9])(?:\d\d?\W{0,3})?(?:[A-Z]+\W{0,3}){1,3}\d\d?(?:\W{0,3}[A-Z])?(?![A-Z0-9])")


def _loosely(code: str) -> tuple[str, ...]:
    """What stays of a code when it is typed as "ing inf 1" or "9-E3"."""
    return tuple(part.lstrip("0") for part in re.findall(r"[A-Z]+|\d+", re.sub(r"(?<=[A-Z])\W+(?=[A-Z])", "", code)))


_SPELLINGS = {_loosely(code): code for code in _FIELDS_OF}
_SPELLINGS |= {_loosely(row["group"][3:]): row["group"] for row in _NEW.values()}


@lru_cache(maxsize=4096)
def tidy_code(text: str) -> str:
    """A code as the decrees write it, also from a cell that goes on with its name; an unknown one as given."""
    if found := _CODE.search(text[:200].upper()):
        parts = _loosely(found[0])
        # The last letter may be the first word of the name: "MAT/05 A ...".
        return _SPELLINGS.get(parts) or _SPELLINGS.get(parts[:-1]) or text.strip()
    return text.strip()


def area_of(field: str) -> str:
    """09 for 09/E3; empty for what is not shaped like a field."""
    return field[:2] if re.match(r"\d\d(/|$)", field) else ""


def group_of(field: str) -> str:
    """09/E for 09/E3; empty for what is not shaped like a field."""
    return field[:4] if re.fullmatch(r"\d\d/[A-Z]\d?", field) else ""


def disciplines_of(field: str) -> tuple[str, ...]:
    """The disciplines of 2015 under a field."""
    return tuple(code for code, row in _OLD.items() if field in row["fields"].split())


def name_of(code: str, language: str = "en") -> str:
    """A code's name in "en" or "it"; the code itself when unknown. A code of 2024 is named after what it succeeds."""
    if code in _OLD:
        return _OLD[code]["italian" if language == "it" else "english"]
    predecessors = _NEW[code]["succeeds"].split() if code in _NEW else _FIELDS_OF.get(code, ())
    return "; ".join(name_of(old, language) for old in predecessors) or code


class Resolved(NamedTuple):
    """What a row's codes say. Empty text is unknown."""

    field: str
    discipline: str  # of 2015 where the codes settle that, else as given
    alternatives: tuple[str, ...] = ()  # other fields that the codes allow: `field` is then only the main one
    unknown: tuple[str, ...] = ()  # codes in neither decree


@lru_cache(maxsize=4096)
def resolve(field: str = "", discipline: str = "", group_2024: str = "", discipline_2024: str = "") -> Resolved:
    """The field meant by whichever codes a row gives. A code counts as what it is, whatever its column is called."""
    given = [tidy_code(text) for text in (field, discipline, discipline_2024, group_2024)]
    known = sorted((code for code in given if code in _FIELDS_OF), key=lambda code: code not in FIELDS)
    unknown = tuple(code for code in given if code and code not in _FIELDS_OF)
    # A field that has since been abolished is still the row's own, unless its other codes name today's.
    fields = _narrow(_FIELDS_OF[code] for code in known) or (given[0],)
    return Resolved(fields[0], _discipline(known) or given[1] or given[2], fields[1:], unknown)


def _narrow(opinions: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """What all allow; an opinion that contradicts the earlier ones is passed over."""
    allowed: tuple[str, ...] = ()
    for opinion in opinions:
        allowed = tuple(field for field in opinion if field in allowed) or allowed or opinion
    return allowed


def _discipline(codes: list[str]) -> str:
    old = [code for code in codes if code in _OLD and code not in FIELDS]
    new = [_NEW[code]["succeeds"] if " " not in _NEW[code]["succeeds"] else code for code in codes if code in _NEW]
    return next(iter(old + new), "")
