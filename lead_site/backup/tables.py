"""Any table's rows, as values that mean the same on SQLite and PostgreSQL."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from matching.database import chunks, insert_rows

Model = type[models.Model]
ROWS_A_FRAME = 500
# Both databases take these as MessagePack gives them. JSON travels as text.
PLAIN = (
    models.BinaryField, models.BooleanField, models.CharField, models.FloatField, models.IntegerField,
    models.JSONField, models.TextField,
)  # fmt: skip


def models_after(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> dict[str, Model]:
    """The models as these migrations left them, whatever has become of them since, by table."""
    then = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in then if model._meta.managed and not model._meta.proxy}


def own_tables() -> list[str]:
    """By name and not by model, since the database may be another release's."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def fields_of(model: Model) -> dict[str, "models.Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.local_fields if field.concrete and not field.generated}


def dump(model: Model) -> Iterator[list[Any]]:
    values = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in fields_of(model).values()
    ]
    return chunks(model._base_manager.order_by("pk").values_list(*values).iterator(ROWS_A_FRAME), ROWS_A_FRAME)


def load(model: Model, columns: list[str], rows: list[list[Any]]) -> None:
    fields = fields_of(model)
    for place, column in enumerate(columns):
        field = getattr(fields[column], "target_field", fields[column])
        if not isinstance(field, PLAIN):
            for row in rows:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), connection)
    insert_rows(model, columns, rows)


def last_id(model: Model) -> int | None:
    """The highest number that the table has given out."""
    if not (counter := model._meta.auto_field):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, [model._meta.db_table, counter.column])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        given: int | None = cursor.fetchone()[0]
    return max(given or 0, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)


def continue_ids(model: Model, last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
