"""Writing tables that spreadsheets will open. Text stays text."""

import csv
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

from matching.database import chunks
from matching.errors import Refused
from matching.workbooks import Rows, workbook_bytes

DELIMITERS = {".tsv": "\t", ".csv": ","}
TABLE_FORMATS = (*DELIMITERS, ".xlsx")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
HARMLESS = re.compile(r"-+|[+-]\d+([.,]\d+)?")


def table_bytes(extension: str, header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    if extension == ".xlsx":
        return workbook_bytes(chain([header], rows))
    return _delimited(chain([header], rows), DELIMITERS[extension])


def check_output(path: Path, formats: Sequence[str] = TABLE_FORMATS) -> str:
    """The file's format. Call it before long work, so that a slip in the name costs nothing."""
    if path.suffix.lower() not in formats:
        raise Refused(f"{path}: the name must end in one of {', '.join(formats)}.")
    if not os.access(path.parent, os.W_OK) or path.is_dir():
        raise Refused(f"{path}: cannot write a file there; does the folder exist?")
    return path.suffix.lower()


def save_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    save(path, table_bytes(check_output(path), header, rows))


def save(path: Path, content: Iterable[bytes]) -> None:
    """Replaces the file only once the new one is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            file.writelines(content)
        draft.replace(path)


def _delimited(rows: Rows, delimiter: str) -> Iterator[bytes]:
    for chunk in chunks(rows):
        lines: list[str] = []
        # With a line feed alone as its line end, Python 3.11 leaves a carriage return in a cell unquoted.
        csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter, lineterminator="\r\n").writerows(
            [_inert(cell) if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]
            for row in chunk
        )
        yield "".join([f"{line[:-2]}\n" for line in lines]).encode()


def _inert(cell: str) -> str:
    return cell if HARMLESS.fullmatch(cell) else f"'{cell}"
