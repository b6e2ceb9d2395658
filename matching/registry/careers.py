"""Which positions under one name are one person's.

Careers are worked out from all of a name's positions at once, so the order of imports does not matter. Rules run
from the surest to the least sure, and a rule joins positions only where nobody else has an equal claim on them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from matching.registry.entries import Entry, plain
from matching.registry.fields import area_of, group_of
from matching.registry.names import Fit, fit

# More rivals than this cannot be told apart, and comparing each with each would take quadratic time.
MAX_RIVALS = 30
RANKS = (
    (1, r"ricercat|rtd|rtt|researcher|assistant"),
    (2, r"associat|secondafascia|(?<!i)iifascia"),
    (3, r"ordinari(?!o(at|td))|primafascia|ifascia|fullprof"),
)

Apart = Collection[frozenset[int]]  # pairs of academics who, a curator says, are two people


class Career:
    """Positions that are taken to be one person's."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.listings = {mark for entry in entries for mark in entry.listings}
        self.settled = {entry.academic for entry in entries if entry.settled}
        self.ids: dict[str, set[str]] = defaultdict(set)
        self.places: dict[int, set[str]] = defaultdict(set)
        for entry in entries:
            for kind, _, value in (known.partition(":") for known in entry.ids):
                self.ids[kind].add(value)
            if entry.year:
                self.places[entry.year].add(plain(entry.university))

    def other_ids(self, other: "Career", kind: str) -> bool:
        return kind in self.ids and kind in other.ids and self.ids[kind].isdisjoint(other.ids[kind])

    def shares_id(self, other: "Career") -> bool:
        return any(kind in other.ids and not self.other_ids(other, kind) for kind in self.ids)

    def kept_apart(self, other: "Career", apart: Apart) -> bool:
        return any(frozenset(pair) in apart for pair in product(self.settled, other.settled))

    def excludes(self, other: "Career", apart: Apart) -> bool:
        """Whether the two are known to be different people."""
        if self.listings & other.listings or self.other_ids(other, "orcid") or self.kept_apart(other, apart):
            return True
        both_years = self.places.keys() & other.places.keys()
        return any(self.places[year].isdisjoint(other.places[year]) for year in both_years) and not self.shares_id(
            other
        )


@lru_cache(maxsize=1024)
def _rank(role: str) -> int:
    return next((rank for rank, pattern in RANKS if re.search(pattern, plain(role))), 0)


def _ranks_agree(one: Career, other: Career) -> bool:
    """Nobody is demoted. Among namesakes, a leap over a rank is more likely two people's promotions."""
    steps = [{(entry.year, _rank(entry.role)) for entry in career.entries if entry.year} for career in (one, other)]
    rises = {b - a if year < then else a - b for (year, a), (then, b) in product(*steps) if a and b and year != then}
    leaps = rises == {2} and one.listings and other.listings
    return min(rises, default=0) >= 0 and not leaps


def _same_name(one: Career, other: Career) -> bool:
    """Up to second given names, which one list has and another leaves out."""
    names = [{(entry.given, entry.surname) for entry in career.entries} for career in (one, other)]
    return any(fit(*ours, *theirs) >= Fit.FIRST_NAME for ours, theirs in product(*names))


def _in_other_years(one: Career, other: Career) -> bool:
    return bool(one.places and other.places) and one.places.keys().isdisjoint(other.places)


def _one_follows(one: Career, other: Career) -> bool:
    if not _in_other_years(one, other) or any(one.other_ids(other, kind) for kind in one.ids):
        return False
    return (max(one.places) < min(other.places) or max(other.places) < min(one.places)) and _ranks_agree(one, other)


def _one_lacks_a_field(one: Career, other: Career) -> bool:
    lacking = any(not any(entry.field for entry in career.entries) for career in (one, other))
    return lacking and _ranks_agree(one, other)


def _fields(entry: Entry) -> tuple[str, ...]:
    return (entry.field, *entry.alternatives) if entry.field else ()


def _at(entry: Entry, *details: str) -> list[Hashable]:
    """A key for the name, the university and the details, unless one of those is unknown."""
    return [(entry.name, plain(entry.university), *details)] if all(details) else []


class Rule(NamedTuple):
    """Careers are compared where their positions share a key."""

    keys: Callable[[Entry], Iterable[Hashable]]
    holds: Callable[[Career, Career], bool] = lambda one, other: True


