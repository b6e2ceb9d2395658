"""Which stored academic a row of a gold standard means."""

import json
from collections import defaultdict
from collections.abc import Hashable, Sequence

from xxhash import xxh3_64_hexdigest

from matching.database import chunks
from matching.links import changing_links
from matching.models import RegistryId, Verdict
from matching.registry import stored
from matching.registry.careers import summary
from matching.registry.entries import Entry, mark_namesakes, name_key, plain, registry_spelling
from matching.registry.pairs import PairRow
from matching.registry.universities import university_key


def person_key(row: PairRow) -> Hashable:
    """Equal for the rows of one person. Different ids are different people, whatever else they share."""
    return row.id, name_key(row.given, row.surname), row.field, plain(university_key(row.university))


def _mark(key: Hashable) -> str:
    """Kept on an added academic's position, so that the same rows find them again among their namesakes."""
    return xxh3_64_hexdigest(repr(key).encode())


def _people(rows: Sequence[PairRow]) -> dict[Hashable, Entry]:
    people = {}
    for row in rows:
        if (key := person_key(row)) not in people:
            given = {"name": row.given, "surname": row.surname, "RF": row.field, "university": row.university}
            people[key] = Entry(
                *registry_spelling(row.given, row.surname),
                university=university_key(row.university),
                field=row.field,
                discipline=row.discipline,
                columns=json.dumps(list(given.items())),
            )
    return people


def find_academics(rows: Sequence[PairRow]) -> list[int | None]:
    """For each row, the academic who has held a position of its name, field and university.

    None where there is nobody, or where the row could be either of two people who differ. Labels play no part.
    """
    people = _people(rows)
    careers = stored.entries_of(sorted(stored.academics_in({person.group for person in people.values()})))
    by_name: dict[str, list[int]] = defaultdict(list)
    for academic in sorted(careers):
        for name in {entry.name for entry in careers[academic]}:
            by_name[name].append(academic)
    profiles = defaultdict(set)
    for row in rows:
        profiles[person_key(row)].add(row.profile)
    known = _known_profiles(list(careers))

    def fit(key: Hashable, academic: int) -> tuple[bool, bool, int, bool]:
        person = people[key]
        held = [entry for entry in careers[academic] if _holds(entry, person)]
        same_discipline = any(entry.discipline == person.discipline for entry in held)
        added_for_it = any(_mark(key) in entry.listings for entry in held)
        return bool(held), added_for_it, len(known[academic] & profiles[key]), same_discipline

    fits = {key: {a: fit(key, a) for a in by_name[person.name]} for key, person in people.items()}
    found: dict[Hashable, int] = {}
    taken: set[int] = set()
    # The surest rows choose first, so that a namesake does not take their academic.
    for key in sorted(people, key=lambda key: max(fits[key].values(), default=()), reverse=True):
        free = {a: score for a, score in fits[key].items() if score[0] and a not in taken}
        best = [academic for academic, score in free.items() if score == max(free.values())]
        if len({frozenset(entry.post for entry in careers[academic]) for academic in best}) == 1:
            found[key] = min(best, key=lambda academic: bool(known[academic]))  # identical, but for other ids
            taken.add(found[key])
    return [found.get(person_key(row)) for row in rows]


def _holds(position: Entry, person: Entry) -> bool:
    """What the row leaves out is no obstacle."""
    here = not person.university or plain(person.university) == plain(position.university)
    fields = ("", position.field, *position.alternatives)
    return here and (person.field in fields or "" != person.discipline == position.discipline)


def _known_profiles(academics: list[int]) -> dict[int, set[str]]:
    known = defaultdict(set)
    for chunk in chunks(academics):
        for table in (RegistryId.objects, Verdict.objects):
            for academic, author_id in table.filter(academic__in=chunk).values_list("academic", "profile__author_id"):
                known[academic].add(author_id)
    return known


def add_academics(rows: Sequence[PairRow]) -> list[int]:
    """Like `find_academics`, but those who are missing are added, each with one undated position."""
    with changing_links():
        found = dict(zip(map(person_key, rows), find_academics(rows), strict=True))
        people = _people(rows)
        mark_namesakes(people.values())
        missing = [person for key, person in people.items() if found[key] is None]
        for key, person in people.items():
            person.listings += () if found[key] else (_mark(key),)
        for person, academic in zip(missing, stored.insert_academics([summary([p]) for p in missing]), strict=True):
            person.academic = academic
        stored.insert_positions(missing)
        _mark_stored({academic: people[key] for key, academic in found.items() if academic and people[key].listings})
        stored.review_questions([person.academic for person in missing])
    return [found[key] or people[key].academic for key in map(person_key, rows)]


def _mark_stored(people: dict[int, Entry]) -> None:
    """The file's namesakes are several people, so no later import may join an added one to a stored one."""
    oldest = [entries[0] for entries in stored.entries_of(people).values()]
    for entry in oldest:
        entry.listings = tuple(sorted({*entry.listings, *people[entry.academic].listings}))
    stored.update_positions(oldest)
