"""Tables whose columns are found by name, under any title and among blank rows."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from anyascii import anyascii

from matching.errors import Refused, Rejected
from matching.registry.grids import HEADER_WITHIN, Grid, read_grids

# What each column holds → its headings, as lower-case letters and digits.
HEADINGS = {
    "surname_first": r"cognome(e|and)?nome|(surname|lastname|familyname)(and)?(name|firstname|givennames?)|nominativo",
    "given_first": r"nome(e|and)?cognome|(name|firstname|givennames?)(and)?(surname|lastname|familyname)",
    "full_name": r"fullname|nomecompleto|docente|academic",
    "surname": r"cognome|surname|lastname|familyname",
    "given": r"nome|name|firstnames?|givennames?|given|forenames?",
    "role": r"fascia|qualifica|ruolo|role|rank|academicrank|position",
    "university": r"(nome)?ateneo|universita|university(name)?|institution",
    "second_university": r"servizio(prestato)?inaltroateneo|secondaffiliation|seconduniversity",
    "department": r"struttura(di)?afferenza|struttura|afferenza|dipartimento|department|dept",
    "faculty": r"facolta|faculty",
    "field": r"(cod(ice)?)?(sc|settoreconcorsuale|settconc|rf|(academic)?(recruitment)?field)(code)?(2015)?",
    "discipline": r"(cod(ice)?)?(nuovo|vecchio)?(ssd|settore(scientifico)?(disciplinare)?|ad"
    r"|(academic|scientific)?discipline|(scientific)?disciplinarysector)(code)?(2015)?",
    "group_2024": r"(cod(ice)?)?(gsd|grupposcientificodisciplinare)(2024)?|group2024",
    "discipline_2024": r"(cod(ice)?)?(ssd|settorescientificodisciplinare|discipline)2024",
    "year": r"anno(diriferimento)?|year",
    "ids": r"(auids?|(id|codice)?(autore)?scopus(author)?(ids?|url|profile)?|authorids?|profiles?(id)?"
    r"|(id)?openalex(author)?(ids?)?|(id|codice)?orcid(id)?)\d?",
    "id": r"id|academicid",
    "label": r"class|classe|correct|corretto|label|etichetta|match",
}
_HEADINGS = re.compile("|".join(f"(?P<{column}>{pattern})" for column, pattern in HEADINGS.items()))
NOTHING = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "#n/d", "n/d", "n.d.", "n.a.", "null", "non disponibile"})

Columns = Mapping[str, list[int]]


class BadRow(ValueError):
    """Why one row cannot be used."""


@lru_cache(maxsize=1024)
def _column(heading: str) -> str | None:
    letters = re.sub(r"[^a-z0-9]", "", anyascii(heading[:100]).lower())
    found = _HEADINGS.fullmatch(letters)
    return found.lastgroup if found else None


def _columns(header: list[str]) -> Columns:
    columns: dict[str, list[int]] = {}
    for place, heading in enumerate(header):
        if column := _column(heading):
            columns.setdefault(column, []).append(place)
    if "given" in columns and "surname" not in columns:  # a lone "Name" is all of it
        columns.setdefault("full_name", columns.pop("given"))
    return columns


@dataclass
class Table:
    """One sheet, or a whole text file."""

    name: str  # the file's, and the sheet's where there are several
    header: list[str]
    columns: Columns
    rows: list[tuple[int, list[str]]]  # numbered as a spreadsheet shows them, each as long as the header
    rejected: list[Rejected]

    def values(self, cells: list[str], column: str) -> list[str]:
        """The row's cells under every heading of one kind, without those that stand for nothing."""
        found = (cells[place].strip() for place in self.columns.get(column, ()))
        return [value for value in found if value.lower() not in NOTHING]

    def value(self, cells: list[str], column: str) -> str:
        """The first of `values`, with its spaces tidied and each accent joined to its letter."""
        for place in self.columns.get(column, ()):
            if (value := " ".join(cells[place].split())).lower() not in NOTHING:
                return normalize("NFC", value)
        return ""

    def reject(self, number: int, reason: object) -> None:
        self.rejected.append({"file": self.name, "row": number, "reason": str(reason)})

    @property
    def unused(self) -> list[str]:
        """Headings that name nothing known."""
        return [heading for heading in self.header if heading.strip() and not _column(heading)]


def read_tables(path: Path, name: str, suffices: Callable[[Columns], bool], needs: str) -> list[Table]:
    """The sheets with a header whose columns suffice. `needs` says which those are when there is no such sheet."""
    try:
        grids = read_grids(path, lambda row: suffices(_columns(row)))
    except Refused as error:
        raise Refused(f"{name}: {error}") from error
    tops = {sheet: top for sheet, grid in grids.items() for top in _header_place(grid, suffices)}
    if not tops:
        raise Refused(f"{name}: none of the first {HEADER_WITHIN} rows is a header with {needs}")
    return [_table(f"{name} ({sheet})" if len(tops) > 1 else name, grids[sheet], top) for sheet, top in tops.items()]


def _header_place(grid: Grid, suffices: Callable[[Columns], bool]) -> Iterator[int]:
    for place, row in enumerate(grid[:HEADER_WITHIN]):
        if suffices(_columns(row)):
            yield place
            return


def _table(name: str, grid: Grid, top: int) -> Table:
    header = grid[top]
    table = Table(name, header, _columns(header), [], [])
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        if cells == header or not "".join(cells).strip():  # downloads pasted together repeat their header
            continue
        if "".join(cells[len(header) :]).strip():
            table.reject(number, f"the row has {len(cells)} cells and the header {len(header)}")
        else:
            table.rows.append((number, cells[: len(header)] + [""] * (len(header) - len(cells))))
    return table
