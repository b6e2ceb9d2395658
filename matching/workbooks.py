"""Zip archives and one-sheet workbooks whose bytes depend on their content alone.

XlsxWriter takes several times as long over a national table, which is why the few parts of a workbook are spelled out.
"""

import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, product
from string import ascii_uppercase

from matching.database import chunks
from matching.errors import Refused

Cell = str | int | float | None
Rows = Iterable[Sequence[Cell]]
MAX_ROWS, MAX_CELL_LENGTH = 1_048_576, 32_767  # Excel's own limits

_COLUMNS = ["".join(letters) for length in (1, 2, 3) for letters in product(ascii_uppercase, repeat=length)]
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# What XML cannot hold is written _xHHHH_, so text that already looks like that has its underscore written so.
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _RELATIONS = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="rId2" Type="{_RELATIONS}/styles" Target="styles.xml"/></Relationships>',
    # The second style is the format Text, under which a cell stays text even after someone has edited it.
    "xl/styles.xml": f'<styleSheet xmlns="{_MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    '<cellXfs><xf xfId="0"/><xf xfId="0" numFmtId="49" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}


def zip_bytes(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """The archive goes through a temporary file, so nothing is given until all of it has been written."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members:
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.create_system, entry.external_attr = zipfile.ZIP_DEFLATED, 3, 0o644 << 16
                with archive.open(entry, "w") as member:
                    member.writelines(content)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


def workbook_bytes(rows: Rows) -> Iterator[bytes]:
    """The first row is the header, which stays in view."""
    parts = [(name, [(_XML + text).encode()]) for name, text in _PARTS.items()]
    return zip_bytes([*parts, ("xl/worksheets/sheet1.xml", _sheet(rows))])


def _sheet(rows: Rows) -> Iterator[bytes]:
    yield (
        f'{_XML}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        '<sheetFormatPr defaultColWidth="16" defaultRowHeight="15"/><sheetData>'
    ).encode()
    for chunk in chunks(zip(count(1), rows)):
        if chunk[-1][0] > MAX_ROWS:
            raise Refused(f"A workbook holds at most {MAX_ROWS:,} rows: choose TSV or CSV.")
        yield "".join(_row(str(number), row) for number, row in chunk).encode()
    yield b"</sheetData></worksheet>"


def _row(number: str, row: Sequence[Cell]) -> str:
    cells = zip(_COLUMNS, row, strict=False)
    written = [f'<c r="{column}{number}"{_value(cell)}</c>' for column, cell in cells if cell or cell == 0]
    return f'<row r="{number}">{"".join(written)}</row>'


@lru_cache(maxsize=4096, typed=True)
def _value(cell: str | float) -> str:
    if not isinstance(cell, str):
        return f"><v>{cell + 0}</v>"
    if len(cell) > MAX_CELL_LENGTH:
        raise Refused(f"A workbook's cell holds at most {MAX_CELL_LENGTH:,} characters: choose TSV or CSV.")
    text = _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_", cell)
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f' s="1" t="inlineStr"><is><t{space}>{text}</t></is>'
