"""What harvests remember, so that one that is stopped goes on where it was."""

from django.db import models

from matching.models.profiles import Source


class ServiceKey(models.Model):
    name = models.CharField(max_length=32, primary_key=True)
    value = models.TextField()

    def __str__(self) -> str:
        return self.name


class Quota(models.Model):
    """One API's limits under one key, as all workers share them. Times are seconds since the epoch."""

    name = models.CharField(max_length=64, primary_key=True)
    next_turn = models.FloatField(default=0)
    remaining = models.IntegerField(null=True)
    resets = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.name


class StoredAnswer(models.Model):
    """Kept from its arrival until what it says is stored in the other tables."""

    request = models.CharField(max_length=32, primary_key=True, help_text="A hash.")
    source = models.CharField(max_length=16, choices=Source, help_text="Of the harvest that asked.")
    received_at = models.DateTimeField(db_index=True)
    content = models.BinaryField(help_text="Packed JSON.")

    def __str__(self) -> str:
        return self.request


class Coverage(models.Model):
    source = models.CharField(max_length=16, choices=Source, primary_key=True)
    since = models.SmallIntegerField(help_text="The first year of which papers are fetched.")
    stale_before = models.DateTimeField(null=True, help_text="When the last refresh began.")
    begun_at = models.DateTimeField(null=True, help_text="Empty unless a harvest is unfinished.")

    def __str__(self) -> str:
        return f"{self.source} since {self.since}"


class Sighting(models.Model):
    """The profiles that a source holds under an academic's name, or under their ORCID iD."""

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="+", db_index=False)
    source = models.CharField(max_length=16, choices=Source)
    orcid = models.CharField(max_length=19, blank=True)
    author_ids = models.JSONField(default=list)
    at = models.DateTimeField()
    settled = models.BooleanField(default=False, help_text="They are fetched, and have become candidates or seeds.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "source", "orcid"], name="one_sighting_per_term")]

    def __str__(self) -> str:
        return f"{self.academic}: {self.author_ids}"


class FetchedPaper(models.Model):
    """This part of a paper was asked for, whether or not there was any."""

    class Part(models.IntegerChoices):
        RECORD = 1
        OPENALEX_REFERENCES = 2
        SCOPUS_REFERENCES = 3

    key = models.BigIntegerField()
    part = models.SmallIntegerField(choices=Part)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "part"], name="one_fetch_per_part")]

    def __str__(self) -> str:
        return f"{self.key}: {self.part}"


class Move(models.Model):
    """Papers have gone from one author id to another. Without a `new` id, the row says that `old` exists no more."""

    source = models.CharField(max_length=16, choices=Source)
    old = models.TextField()
    new = models.TextField(blank=True)
    followed = models.BooleanField(default=False, help_text="The cases that it affects have been reopened.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "old", "new"], name="one_row_per_move")]

    def __str__(self) -> str:
        return f"{self.old} → {self.new}"
