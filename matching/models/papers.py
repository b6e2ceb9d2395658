"""The corpus. Rows are written under a batch that nobody sees, which then becomes visible in one step."""

import uuid
from typing import Any

from django.db import connection, models

from matching.models.profiles import Source


class Batch(models.Model):
    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="+")
    visible = models.BooleanField(default=False)
    added = models.JSONField(default=dict, help_text="New papers by source; a source with only changed ones has 0.")

    def __str__(self) -> str:
        return str(self.uid)


class StoredPaper(models.Model):
    batch = models.ForeignKey(Batch, models.DO_NOTHING, related_name="+")
    source = models.CharField(max_length=16, choices=Source)
    key = models.BigIntegerField(db_index=True, help_text="A hash of source and id, unique among visible rows.")
    references = models.BinaryField(help_text="Little-endian 64-bit hashes.")
    record = models.BinaryField(help_text="The paper format, without references.")

    def __str__(self) -> str:
        return str(self.key)


class Byline(models.Model):
    """The index from a profile, and from its printed name, to papers. A profile has a row for each name and batch."""

    batch = models.ForeignKey(Batch, models.DO_NOTHING, related_name="+")
    source = models.CharField(max_length=16, choices=Source)
    author_id = models.TextField()
    given = models.TextField(blank=True)
    surname = models.TextField(blank=True)
    surname_key = models.TextField(blank=True)
    paper_keys = models.BinaryField(help_text="Little-endian 64-bit numbers.")

    class Meta:
        indexes = [models.Index(fields=["author_id"]), models.Index(fields=["surname_key"])]

    def __str__(self) -> str:
        return f"{self.given} {self.surname}"


def keep_papers_inline(**_: Any) -> None:
    """PostgreSQL compresses a row of over 2 kB and stores it apart, which for papers costs more than all the rest."""
    table = StoredPaper._meta.db_table
    if connection.vendor == "postgresql" and table in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute(f"ALTER TABLE {table} SET (toast_tuple_target = 8160)")
