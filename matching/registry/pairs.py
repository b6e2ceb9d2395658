"""Files in the gold standard's layout: an academic and a profile on each row, and perhaps a label."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matching.errors import Refused, Rejected
from matching.registry.entries import CODE_COLUMNS, LABELS, codes_in, whole
from matching.registry.ids import author_ids
from matching.registry.name_cells import has_name, name_in
from matching.registry.tables import BadRow, Columns, Table, read_tables

OPAQUE_ID = re.compile(r"[A-Za-z][\w.:-]{0,63}")  # the paper format allows ids of any shape
SHORT_ID = re.compile(r"a\d{1,6}")  # too short to be OpenAlex's in the wrong letter case
REAL_ID = re.compile(r"\d{7}")


class PairRow(NamedTuple):
    number: int  # the row in the file; a cell with several ids gives one PairRow for each
    cells: list[str]  # as given, under the header
    id: str  # the file's own number for the academic; empty where it has none
    given: str
    surname: str
    field: str  # traced from the discipline where the row gives none
    discipline: str
    university: str  # as given: `university_key` gives its key
    profile: str
    label: bool | None


class PairFile(NamedTuple):
    header: list[str]
    rows: list[PairRow]
    rejected: list[Rejected]


def read_pairs(path: Path, name: str = "", *, labelled: bool = False) -> PairFile:
    """`name` is what messages call the file, by default its own. Only with `labelled` can a label spoil a row."""
    name = name or Path(path).name
    tables = read_tables(Path(path), name, _suffices, "a name, a field (RF or AD) and a profile id (AUID)")
    if any(table.header != tables[0].header for table in tables):
        raise Refused(f"{name}: several sheets hold pairs under different headers; keep one")
    rows: list[PairRow] = []
    for table in tables:
        real = any(REAL_ID.search(cells[place]) for _, cells in table.rows for place in table.columns["ids"])
        for number, cells in table.rows:
            try:
                rows.extend(_pairs(table, number, cells, labelled=labelled, among_real_ids=real))
            except BadRow as error:
                table.reject(number, error)
    rejected = [row for table in tables for row in sorted(table.rejected, key=lambda row: row["row"])]
    return PairFile(tables[0].header, rows, rejected)


def _suffices(columns: Columns) -> bool:
    return has_name(columns) and "ids" in columns and any(column in columns for column in CODE_COLUMNS)


def _pairs(table: Table, number: int, cells: list[str], *, labelled: bool, among_real_ids: bool) -> Iterator[PairRow]:
    given, surname = name_in(table, cells)
    label = whole(table.value(cells, "label"))
    if labelled and label and label.lower() not in LABELS:
        raise BadRow(f"the label “{label[:20]}” is neither 1 nor 0")
    codes = codes_in(table, cells)
    person = (whole(table.value(cells, "id")), given, surname, codes.field, codes.discipline)
    place, profiles = _profiles(table, cells, among_real_ids)
    for profile in profiles:
        own_cells = cells if len(profiles) == 1 else [*cells[:place], profile, *cells[place + 1 :]]
        yield PairRow(number, own_cells, *person, table.value(cells, "university"), profile, LABELS.get(label.lower()))


def _profiles(table: Table, cells: list[str], among_real_ids: bool) -> tuple[int, list[str]]:
    """The first column that holds profiles, and those; an ORCID column beside it is not one."""
    for place in table.columns["ids"]:
        cell = cells[place].strip()
        found = author_ids(cell)
        # Among a source's real ids, a mere word is someone's remark.
        remark = among_real_ids and not any(map(str.isdigit, cell))
        if (found.problems or SHORT_ID.fullmatch(cell)) and OPAQUE_ID.fullmatch(cell) and not remark:
            return place, [cell]
        if found.problems:
            raise BadRow(found.problems[0])
        if found.profiles:
            return place, [profile for _, profile in found.profiles]
    raise BadRow("the row has no profile id")
