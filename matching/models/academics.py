"""The registry: people, their positions by year, and the ids that it gives for them."""

import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _


def new_uid() -> str:
    # The letter keeps spreadsheets from reading an id as a number.
    return f"a{secrets.token_hex(7)}"


class AcademicQuerySet(models.QuerySet["Academic"]):
    def present(self) -> "AcademicQuerySet":
        return self.filter(merged_into=None)


class Academic(models.Model):
    """One person. The columns from `role` to `discipline` repeat their latest position, for lists and filters."""

    uid = models.CharField(max_length=16, unique=True, default=new_uid, editable=False)
    given = models.TextField()
    surname = models.TextField()
    name_key = models.CharField(max_length=255, db_index=True, help_text="Surname and given names, folded.")
    orcid = models.CharField(max_length=19, blank=True)
    role = models.TextField(blank=True)
    university = models.TextField(blank=True, db_index=True, help_text="A key of the table, or the name as given.")
    department = models.TextField(blank=True)
    area = models.CharField(max_length=2, blank=True)
    field = models.TextField(blank=True)
    discipline = models.TextField(blank=True)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)

    objects = AcademicQuerySet.as_manager()

    class Meta:
        indexes = [
            # Partial, or SQLite would go through it, and so through everyone, whenever a query says `present`.
            models.Index(
                fields=["merged_into"], condition=models.Q(merged_into__isnull=False), name="merged_academics"
            ),
            models.Index(fields=["university", "area", "merged_into"], name="academics_by_place"),
        ]

    def __str__(self) -> str:
        return f"{self.given} {self.surname}"


class Position(models.Model):
    """One row of a registry file."""

    academic = models.ForeignKey(Academic, models.CASCADE, related_name="positions")
    given = models.TextField(blank=True)
    surname = models.TextField(blank=True)
    name_group = models.CharField(max_length=255, blank=True, db_index=True, help_text="Finds possible namesakes.")
    year = models.SmallIntegerField(null=True)
    role = models.TextField(blank=True)
    university = models.TextField(blank=True)
    second_university = models.TextField(blank=True)
    department = models.TextField(blank=True)
    field = models.TextField(blank=True)
    discipline = models.TextField(blank=True)
    alternatives = models.JSONField(default=list, help_text="Other fields that its codes allow.")
    ids = models.JSONField(default=list, help_text="Those that the row gave, as 'scopus:…', 'openalex:…', 'orcid:…'.")
    listings = models.JSONField(default=list, help_text="Positions that share a mark were namesakes in one file.")
    settled = models.BooleanField(default=False, help_text="A curator has said whose it is.")
    # Pairs, because PostgreSQL does not keep the order of an object's keys.
    columns = models.JSONField(default=list, help_text="The row as given: pairs of header and cell.")

    def __str__(self) -> str:
        return f"{self.role}, {self.university}, {self.year or 'undated'}"


class RegistryId(models.Model):
    """A registry file says that this profile is this academic's."""

    academic = models.ForeignKey(Academic, models.CASCADE, related_name="registry_ids")
    profile = models.ForeignKey("Profile", models.PROTECT, related_name="registry_ids")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "profile"], name="one_registry_id_per_pair")]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}"


class CareerQuestion(models.Model):
    """Are these two one person? Yes is a merge, which removes the question; an answered one says no, for good."""

    class Reason(models.TextChoices):
        SAME_ID = "same_id", _("The same name and the same author id")
        SAME_FIELD = "same_field", _("The same name and field")
        SAME_UNIVERSITY = "same_university", _("The same name and university")
        SAME_GROUP = "same_group", _("The same name, in neighbouring fields")
        SIMILAR_NAME = "similar_name", _("A similar name, in the same field and university")

    first = models.ForeignKey(Academic, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Academic, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=16, choices=Reason, blank=True)
    answered = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first", "second"], name="one_question_per_pair"),
            models.CheckConstraint(condition=models.Q(first__lt=models.F("second")), name="older_academic_first"),
        ]

    def __str__(self) -> str:
        return f"{self.first} and {self.second}"
