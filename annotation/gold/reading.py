"""Labels from a file: the paper's layout in any table format, or anything that `export_gold` writes."""

import csv
import re
import tempfile
import zipfile
import zlib
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import msgspec

from annotation.gold.labels import ANSWERS, CLASSES, COLUMNS, Label, free_numbers, papers_text
from annotation.gold.package import LABELS_FILE
from matching.errors import Refused, Rejected
from matching.models import Source
from matching.papers.reading import default_source
from matching.registry.finding import person_key
from matching.registry.grids import MAX_FILE_BYTES, MB
from matching.registry.pairs import PairFile, PairRow, read_pairs
from matching.registry.tables import BadRow
from matching.spreadsheets import FORMULA_STARTS

OPENALEX_ID = re.compile(r"A\d{7,}")
_decode_line = msgspec.json.Decoder(dict[str, str | int | float | bool | list[str] | None]).decode


class LabelFile(NamedTuple):
    labels: list[Label]
    rejected: list[Rejected]


def read_labels(path: Path, name: str = "", source: str | None = None) -> LabelFile:
    """`source` stands for a column that the file lacks; without either, an id's shape tells."""
    name = name or path.name
    file = _read(path, name)
    headings = [heading.strip().lower() for heading in file.header]
    numbers: dict[Hashable, str] = {}
    free = free_numbers({row.id for row in file.rows})
    fallback = source or default_source()
    labels, rejected = [], list(file.rejected)
    for row in file.rows:
        cells = {heading: _unguarded(" ".join(cell.split())) for heading, cell in zip(headings, row.cells, strict=True)}
        try:
            answer = _answer(row, cells)
            own_source = _source(cells.get("source", ""), source or _source_by_shape(row.profile) or fallback)
        except BadRow as error:
            rejected.append({"file": name, "row": row.number, "reason": str(error)})
            continue
        if not row.id and person_key(row) not in numbers:
            numbers[person_key(row)] = next(free)
        person = _unguarded(row.id) or numbers[person_key(row)], _unguarded(row.given), _unguarded(row.surname)
        post = cells.get("rf", row.field), cells.get("ad", row.discipline), cells.get("university", row.university)
        labels.append(Label(*person, *post, row.profile, own_source, *answer))
    rejected.sort(key=lambda row: row["row"])
    if not labels:
        cause = "; row {row}: {reason}".format(**rejected[0]) if rejected else ""
        raise Refused(f"{name}: the file holds no labelled pair{cause}")
    return LabelFile(labels, rejected)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that an export puts before what a spreadsheet would take for a formula."""
    return cell[1:] if cell.startswith("'") and cell.startswith(FORMULA_STARTS, 1) else cell


def _answer(row: PairRow, cells: dict[str, str]) -> tuple[str, str]:
    answer = cells.get("answer", "").lower()
    if answer not in ANSWERS:
        if row.label is None:
            raise BadRow("the row has no label (1 or 0, under class or correct)")
        return "yes" if row.label else "no", ""
    if row.label is not None and row.label != CLASSES.get(answer):
        raise BadRow(f"the class {row.label:d} contradicts the answer “{answer}”: change both, or empty the answer")
    if answer != "some":
        return answer, ""
    try:
        papers = papers_text(msgspec.json.decode(cells.get("papers", ""), type=list[str]))
    except msgspec.DecodeError:
        papers = ""
    if not papers:
        raise BadRow('the answer “some” needs its papers, written as ["id", "id"]')
    return answer, papers


def _source(cell: str, otherwise: str) -> str:
    # In someone else's file a column of that name may say who labelled the row.
    return cell.lower() if cell.lower() in Source.values else otherwise


def _source_by_shape(author_id: str) -> str | None:
    if author_id.isdigit():
        return Source.SCOPUS.value
    return Source.OPENALEX.value if OPENALEX_ID.fullmatch(author_id) else None


def _read(path: Path, name: str) -> PairFile:
    kind = Path(name).suffix.lower()
    if kind not in (".zip", ".jsonl"):
        return read_pairs(path, name, labelled=True)
    if not path.is_file():
        raise Refused(f"{name}: there is no such file")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / LABELS_FILE
        if kind == ".zip":
            table.write_bytes(_unpacked(path, name))
            return read_pairs(table, name, labelled=True)
        unreadable = _lines_to_table(path, name, table)
        file = read_pairs(table, name, labelled=True)
    # The table has a header where the lines have none.
    rejected: list[Rejected] = [{**row, "row": row["row"] - 1} for row in file.rejected]
    return PairFile(file.header, [row._replace(number=row.number - 1) for row in file.rows], rejected + unreadable)


def _unpacked(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(LABELS_FILE) as member:
            return member.read(MAX_FILE_BYTES + 1)  # One byte too many is refused as any large file is.
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
        raise Refused(f"{name}: not a release's package: it has no readable {LABELS_FILE}") from error


def _lines_to_table(path: Path, name: str, table: Path) -> list[Rejected]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refused(f"{name}: the file is larger than the limit of {MAX_FILE_BYTES // MB} MB")
    unreadable: list[Rejected] = []
    with path.open("rb") as lines, table.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for number, line in enumerate(lines, 1):
            try:
                values = _decode_line(line.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                unreadable.append({"file": name, "row": number, "reason": f"not a label in UTF-8 JSON: {error}"})
                values = {}
            writer.writerow({key: papers_text(v) if isinstance(v, list) else v for key, v in values.items()})
    return unreadable
