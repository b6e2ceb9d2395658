"""Restoring in one transaction: build the schema that the backup had, fill it, and migrate to today's."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import msgspec
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from lead_site.backup import tables
from lead_site.backup.archive import TRANSIENT, Manifest, damaged, read_rows, too_new, verified_manifest
from lead_site.models import User
from matching.errors import Refused
from matching.jobs.work import Watcher
from matching.models import Job

# What `lead setup` fills.
BOOKKEEPING = {"django_migrations", "django_content_type", "auth_permission"}


def restore(path: Path, show: Watcher, *, replace: bool = False) -> dict[str, Any]:
    show("Checking the file", 0, None)
    manifest = verified_manifest(path)
    models = _models_of(path, manifest)
    try:
        # SQLite can change its schema inside a transaction only if it stopped checking keys before.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _make_room(replace)
            show("Creating the tables", 0, None)
            _migrate(until=manifest.migrations)
            _fill(path, manifest, models, show)
            show("Checking and upgrading", 0, None)
            connection.check_constraints()
            _migrate()
            emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
    except DatabaseError as fault:
        cause = " ".join(str(fault).split())
        raise Refused(f"The database could not take the backup, and nothing was changed: {cause}") from fault
    if connection.vendor == "postgresql":
        _execute("ANALYZE")  # Without statistics, the first pages would read whole tables.
    return {"file": str(path), **manifest.summary()}


def _models_of(path: Path, manifest: Manifest) -> dict[str, tables.Model]:
    loader = MigrationLoader(None)
    if any(migration not in loader.graph.nodes for migration in manifest.migrations):
        raise too_new(path, manifest.lead)
    models = tables.models_after(loader, manifest.migrations)
    for name, table in manifest.tables.items():
        if name not in models or set(table.columns) != tables.fields_of(models[name]).keys():
            raise Refused(f"{path} has a table {name} that no release of LEAD up to this one had. Nothing was changed.")
    return models


def _make_room(replace: bool) -> None:
    present = tables.own_tables()
    if not replace and any(map(_holds_data, set(present) - BOOKKEEPING - TRANSIENT)):
        raise Refused("This installation holds data. Restore into an empty one, or add --replace to lose that data.")
    if Job._meta.db_table in present and Job.objects.filter(state="running", lease_until__gt=timezone.now()).exists():
        raise Refused("A job is running. Stop LEAD's server, workers and commands, and try again in a minute.")
    for table in present:
        _execute(connection.SchemaEditorClass.sql_delete_table % {"table": connection.ops.quote_name(table)})


def _holds_data(table: str) -> bool:
    # Nobody will miss the account that `lead setup` made, unless it has been used.
    used = "WHERE username <> 'admin' OR last_login IS NOT NULL" if table == User._meta.db_table else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} {used} LIMIT 1")
        return cursor.fetchone() is not None


def _migrate(until: list[tuple[str, str]] | None = None) -> None:
    """Unlike the command, this sends no signal, so it adds neither permissions nor the guards on releases."""

    def as_if_committed(event: str, *_: Any) -> None:
        # PostgreSQL alters no table whose checks are pending, and a migration leaves its new keys undeferred.
        if event == "apply_success":
            connection.check_constraints()

    executor = MigrationExecutor(connection, as_if_committed)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate([], [step for step in plan if until is None or (step[0].app_label, step[0].name) in until])


def _fill(path: Path, manifest: Manifest, models: dict[str, tables.Model], show: Watcher) -> None:
    with ZipFile(path) as archive:
        for name, table in manifest.tables.items():
            _execute(f"DELETE FROM {connection.ops.quote_name(name)}")  # A migration may have put rows there.
            done = 0
            try:
                for rows in read_rows(archive, name):
                    show(f"Restoring {name}", done, table.rows)
                    tables.load(models[name], table.columns, rows)
                    done += len(rows)
            except msgspec.DecodeError:
                raise damaged(path) from None
            if done != table.rows:
                raise damaged(path)
            if table.last_id:
                tables.continue_ids(models[name], table.last_id)


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
