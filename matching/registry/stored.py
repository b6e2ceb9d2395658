"""Between the tables of the registry and the plain values that careers are worked out from."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.db import connection, models
from django.db.models import Max, Q, TextField
from django.db.models.functions import Cast

from matching.database import chunks, insert_rows
from matching.models import Academic, CareerQuestion, Position, RegistryId
from matching.models.academics import new_uid
from matching.profiles import profile_ids
from matching.registry.careers import Career, Summary, doubts, summary
from matching.registry.entries import Entry

PLAIN = ("given", "surname", "year", "role", "university", "department", "field", "discipline")
LISTS = ("alternatives", "ids", "listings")


@lru_cache(maxsize=1024)
def _decoded(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def entries_of(academics: Iterable[int]) -> dict[int, list[Entry]]:
    """Each academic's positions, oldest row first."""
    found: dict[int, list[Entry]] = defaultdict(list)
    for chunk in chunks(academics):
        positions = Position.objects.filter(academic__in=chunk).order_by("pk")
        # Most lists are empty or repeat, and decoding each would take most of the time.
        lists = [Cast(column, TextField()) for column in LISTS]
        for row in positions.values_list(*PLAIN, *lists, "settled", "pk", "academic"):
            values: list[Any] = [*row[: len(PLAIN)], *map(_decoded, row[len(PLAIN) : -3]), *row[-3:]]
            entry = Entry(*values)
            found[entry.academic].append(entry)
    return found


def academics_in(groups: Iterable[str]) -> set[int]:
    found: set[int] = set()
    for chunk in chunks(groups):
        found.update(Position.objects.filter(name_group__in=chunk).values_list("academic", flat=True))
    return found


def kept_apart() -> set[frozenset[int]]:
    return set(map(frozenset, CareerQuestion.objects.filter(answered=True).values_list("first", "second")))


def insert_academics(summaries: Sequence[Summary]) -> list[int]:
    uids = [new_uid() for _ in summaries]
    last = Academic.objects.aggregate(last=Max("pk"))["last"] or 0
    insert_rows(Academic, ("uid", *Summary._fields), [(uid, *row) for uid, row in zip(uids, summaries, strict=True)])
    made = dict(Academic.objects.filter(pk__gt=last).values_list("uid", "pk"))
    return [made[uid] for uid in uids]


def insert_positions(entries: Iterable[Entry]) -> None:
    rows = (
        (
            *(e.academic, e.group, e.given, e.surname, e.year, e.role, e.university, e.department, e.field),
            *(e.discipline, _json(e.alternatives), _json(e.ids), _json(e.listings), e.settled),
            *(e.second_university, e.columns),
        )
        for e in entries
    )
    insert_rows(
        Position, ("academic_id", "name_group", *PLAIN, *LISTS, "settled", "second_university", "columns"), rows
    )


def _json(values: tuple[str, ...]) -> str:
    return json.dumps(values) if values else "[]"


def update_positions(entries: Iterable[Entry]) -> None:
    _update(Position, ("ids", "listings"), [(_json(entry.ids), _json(entry.listings), entry.pk) for entry in entries])


def update_academics(summaries: Mapping[int, Summary]) -> None:
    _update(Academic, Summary._fields, [(*row, pk) for pk, row in summaries.items()])


def _update(model: type[models.Model], columns: Sequence[str], rows: list[tuple[Any, ...]]) -> None:
    """Each row ends with its key. `bulk_update` would hold the write lock for a minute where this takes a second."""
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s", rows)


def add_registry_ids(entries: Iterable[Entry]) -> dict[str, set[int]]:
    """Records the profiles that these positions give their academics. Returns the newly claimed ones, by source."""
    claims: dict[str, set[tuple[int, str]]] = defaultdict(set)
    for entry in entries:
        for source, _, author_id in (known.partition(":") for known in entry.ids):
            if source != "orcid":
                claims[source].add((entry.academic, author_id))
    claimed = {}
    for source, pairs in claims.items():
        profiles = profile_ids(source, sorted(author_id for _, author_id in pairs))
        new = {(academic, profiles[author_id]) for academic, author_id in pairs}
        for chunk in chunks(profiles.values()):
            new.difference_update(RegistryId.objects.filter(profile__in=chunk).values_list("academic", "profile"))
        insert_rows(RegistryId, ("academic_id", "profile_id"), sorted(new))
        if new:
            claimed[source] = {profile for _, profile in new}
    return claimed


def replace_questions(academics: Collection[int], questions: Mapping[frozenset[int], str]) -> None:
    """Makes these the open questions among these academics. One that stays keeps its row."""
    wanted = {(min(pair), max(pair), reason) for pair, reason in questions.items()}
    stored: dict[tuple[int, int, str], int] = {}
    for chunk in chunks(academics):
        rows = CareerQuestion.objects.filter(first__in=chunk, answered=False).values_list(
            "pk", "first", "second", "reason"
        )
        stored |= {(first, second, reason): pk for pk, first, second, reason in rows}
    for chunk in chunks(stored[question] for question in stored.keys() - wanted):
        CareerQuestion.objects.filter(pk__in=chunk).delete()
    new = [(*question, False) for question in sorted(wanted - stored.keys())]
    insert_rows(CareerQuestion, ("first_id", "second_id", "reason", "answered"), new)


def summarise(academics: Collection[int]) -> None:
    update_academics({academic: summary(entries) for academic, entries in entries_of(academics).items()})


def review_questions(academics: Collection[int]) -> None:
    """Asks afresh about these academics and their namesakes, and joins nobody."""
    own = entries_of(academics)
    groups: dict[str, list[Career]] = defaultdict(list)
    namesakes = entries_of(academics_in({entry.group for entries in own.values() for entry in entries}))
    for entries in namesakes.values():
        career = Career(entries)
        for group in {entry.group for entry in entries}:
            groups[group].append(career)
    apart = kept_apart()
    questions = {
        frozenset(career.entries[0].academic for career in pair): reason
        for careers in groups.values()
        for pair, reason in doubts(careers, apart).items()
    }
    replace_questions(namesakes.keys(), questions)


def questions_about(academic: Academic) -> models.QuerySet[CareerQuestion]:
    return CareerQuestion.objects.filter(Q(first=academic) | Q(second=academic))
