"""What people have settled, and the links that follow from it. matching/links.py writes these tables."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from matching.models.profiles import Source


class Verdict(models.Model):
    class Answer(models.TextChoices):
        YES = "yes"
        NO = "no"
        MIXED = "mixed"
        SOME = "some", "Some of its papers"
        # Disputed, or nobody could tell: people have no answer, and a run may not give one in their place.
        WITHHELD = "withheld"

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="verdicts", db_index=False)
    profile = models.ForeignKey("Profile", models.PROTECT, related_name="verdicts")
    answer = models.CharField(max_length=16, choices=Answer)
    papers = models.JSONField(default=list, help_text="Paper ids, for the answer 'some'.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "profile"], name="one_verdict_per_pair")]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}: {self.answer}"


class Link(models.Model):
    class Origin(models.TextChoices):
        VERDICT = "verdict", _("Confirmed by a curator")
        REGISTRY = "registry", _("Given by the registry")
        RUN = "run", _("Automatic")

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="links", db_index=False)
    profile = models.ForeignKey("Profile", models.PROTECT, related_name="links")
    origin = models.CharField(max_length=16, choices=Origin)
    probability = models.FloatField(null=True, help_text="Only a run gives one.")
    whole = models.BooleanField(default=True)
    papers = models.JSONField(default=list, help_text="Paper ids, where the link is not whole.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["academic", "profile"], name="one_link_per_pair"),
            models.UniqueConstraint(fields=["profile"], condition=models.Q(whole=True), name="one_owner_per_profile"),
        ]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}"


class Doubt(models.Model):
    """A reason, other than a run's, for people to look at a pair. A clash lasts only as long as its rival claims."""

    class Reason(models.TextChoices):
        CLASH = "clash"
        MERGED = "merged"
        SPLIT = "split"
        GONE = "gone"

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="doubts")
    profile = models.ForeignKey("Profile", models.PROTECT, related_name="doubts")
    reason = models.CharField(max_length=16, choices=Reason)
    raised_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "profile", "reason"], name="one_doubt_per_reason")]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}: {self.reason}"


class HeldOut(models.Model):
    """A profile that is kept for evaluation: no pair with it is a seed or a training example."""

    source = models.CharField(max_length=16, choices=Source)
    author_id = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "author_id"], name="held_out_once")]

    def __str__(self) -> str:
        return self.author_id
