"""The file: a ZIP of `manifest.json` and one member for each table.

A table's member is a series of frames: a length of four bytes, then that much MessagePack, holding a list of rows.
"""

import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from matching.errors import Refused

FORMAT = 1
MANIFEST = "manifest.json"
# Usable by whoever reads them, so saved only on request.
SECRET = {"matching_servicekey": "saved Scopus and OpenAlex keys"}
# They mean nothing without the secret key, which is never saved.
TRANSIENT = {"django_session", "lead_site_loginattempt"}


class Table(msgspec.Struct):
    columns: list[str]
    rows: int
    last_id: int | None  # Of any row there ever was: a deleted account's number still signs its judgements.


class _Versioned(msgspec.Struct):
    """What every format's manifest begins with."""

    format: int
    lead: str


class Manifest(_Versioned):
    made_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    left_out: list[str]

    def summary(self) -> dict[str, Any]:
        return {
            "made_at": self.made_at.isoformat(timespec="seconds"),
            "rows": sum(table.rows for table in self.tables.values()),
            "left_out": ", ".join(self.left_out) or None,
        }


@contextmanager
def creating(path: Path) -> Iterator[ZipFile]:
    """The file gets its name only once it is whole and on the disk. From the start, only its owner can read it."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".unfinished")
    try:
        with os.fdopen(handle, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_rows(archive: ZipFile, table: str, frames: Iterable[Sequence[Any]]) -> int:
    count = 0
    with archive.open(table, "w", force_zip64=True) as member:
        for rows in frames:
            frame = msgspec.msgpack.encode(rows)
            member.write(len(frame).to_bytes(4, "big") + frame)
            count += len(rows)
    return count


def read_rows(archive: ZipFile, table: str) -> Iterator[list[list[Any]]]:
    with archive.open(table) as member:
        while length := member.read(4):
            yield msgspec.msgpack.decode(member.read(int.from_bytes(length, "big")), type=list[list[Any]])


def verified_manifest(path: Path) -> Manifest:
    """Reads the whole file, so that damage shows before the database is touched."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                text = archive.read(MANIFEST)
                if (version := msgspec.json.decode(text, type=_Versioned)).format > FORMAT:
                    raise too_new(path, version.lead)
                manifest = msgspec.json.decode(text, type=Manifest)
                if archive.testzip() or manifest.tables.keys() - archive.namelist():
                    raise damaged(path)
        # A changed byte in a ZIP's headers can claim any offset, method, encoding or encryption.
        except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error, msgspec.DecodeError):
            raise damaged(path) from None
    return manifest


def damaged(path: Path) -> Refused:
    return Refused(f"{path} is damaged, cut off, or not a backup of LEAD. Nothing was changed.")


def too_new(path: Path, version: str) -> Refused:
    return Refused(f"{path} was made by a newer LEAD ({version}): upgrade this one first. Nothing was changed.")
