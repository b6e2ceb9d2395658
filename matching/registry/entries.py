"""Rows of registry files, read into the positions that they describe."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import msgspec
from anyascii import anyascii
from xxhash import xxh3_64_hexdigest

from matching.errors import Refused
from matching.registry.fields import Resolved, resolve
from matching.registry.ids import author_ids
from matching.registry.name_cells import has_name, name_in
from matching.registry.tables import BadRow, Columns, Table, read_tables
from matching.registry.universities import university_key

YEARS = range(1900, 2101)
CODE_COLUMNS = ("field", "discipline", "group_2024", "discipline_2024")
MAX_CELL_LENGTH = 500
LABELS = dict.fromkeys(("1", "true", "vero", "yes", "y", "si", "sì", "si'"), True)
LABELS |= dict.fromkeys(("0", "false", "falso", "no", "n"), False)


@lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """Letters and digits, without case or accents."""
    return re.sub(r"[^a-z0-9]", "", anyascii(text).lower())


@lru_cache(maxsize=1 << 17)
def _name_keys(given: str, surname: str) -> tuple[str, str]:
    """The whole name, and the group of all the spellings that one person's rows may have: Anna and Anna Maria."""
    return f"{plain(surname)} {plain(given)}"[:255], f"{plain(surname)} {plain(given)[:3]}"[:255]


def name_key(given: str, surname: str) -> str:
    return _name_keys(given, surname)[0]


@dataclasses.dataclass(eq=False, slots=True)
class Entry:
    """A position, stored or still to be; the attributes up to `columns` are those of the model."""

    given: str
    surname: str
    year: int | None = None
    role: str = ""
    university: str = ""
    department: str = ""
    field: str = ""
    discipline: str = ""
    alternatives: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    listings: tuple[str, ...] = ()
    settled: bool = False
    pk: int = 0
    academic: int = 0
    second_university: str = ""
    columns: str = "[]"  # JSON
    unknown_codes: tuple[str, ...] = ()
    name: str = dataclasses.field(init=False)
    group: str = dataclasses.field(init=False)
    post: tuple[str, ...] = dataclasses.field(init=False)  # everything but the year that makes two rows the same row

    def __post_init__(self) -> None:
        self.name, self.group = _name_keys(self.given, self.surname)
        place = plain(self.university), plain(self.department)
        self.post = (self.name, plain(self.role), *place, self.field, self.discipline)


def read_registry_tables(path: Path, name: str) -> list[Table]:
    needs = "a name (“Cognome e Nome”, or “Cognome” and “Nome”) and a field or role"
    tables = read_tables(path, name, _suffices, needs)
    if any(map(_marks_ids_as_wrong, tables)):
        raise Refused(
            f"{name}: this is a file of labelled pairs, and its wrong ids would become links; "
            "import it as a gold standard, or remove the column of labels"
        )
    return tables


def _marks_ids_as_wrong(table: Table) -> bool:
    if "label" not in table.columns:
        return False
    found = {whole(table.value(cells, "label")).lower() for _, cells in table.rows if table.values(cells, "ids")}
    # “Classe” also heads a salary step, which runs past 1.
    return False in map(LABELS.get, found) and not any(map(str.isdigit, found - LABELS.keys()))


def whole(number: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", number)


def _suffices(columns: Columns) -> bool:
    return has_name(columns) and any(column in columns for column in (*CODE_COLUMNS, "role", "university", "ids"))


def codes_in(table: Table, cells: list[str]) -> Resolved:
    return resolve(*[table.value(cells, column) for column in CODE_COLUMNS])


def registry_spelling(given: str, surname: str) -> tuple[str, str]:
    """The surname in capitals and the given names not, whatever the file's letter case."""
    given, surname = given.replace("’", "'"), surname.replace("’", "'")
    return given.title() if given in (given.upper(), given.lower()) else given, surname.upper()


def read_entry(table: Table, number: int, cells: list[str], year: int | None, university: str) -> Entry:
    """`year` and `university` stand in where the row has none. A bad id is reported, and its owner kept."""
    given, surname = registry_spelling(*name_in(table, cells))
    codes = codes_in(table, cells)
    role, university = table.value(cells, "role"), table.value(cells, "university") or university
    department = table.value(cells, "department") or table.value(cells, "faculty")
    if max(map(len, (role, university, department, codes.field, codes.discipline))) > MAX_CELL_LENGTH:
        raise BadRow(f"a role, university, department or code is longer than {MAX_CELL_LENGTH} characters")
    if not university and "university" in table.columns:
        raise BadRow("the row has no university")
    lent_to = table.value(cells, "second_university")[:MAX_CELL_LENGTH]
    return Entry(
        given,
        surname,
        _year(table.value(cells, "year")) or year,
        role,
        university_key(university),
        department,
        codes.field,
        codes.discipline,
        codes.alternatives,
        _ids(table, number, cells),
        second_university=lent_to and university_key(re.sub(r"\d+([.,]\d+)? ?%", "", lent_to)),
        columns=msgspec.json.encode([pair for pair in zip(table.header, cells, strict=True) if any(pair)]).decode(),
        unknown_codes=codes.unknown,
    )


@lru_cache(maxsize=256)
def _year(cell: str) -> int | None:
    if not cell:
        return None
    found = re.search(r"(?<!\d)\d{4}(?!\d)", re.sub(r"^(\d)[., ](\d{3})$", r"\1\2", cell))
    if not found or int(found[0]) not in YEARS:
        raise BadRow(f"“{cell[:20]}” is not a year")
    return int(found[0])


def _ids(table: Table, number: int, cells: list[str]) -> tuple[str, ...]:
    ids: set[str] = set()
    problems: list[str] = []
    for found in map(author_ids, table.values(cells, "ids")):
        ids.update(f"{source}:{author_id}" for source, author_id in found.profiles)
        ids.update(f"orcid:{orcid}" for orcid in found.orcids)
        problems += found.problems
    if problems:
        table.reject(number, f"{problems[0]} (the person is kept, without it)")
    return tuple(sorted(ids))


def mark_namesakes(entries: Iterable[Entry]) -> None:
    """Gives one list's rows of a year and name group a common mark, which says for good that they are several people.

    The mark depends only on those rows, so the same list saved another way adds nothing.
    """
    together = defaultdict(list)
    for entry in entries:
        together[entry.year, entry.group].append(entry)
    for (year, _), namesakes in together.items():
        if len(namesakes) > 1:
            mark = xxh3_64_hexdigest(repr((year, sorted(entry.post for entry in namesakes))).encode())
            for entry in namesakes:
                entry.listings = (mark,)
