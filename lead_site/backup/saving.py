"""Taking a backup while the site runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import msgspec
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from lead_site.backup import tables
from lead_site.backup.archive import FORMAT, MANIFEST, SECRET, TRANSIENT, Manifest, Table, creating, write_rows
from matching.errors import Refused
from matching.jobs.work import Watcher


def back_up(path: Path, show: Watcher, *, with_keys: bool = False, replace: bool = False) -> dict[str, Any]:
    if path.exists() and not is_zipfile(path):
        raise Refused(f"{path} exists and is not a backup: choose another name.")
    if path.exists() and not replace:
        raise Refused(f"{path} exists: choose another name, or add --replace.")
    try:
        with creating(path) as archive, _snapshot():
            loader = MigrationLoader(connection)
            manifest = Manifest(FORMAT, version("lead"), timezone.now(), _applied(loader), {}, [])
            for name, model in tables.models_after(loader, manifest.migrations).items():
                if name in SECRET and not with_keys:
                    manifest.left_out += [SECRET[name]] if model._base_manager.exists() else []
                elif name not in TRANSIENT:
                    rows = write_rows(archive, name, _watched(name, tables.dump(model), show))
                    manifest.tables[name] = Table(list(tables.fields_of(model)), rows, tables.last_id(model))
            archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    except OSError as fault:
        raise Refused(f"{path} cannot be written: {fault.strerror}.") from fault
    return {"file": str(path), "bytes": path.stat().st_size, **manifest.summary()}


@contextmanager
def _snapshot() -> Iterator[None]:
    """All that is read inside is of one moment, and no writer waits: `atomic` would take SQLite's write lock."""
    mode = "ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        try:
            yield
        finally:
            connection.rollback()


def _applied(loader: MigrationLoader) -> list[tuple[str, str]]:
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise Refused(f"There is nothing to back up: the database is empty (LEAD_HOME is {settings.LEAD_HOME}).")
    if any(migration not in loader.graph.nodes for migration in applied):
        raise Refused("The database belongs to a newer LEAD, which must make the backup: this one would miss things.")
    return applied


def _watched(table: str, frames: Iterator[list[Any]], show: Watcher) -> Iterator[list[Any]]:
    for number, rows in enumerate(frames):
        show(f"Saving {table}", number * tables.ROWS_A_FRAME, None)
        yield rows
