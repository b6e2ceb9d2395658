"""The download behind parts/rejected.html."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from annotation.stored_messages import translated
from annotation.views.attachments import attachment
from matching.errors import Rejected
from matching.registry.tables import Table
from matching.spreadsheets import table_bytes
from matching.workbooks import Rows


def rejected_file(stem: str, rejected: Sequence[Rejected], tables: Iterable[Table] = ()) -> StreamingHttpResponse:
    """A workbook. Where the rows' `tables` are at hand their cells follow, so that it can be mended and uploaded."""
    wanted = {(row["file"], row["row"]) for row in rejected}
    cells: dict[tuple[str, int], dict[tuple[str, int], str]] = {}
    for table in tables:
        columns = _numbered(table.header)
        rows = (row for row in table.rows if (table.name, row[0]) in wanted)
        cells |= {(table.name, number): dict(zip(columns, row, strict=True)) for number, row in rows}
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    header = [_("File"), _("Row"), _("Reason"), *(heading for heading, _nth in columns)]
    lines: Rows = (
        [row["file"], row["row"], translated(row["reason"]), *(own.get(column, "") for column in columns)]
        for row in rejected
        for own in [cells.get((row["file"], row["row"]), {})]
    )
    return attachment(stem, ".xlsx", table_bytes(".xlsx", header, lines))


def _numbered(header: list[str]) -> list[tuple[str, int]]:
    """Tells apart columns of the same heading."""
    seen: Counter[str] = Counter()
    columns = []
    for heading in header:
        columns.append((heading, seen[heading]))
        seen[heading] += 1
    return columns
