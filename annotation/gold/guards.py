"""Triggers with which the database itself keeps releases as they are. They are made again after every migration."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from annotation.models.releases import IMMUTABLE, Release, ReleasedLabel

RELEASES, LABELS = Release._meta.db_table, ReleasedLabel._meta.db_table
# Every position up to a release's size is taken when it is frozen, so this leaves no room for another label.
OUTSIDE = f"NEW.position NOT BETWEEN 1 AND (SELECT size FROM {RELEASES} WHERE id = NEW.release_id)"
GUARDS = {
    "keep_release": (RELEASES, "DELETE", "TRUE"),
    "fix_release": (RELEASES, "UPDATE", "TRUE"),
    "keep_label": (LABELS, "DELETE", "TRUE"),
    "fix_label": (LABELS, "UPDATE", "TRUE"),
    "close_release": (LABELS, "INSERT", OUTSIDE),
}


def guard_releases(**_: Any) -> None:
    if LABELS not in connection.introspection.table_names():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        unguard_releases()
        for name, (table, event, condition) in GUARDS.items():
            trigger = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW"
            if connection.vendor == "postgresql":
                cursor.execute(
                    f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF {condition} THEN "
                    f"RAISE integrity_constraint_violation USING MESSAGE = '{IMMUTABLE}'; END IF; RETURN NEW; END $$"
                )
                cursor.execute(f"{trigger} EXECUTE FUNCTION {name}()")
            else:
                cursor.execute(f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, '{IMMUTABLE}'); END")


def unguard_releases(**_: Any) -> None:
    drop = "DROP FUNCTION IF EXISTS {} CASCADE" if connection.vendor == "postgresql" else "DROP TRIGGER IF EXISTS {}"
    with connection.cursor() as cursor:
        for name in GUARDS:
            cursor.execute(drop.format(name))


@contextmanager
def replacing_everything() -> Iterator[None]:
    """For emptying the whole database, the only occasion on which releases go."""
    unguard_releases()
    try:
        yield
    finally:
        guard_releases()
