"""Papers from the CSV files that scopus.com exports, in the layouts of 2016 to 2026."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from matching.errors import Refused
from matching.sources import values
from matching.sources.cited_text import reference_keys
from matching.sources.paper import Affiliation, Author, Paper
from matching.sources.values import BadRecord, prose

MAX_CELL = 16 * 2**20
LINES_ABOVE_HEADER = 20
NEEDED_COLUMNS = {"Title": {"title"}, "Authors": {"authors", "author full names"}, "EID": {"eid", "link"}}
# "Truncate to optimize for Excel" cuts a cell just short of 32,767 characters, and leaves no mark.
PROBABLY_CUT = range(32_001, 32_768)
PLACEHOLDER = re.compile(r"\[No [\w ]+ (?:available|found)\]", re.I)
FULL_NAME = re.compile(r"(.*?)\s*\((\d+)\)")
INITIALS_LAST = re.compile(r"(.+?),? ((?:\w{1,2}\.-?)+)")


def read_export(lines: Iterator[str], warn: Callable[[str], None]) -> Iterator[tuple[int, Paper | BadRecord]]:
    """Each row's number, as a spreadsheet shows it, with its paper."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    above, header, delimiter = _find_header(lines)
    for number, cells in enumerate(
        csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), above + 2
    ):
        if not any(map(str.strip, cells)):
            continue
        try:
            if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
                raise BadRecord(f"the row has {len(cells)} cells under {len(header)} column names")
            row = {key: cell for key, cell in zip(header, cells, strict=False) if not PLACEHOLDER.match(cell)}
            if len(row.get("references", "")) in PROBABLY_CUT:
                warn(f'row {number}: its references are probably cut short; export without "Truncate" to get all')
            yield number, _paper(row)
        except BadRecord as problem:
            yield number, problem


def _find_header(lines: Iterator[str]) -> tuple[int, list[str], str]:
    for above, line in enumerate(islice(lines, LINES_ABOVE_HEADER)):
        delimiter = max(",;\t|", key=line.count)
        header = [
            " ".join(cell.lower().split())
            for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
        missing = [name for name, columns in NEEDED_COLUMNS.items() if columns.isdisjoint(header)]
        if len(missing) == 1:
            raise Refused(f"the export has no {missing[0]} column; export again with it")
        if not missing:
            while not header[-1]:
                header.pop()
            return above, header, delimiter
    raise Refused("this is not a file of papers: expected JSON Lines, a Scopus CSV export or answer, or OpenAlex works")


def _paper(row: dict[str, str]) -> Paper:
    eid = re.search(r"2-s2\.0-\d+", f"{row.get('eid', '')} {row.get('link', '')}")
    if eid is None:
        raise BadRecord("the row has no EID")
    authors = _authors(row)
    references = reference_keys(prose(row.get("references")) or "")
    return Paper(
        id=values.paper_id(eid[0]),
        title=prose(row.get("title")) or "",
        authors=authors,
        doi=values.doi(row.get("doi")),
        year=values.year(row.get("year")),
        venue=prose(row.get("source title")),
        abstract=prose(row.get("abstract")),
        keywords=values.texts(_items(row.get("author keywords"))),
        author_count=len(authors),
        references=references,
        reference_source="text" if references else None,
    )


def _items(cell: str | None) -> list[str]:
    return [item for item in map(str.strip, (prose(cell) or "").split(";")) if item]


def _authors(row: dict[str, str]) -> tuple[Author, ...]:
    authors = list(map(_full_name, _items(row.get("author full names")))) or _short_names(row)
    lines = _items(row.get("authors with affiliations"))
    if len(lines) == len(authors):
        places = {name: Affiliation(name, _city(name)) for name in _items(row.get("affiliations"))}
        for author, line in zip(authors, lines, strict=True):
            author.affiliations = tuple(place for name, place in places.items() if name in line)
    return tuple(authors)


def _full_name(item: str) -> Author:
    match = FULL_NAME.fullmatch(item)
    surname, _, given = (match[1] if match else item).partition(",")
    return Author(values.author_id(match[2]) if match else None, given.strip() or None, surname.strip() or None)


def _short_names(row: dict[str, str]) -> list[Author]:
    ids = [values.author_id(id.removesuffix(".0")) for id in _items(row.get("author(s) id"))]
    names = _items(row.get("authors"))
    if len(names) == 1 and len(ids) != 1:
        # Until 2022 commas parted the authors, and also stood before a "Jr.".
        names = re.split(r"(?<=\.), (?!(?:Jr\.?|Sr\.?|I{2,3}|IV)(?:,|$))", names[0])
    if ids and len(ids) != len(names):
        raise BadRecord(f"the row has {len(names)} authors but {len(ids)} author ids")
    authors = []
    for name, id in zip(names, chain(ids, [None] * len(names)), strict=False):
        match = INITIALS_LAST.fullmatch(re.sub(r", (?:Jr\.?|Sr\.?|I{2,3}|IV)$", "", name))
        authors.append(Author(id, match[2], match[1]) if match else Author(id, None, name))
    return authors


def _city(affiliation: str) -> str | None:
    """The last part before the country that is neither a postcode nor a province's code."""
    parts = affiliation.split(", ")[1:-1]
    return next((part for part in reversed(parts) if len(part) > 3 and not re.search(r"\d", part)), None)
