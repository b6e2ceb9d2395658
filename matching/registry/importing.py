"""Importing registry files, and looking at them first."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import F

from matching.database import without_collecting_cycles
from matching.errors import Refused, Rejected
from matching.jobs import Work
from matching.links import changing_links
from matching.models import Academic, CareerQuestion, Link
from matching.registry.entries import YEARS, Entry, mark_namesakes, read_entry, read_registry_tables
from matching.registry.plan import carry_out, make_plan, registry_version
from matching.registry.tables import BadRow, Table
from matching.registry.universities import is_known, university_name

LANE = "registry"
SAMPLE_ROWS = 5

Files = Sequence[Sequence[str]]  # where each lies, and what messages call it
Supplied = Mapping[str, Sequence[Any]]  # a table's name → a year and a university for that table alone
Progress = Callable[[str, int, int | None], None]


@dataclass
class Reading:
    """What some files hold."""

    lists: list[list[Entry]] = field(default_factory=list)
    rows: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    without_university: list[str] = field(default_factory=list)
    without_year: list[str] = field(default_factory=list)
    unused_columns: set[str] = field(default_factory=set)

    def add(self, table: Table, year: int | None, university: str, progress: Progress) -> None:
        self.rows += len(table.rows) + len(table.rejected)
        entries = []
        for done, (number, cells) in enumerate(table.rows):
            if not done % 1000:
                progress(f"Reading {table.name}", done, len(table.rows))
            try:
                entries.append(read_entry(table, number, cells, year, university))
            except BadRow as error:
                table.reject(number, error)
        mark_namesakes(entries)
        self.lists.append(entries)
        self.rejected += sorted(table.rejected, key=lambda row: row["row"])
        self.unused_columns.update(table.unused)
        if not university and not any(table.value(cells, "university") for _, cells in table.rows) and table.rows:
            self.without_university.append(table.name)
        if any(entry.year is None for entry in entries):
            self.without_year.append(table.name)

    def findings(self) -> dict[str, Any]:
        entries = [entry for rows in self.lists for entry in rows]
        universities = Counter(entry.university for entry in entries if entry.university)
        uncertain = Counter((e.discipline, e.field, e.alternatives) for e in entries if e.alternatives)
        return {
            "rows": self.rows,
            "rejected": self.rejected,
            "unknown_universities": {name: rows for name, rows in universities.most_common() if not is_known(name)},
            "unknown_codes": dict(Counter(code for entry in entries for code in entry.unknown_codes).most_common()),
            "uncertain_fields": [
                {"discipline": discipline, "field": taken, "alternatives": list(others), "rows": rows}
                for (discipline, taken, others), rows in uncertain.most_common()
            ],
            "rows_without_field": sum(not entry.field for entry in entries),
            "unused_columns": sorted(self.unused_columns),
        }


def _read(files: Files, year: int | None, university: str, supplied: Supplied | None, progress: Progress) -> Reading:
    if year is not None and year not in YEARS:
        raise Refused(f"The year must lie between {YEARS[0]} and {YEARS[-1]}.")
    reading = Reading()
    for path, name in files:
        progress(f"Reading {name}", 0, None)
        for table in read_registry_tables(Path(path), name):
            own_year, own_university = (supplied or {}).get(table.name, (year, university))
            reading.add(table, own_year, own_university.strip(), progress)
    return reading


def preview(
    files: Files,
    year: int | None = None,
    university: str = "",
    supplied: Supplied | None = None,
    progress: Progress = lambda *_: None,
) -> dict[str, Any]:
    """What `import_registry` would read, and what it still needs. Stores nothing."""
    reading = _read(files, year, university, supplied, progress)
    entries = [entry for rows in reading.lists for entry in rows]
    return reading.findings() | {
        "needs_university": reading.without_university,
        "undated": reading.without_year,
        "years": sorted({entry.year for entry in entries if entry.year}),
        "rows_with_ids": sum(bool(entry.ids) for entry in entries),
        "sample": [
            {name: getattr(entry, name) for name in ("given", "surname", "year", "role", "field", "discipline")}
            | {"university": university_name(entry.university), "ids": list(entry.ids)}
            for rows in reading.lists[: 2 * SAMPLE_ROWS]
            for entry in rows[: max(SAMPLE_ROWS // len(reading.lists), 1)]
        ],
    }


@without_collecting_cycles()
def import_registry(
    work: Work, files: Files, year: int | None = None, university: str = "", supplied: Supplied | None = None
) -> dict[str, Any]:
    """A job for the lane `LANE`. `year` and `university` apply to rows that give none. Stores all or nothing."""
    reading = _read(files, year, university, supplied, work.progress)
    if reading.without_university:
        raise Refused(f"{reading.without_university[0]} does not say which university it lists: give --university.")
    added = _store(work, reading.lists)
    return reading.findings() | {
        "academics": Academic.objects.present().count(),
        "seeds": Link.objects.filter(profile__registry_ids__academic=F("academic")).count(),
        "new_positions": added,
        "questions": CareerQuestion.objects.filter(answered=False).count(),
    }


def _store(work: Work, lists: list[list[Entry]]) -> int:
    version = registry_version()
    plan = make_plan(lists, partial(work.progress, "Joining careers"))
    work.progress("Storing")
    with changing_links():
        work.check()
        if registry_version() != version:  # A curator merged or split someone meanwhile.
            plan = make_plan(lists, lambda done, total: None)
        carry_out(plan)
    return len(plan.new)
