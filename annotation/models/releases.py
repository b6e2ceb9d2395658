"""Frozen versions of the gold standard. annotation/gold/guards.py makes the database refuse changes too."""

from typing import Any, NoReturn, TypeVar

from django.db import models
from django.utils import timezone

from annotation.models.judgements import JudgedPair
from matching.errors import Refused
from matching.models import Source, Verdict

M = TypeVar("M", bound=models.Model)
IMMUTABLE = "A release cannot be changed or deleted; make a new one that extends it."


class FrozenQuerySet(models.QuerySet[M]):
    def update(self, **changes: Any) -> NoReturn:
        raise Refused(IMMUTABLE)

    def delete(self) -> NoReturn:
        raise Refused(IMMUTABLE)


class Frozen(models.Model):
    objects = FrozenQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise Refused(IMMUTABLE)
        options["force_insert"] = True
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise Refused(IMMUTABLE)


class Release(Frozen):
    name = models.CharField(max_length=80, unique=True)
    notes = models.TextField(blank=True)
    licence = models.CharField(max_length=64, blank=True, help_text="An SPDX id, such as CC-BY-4.0.")
    creators = models.JSONField(default=list)
    citation = models.TextField()
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    imported = models.BooleanField(default=False, help_text="Its labels come from a file, and not from judgements.")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.TextField(blank=True)
    size = models.IntegerField(help_text="How many labels it has.")
    sha256 = models.CharField(max_length=64, help_text="Of its labels in canonical form.")
    summary = models.JSONField(default=dict)
    curators = models.JSONField(default=list, help_text="Pairs of key and name; a pseudonym is a place in this list.")
    overrides = models.JSONField(default=list, help_text="The parent's labels that it changes or leaves out.")
    datasheet = models.TextField()

    def __str__(self) -> str:
        return self.name

    @property
    def evaluation_only(self) -> bool:
        return hasattr(self, "evaluation_mark")


class ReleasedLabel(Frozen):
    """Text only, with no key into the registry or the users: nothing that happens to those reaches it."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="labels", db_index=False)
    position = models.IntegerField()
    number = models.TextField(help_text="The academic's id within the release.")
    given = models.TextField()
    surname = models.TextField()
    field = models.TextField(blank=True)
    discipline = models.TextField(blank=True)
    university = models.TextField(blank=True)
    author_id = models.TextField()
    source = models.CharField(max_length=16, choices=Source)
    answer = models.CharField(max_length=16, choices=Verdict.Answer)
    papers = models.TextField(blank=True, help_text="A JSON array of paper ids, for the answer 'some'.")
    how = models.CharField(max_length=16, choices=JudgedPair.How)
    decided_by = models.TextField(blank=True, help_text="Pseudonyms, separated by semicolons.")
    decided_at = models.TextField(blank=True, help_text="ISO 8601, as it is exported.")
    machine_in_view = models.BooleanField(null=True)
    uid = models.TextField(blank=True, help_text="The academic's permanent id, where a judgement gave one.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "position"], name="one_label_per_position")]

    def __str__(self) -> str:
        return f"{self.given} {self.surname}: {self.author_id}"


class EvaluationMark(Frozen):
    """The release is for evaluation only: this installation's rule, and so no part of the release's content."""

    release = models.OneToOneField(Release, models.PROTECT, primary_key=True, related_name="evaluation_mark")

    def __str__(self) -> str:
        return str(self.release)
