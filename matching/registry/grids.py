"""A file as grids of text, whatever saved it: a workbook, CercaUniversità's HTML download, or delimited text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import charset_normalizer
from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from matching.errors import Refused

MB = 2**20
MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 500 * MB
MAX_LINE_LENGTH = 100_000
MAX_ROWS = 2_000_000
MAX_CELLS = 30_000_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 50  # rows

Grid = list[list[str]]
HeaderTest = Callable[[list[str]], bool]

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1f]")


def read_grids(path: Path, is_header: HeaderTest) -> dict[str, Grid]:
    """Each visible sheet by its name. `is_header` picks the delimiter of a text file."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise Refused(f"the file is larger than the limit of {MAX_FILE_BYTES // MB} MB")
            content = file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise Refused(f"the file cannot be read ({error.strerror})") from error
    if content.startswith((ZIP, OLD_EXCEL)):
        return _workbook(content)
    text = _decode(content)
    if text.lstrip().startswith("<") and re.search("<table", text, re.IGNORECASE):
        return {"": _html(text)}
    return {"": _delimited(text, is_header)}


def _decode(content: bytes) -> str:
    match = charset_normalizer.from_bytes(content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    text = str(match).rstrip("\x1a")  # the end-of-file mark of old Windows programs
    if match is None:
        raise Refused("the file is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252")
    if stray := CONTROL_CHARACTERS.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        raise Refused(f"the file is neither a workbook nor text: line {line} holds a control character")
    if not text.strip():
        raise Refused("the file is empty")
    return text


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise Refused(
            f"the table is past the limits of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )


def _workbook(content: bytes) -> dict[str, Grid]:
    try:
        if content.startswith(ZIP):
            _check_archive(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {}
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                _check_size(*(place + 1 for place in sheet.end or (0, 0)))
                grids[about.name] = [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Refused("the file is a damaged or password-protected workbook, or another kind of archive") from error
    return grids


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Refused(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB")
        for name in archive.namelist():
            # The reader allocates the whole rectangle, so one stray cell in a far corner would exhaust memory.
            cells = FILLED_CELL.finditer(archive.read(name)) if "worksheets/" in name else ()
            for column, row in {cell[1]: cell[2] for cell in cells}.items():
                width = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(column)))
                _check_size(int(row), width)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # An id that went through a rounded display comes back as 57200000000: show it as the ruin that it is.
        return f"{value:.3E}" if value >= 1e9 and value % 1e7 == 0 else str(int(value))
    return str(value).replace("\0", "")


class _HtmlRows:
    """Collects rows as the parser meets them, which does not depend on the download's closing them."""

    def __init__(self) -> None:
        self.rows: Grid = []
        self.cell: list[str] | None = None

    def start(self, tag: str, attributes: object) -> None:
        if tag in ("tr", "td", "th"):
            self.end("td")
        if tag == "tr":
            self.rows.append([])
            _check_size(len(self.rows), 1)
        elif tag in ("td", "th") and self.rows:
            self.cell = []
        elif tag == "br":
            self.data(" ")

    def data(self, text: str) -> None:
        if self.cell is not None:
            self.cell.append(text)

    def end(self, tag: str) -> None:
        if tag in ("td", "th") and self.cell is not None:
            self.rows[-1].append("".join(self.cell))
            self.cell = None

    def close(self) -> Grid:
        return self.rows


def _html(text: str) -> Grid:
    if not re.search("</table", text, re.IGNORECASE):
        raise Refused("the download is cut short: its table never ends")
    parser = etree.HTMLParser(target=_HtmlRows(), encoding="utf-8", huge_tree=True)
    grid: Grid = etree.fromstring(text.encode(), parser)
    _check_size(len(grid), max(map(len, grid), default=0))
    if any(len(cell) > MAX_LINE_LENGTH for row in grid for cell in row):
        raise Refused(f"a cell is longer than the limit of {MAX_LINE_LENGTH:,} characters")
    return grid


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise Refused(f"line {number} is longer than the limit of {MAX_LINE_LENGTH:,} characters")
        yield line


def _delimited(text: str, is_header: HeaderTest) -> Grid:
    text = text.replace("\r\r\n", "\r\n")
    first_lines = list(islice(_lines(text), HEADER_WITHIN))
    delimiter = next(
        (mark for mark in "\t;,|" for line in first_lines if is_header(next(csv.reader([line], delimiter=mark)))), None
    )
    if delimiter is None:
        return []
    _check_size(text.count("\n"), 1)
    grid: Grid = []
    width = 0
    try:
        for row in csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True):
            if any("\n" in cell and cell.count(delimiter) >= max(width - 1, 1) for cell in row):
                raise csv.Error
            grid.append(row)
            width = max(width, len(row))
            _check_size(len(grid), width)
    except csv.Error as error:
        raise Refused(f"row {len(grid) + 1} opens a quotation mark and does not close it") from error
    return grid