BY_ID = Rule(lambda entry: entry.ids, _same_name)
# Promotions and the recoding of 2024.
BY_PLACE = (
    Rule(lambda entry: _at(entry, plain(entry.department), entry.field), _ranks_agree),
    Rule(lambda entry: _at(entry, entry.discipline), _ranks_agree),
    Rule(lambda entry: [key for field in _fields(entry) for key in _at(entry, field)], _ranks_agree),
)
BY_CHANGE = (
    # To a neighbouring field.
    Rule(lambda entry: _at(entry, plain(entry.department), area_of(entry.field)), _one_follows),
    Rule(lambda entry: _at(entry, group_of(entry.field)), _one_follows),
    # To another university.
    Rule(lambda entry: [(entry.name, field) for field in _fields(entry)], _one_follows),
    # A list without codes.
    Rule(_at, _one_lacks_a_field),
)
# What makes two careers worth a curator's look; the keys are CareerQuestion's reasons.
DOUBTS = {
    "same_field": Rule(lambda entry: [(entry.name, field) for field in _fields(entry)]),
    "same_university": Rule(
        _at, lambda one, other: _in_other_years(one, other) or _one_lacks_a_field(one, other) or _same_area(one, other)
    ),
    "same_group": Rule(lambda entry: [(entry.name, group_of(entry.field))] if entry.field else [], _one_follows),
    "similar_name": Rule(lambda entry: [(plain(entry.university), field) for field in _fields(entry)], _same_name),
}


def _same_area(one: Career, other: Career) -> bool:
    return not {area_of(entry.field) for entry in one.entries}.isdisjoint(area_of(e.field) for e in other.entries)


def join_careers(entries: Sequence[Entry], apart: Apart = ()) -> list[Career]:
    """`entries` are a name group's, oldest row first. What curators have settled stays as it is."""
    # Nothing tells identical rows apart, so the second of them in one year continues the second in another.
    seen: Counter[Hashable] = Counter()
    twins: dict[Entry, Hashable] = {}
    alike: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        post = entry.post
        twins[entry] = post, seen[post, entry.year]
        seen[post, entry.year] += 1
        alike[entry.academic if entry.settled else (twins[entry], entry.ids)].append(entry)
    careers = [Career(members) for members in alike.values()]
    for rule in (BY_ID, Rule(lambda entry: [twins[entry]]), *BY_PLACE, *BY_CHANGE):
        if len(careers) > 1:
            careers = _apply(rule, careers, apart)
    return careers


def _pairs(rule: Rule, careers: list[Career]) -> Iterator[tuple[Career, Career]]:
    sharing: dict[Hashable, dict[Career, None]] = defaultdict(dict)
    for career in careers:
        for entry in career.entries:
            for key in rule.keys(entry):
                sharing[key][career] = None
    for rivals in sharing.values():
        if len(rivals) <= MAX_RIVALS:
            yield from (pair for pair in combinations(rivals, 2) if rule.holds(*pair))


def _apply(rule: Rule, careers: list[Career], apart: Apart) -> list[Career]:
    linked = {career: [career] for career in careers}
    for one, other in _pairs(rule, careers):
        if linked[one] is not linked[other] and not one.excludes(other, apart):
            linked[one].extend(linked[other])
            linked.update(dict.fromkeys(linked[other], linked[one]))
    joined = []
    for members in {id(members): members for members in linked.values()}.values():
        if len(members) == 1 or any(one.excludes(other, apart) for one, other in combinations(members, 2)):
            joined += members
        else:
            joined.append(Career([entry for career in members for entry in career.entries]))
    return joined


def doubts(careers: list[Career], apart: Apart = ()) -> dict[frozenset[Career], str]:
    """Pairs of careers that may be one person's, and why."""
    if len(careers) < 2:
        return {}
    found = {frozenset(pair): "same_id" for pair in _pairs(BY_ID, careers) if not pair[0].kept_apart(pair[1], apart)}
    for reason, rule in DOUBTS.items():
        for one, other in _pairs(rule, careers):
            if not one.excludes(other, apart):
                found.setdefault(frozenset((one, other)), reason)
    return found


class Summary(NamedTuple):
    """The columns of an academic that follow from their positions."""

    given: str
    surname: str
    name_key: str
    orcid: str
    role: str
    university: str
    department: str
    area: str
    field: str
    discipline: str


def latest_first(entries: Iterable[Entry]) -> list[Entry]:
    """Undated positions come last. Within a year, the higher role and then the later import lead."""
    return sorted(entries, key=lambda e: (e.year or 0, _rank(e.role), not e.pk, e.pk), reverse=True)


def summary(entries: Iterable[Entry]) -> Summary:
    """The latest position, with its gaps filled from earlier ones."""
    career = latest_first(entries)
    latest = career[0]
    named = max(career, key=lambda entry: len(entry.name))
    coded = next((entry for entry in career if entry.field), latest)
    sure = (entry.field for entry in career if not entry.alternatives and entry.field in _fields(coded))
    field = next(sure, coded.field)
    here = [entry for entry in career if entry.university == latest.university]
    orcids = (known.removeprefix("orcid:") for entry in career for known in entry.ids if known.startswith("orcid:"))
    return Summary(
        named.given,
        named.surname,
        named.name,
        next(orcids, ""),
        next((entry.role for entry in career if entry.role), ""),
        latest.university,
        next((entry.department for entry in here if entry.department), ""),
        area_of(field),
        field,
        coded.discipline or next((e.discipline for e in career if e.discipline and e.field == field), ""),
    )
