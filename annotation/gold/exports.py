"""A release as a file. Only the release's own rows go into it, so it is the same whenever it is asked for."""

from collections.abc import Iterator, Sequence
from functools import cache

import msgspec

from annotation.gold.labels import COLUMNS, Label, labels_of, pseudonym
from annotation.gold.package import package_bytes
from annotation.models.releases import Release
from matching.database import chunks
from matching.spreadsheets import table_bytes
from matching.workbooks import Cell

MEDIA_TYPES = {
    ".tsv": "text/tab-separated-values; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".jsonl": "application/jsonl",
    ".zip": "application/zip",
}
FORMATS = tuple(MEDIA_TYPES)


def release_bytes(release: Release, extension: str, *, real_names: bool = False) -> Iterator[bytes]:
    """`extension` is one of FORMATS. Curators appear under pseudonyms unless their names are asked for."""
    rows = release_rows(release, real_names=real_names)
    if extension == ".zip":
        return package_bytes(release, rows)
    if extension == ".jsonl":
        return (msgspec.json.Encoder().encode_lines(map(as_object, chunk)) for chunk in chunks(rows))
    return table_bytes(extension, COLUMNS, rows)


def release_rows(release: Release, *, real_names: bool = False) -> Iterator[list[Cell]]:
    labels = labels_of(release)
    if real_names:
        names = {pseudonym(place): name for place, (_, name) in enumerate(release.curators, 1)}
        named = cache(lambda curators: ";".join(names.get(each, each) for each in curators.split(";")))
        labels = (label._replace(decided_by=named(label.decided_by)) for label in labels)
    return map(Label.cells, labels)


def as_object(row: Sequence[Cell]) -> dict[str, object]:
    values: dict[str, object] = dict(zip(COLUMNS, row, strict=True))
    values["papers"] = msgspec.Raw(str(values["papers"] or "[]"))
    return values
