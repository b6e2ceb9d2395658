"""The few places where SQLite and PostgreSQL need different words."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar
from zlib import crc32

from django.db import connection, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

T = TypeVar("T")


def tune_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "postgresql":
        # Compiling a query, or starting processes for it, takes longer than any page's query runs.
        connection.connection.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")


def refresh_statistics(tables: Iterable[type[models.Model]]) -> None:
    """PostgreSQL would get round to it within minutes, and until then plan for tables that are empty."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(connection.ops.quote_name(one._meta.db_table) for one in tables)}")


def chunks(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Lists short enough for one query's parameters, and for a write that keeps nobody waiting."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


@contextmanager
def exclusively(subject: str) -> Iterator[None]:
    """A transaction that waits for every other on the same subject. SQLite's write lock does that by itself."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [crc32(subject.encode())])
        yield


@contextmanager
def without_collecting_cycles() -> Iterator[None]:
    """Rows hold no cycles, and searching millions of them for some took a third of a large import's time."""
    outermost = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if outermost:
            gc.enable()


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Inserts plain values, JSON as text, in one transaction and many times faster than `bulk_create`."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    ready = list(rows) if connection.vendor == "sqlite" else []  # Made before SQLite's write lock is taken.
    with transaction.atomic(savepoint=False), connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            types = {field.column: str(field.db_type(connection)).partition("(")[0] for field in model._meta.fields}
            # As text, bytes would travel in hexadecimal.
            binary = {"bytea"} <= set(types.values()) <= {"bytea", "bigint", "text", "varchar"}
            with cursor.cursor.copy(f"COPY {table} FROM STDIN {'(FORMAT BINARY)' * binary}") as copy:
                if binary:
                    copy.set_types([types[column] for column in columns])
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", ready)


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Like `insert_rows`, for rows that exist: each is its new values and then its primary key."""
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(column)} = %s" for column in columns)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s", list(rows))
