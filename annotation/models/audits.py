"""How the work is checked: second reviews and blind audits."""

from django.db import models
from django.utils import timezone

from annotation.models.cases import Case
from annotation.models.judgements import Answer, Judgement, key_of
from lead_site.models import User
from matching.models import Profile, Run, Source


class ReviewPolicy(models.Model):
    """The last row is in force."""

    second_share = models.FloatField(help_text="Of cases that get a second curator, from 0 to 1.")
    set_by = models.TextField()
    set_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.second_share:.0%}"


class Audit(models.Model):
    """Pairs for blind labelling: a random sample of a run's decisions or, without a run, an admin's file."""

    source = models.CharField(max_length=16, choices=Source)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    file_name = models.TextField(blank=True)
    population = models.JSONField(default=dict, help_text="Decision → area → how many there were to draw from.")
    rejected = models.JSONField(default=list, help_text="The file's rows that could not be queued.")
    made_by = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, help_text="Its unanswered pairs left the queue then.")

    def __str__(self) -> str:
        return self.file_name or f"Audit {self.pk}"


class AuditItemQuerySet(models.QuerySet["AuditItem"]):
    def waiting(self) -> "AuditItemQuerySet":
        return self.filter(judgement=None, audit__closed_at=None)

    def unseen_by(self, curator: User) -> "AuditItemQuerySet":
        """Without the pairs that this curator has ever judged in sight of the machine's answer."""
        pair = {"judgement__case": models.OuterRef("case"), "profile": models.OuterRef("profile")}
        seen = Answer.objects.filter(**pair, judgement__curator_key=key_of(curator), judgement__machine_in_view=True)
        return self.filter(~models.Exists(seen))


class AuditItem(models.Model):
    audit = models.ForeignKey(Audit, models.CASCADE, related_name="items")
    case = models.ForeignKey(Case, models.PROTECT, related_name="audit_items")
    profile = models.ForeignKey(Profile, models.PROTECT, related_name="+", db_index=False)
    area = models.CharField(max_length=2, blank=True)
    decision = models.CharField(max_length=16, blank=True, help_text="The run's, when it was drawn.")
    turn = models.IntegerField(help_text="Random, so that the queue's order says nothing.")
    judgement = models.ForeignKey(Judgement, models.PROTECT, null=True, related_name="audit_items")

    objects = AuditItemQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.case}: {self.profile}"
