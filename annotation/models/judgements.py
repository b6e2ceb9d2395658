"""What curators have said, which is only ever added to, and what it comes to for each pair."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models.cases import Case, Outcome, Purpose
from lead_site.models import User
from matching.models import Profile


def key_of(curator: User | str) -> str:
    """Outlives the account. Imported labels have a name for a curator."""
    return f"import:{curator}" if isinstance(curator, str) else f"user:{curator.pk}"


class JudgementQuerySet(models.QuerySet["Judgement"]):
    def standing(self) -> "JudgementQuerySet":
        """A retired judgement still speaks for the profiles that its successors leave out; an undone one for none."""
        return self.filter(undone_at=None)

    def live(self) -> "JudgementQuerySet":
        return self.standing().filter(retired_at=None)

    def involving(self, curator: User) -> "JudgementQuerySet":
        """Those that bar a curator from a second review: undoing an answer does not undo what was seen."""
        return self.filter(models.Q(undone_at=None) | models.Q(machine_in_view=True), curator_key=key_of(curator))


class Judgement(models.Model):
    """One curator's answer to one case. Later events add their times to it, and change nothing that it says."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="judgements")
    curator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="judgements", db_index=False
    )
    curator_key = models.TextField(help_text="'user:' and the account's number, or 'import:' and a name.")
    curator_name = models.TextField()
    purpose = models.CharField(max_length=16, choices=Purpose)
    outcome = models.CharField(max_length=16, choices=Outcome)
    note = models.TextField(blank=True)
    evidence = models.JSONField(default=dict, help_text="A copy of what was shown.")
    machine_in_view = models.BooleanField(null=True, help_text="Unknown for imported labels.")
    searched = models.BooleanField(default=False)
    wants_second = models.BooleanField(default=False)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)

    batch = models.UUIDField(db_index=True, help_text="Judgements made in one step are undone in one.")
    key = models.CharField(max_length=200, blank=True, help_text="The client's, so that a retry is applied once.")
    digest = models.CharField(max_length=16, blank=True, help_text="Of the request that came with the key.")

    retired_at = models.DateTimeField(null=True, help_text="When its curator judged the case again.")
    undone_at = models.DateTimeField(null=True)
    undone_by = models.TextField(blank=True)
    merged_at = models.DateTimeField(null=True, help_text="When its academic was merged into this case's.")
    divided_at = models.DateTimeField(null=True, help_text="When its academic turned out to be two people.")

    objects = JudgementQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case", "curator_key"],
                condition=models.Q(retired_at=None, undone_at=None),
                name="one_live_judgement_per_curator",
            ),
            models.UniqueConstraint(fields=["curator_key", "key"], condition=~models.Q(key=""), name="applied_once"),
        ]
        indexes = [
            models.Index(fields=["curator", "made_at"], name="judgements_by_curator"),
            models.Index(fields=["purpose", "case"], name="judgements_by_purpose"),
        ]

    def __str__(self) -> str:
        return f"{self.curator_name} on {self.case}"


class Answer(models.Model):
    """What a judgement says of one profile."""

    class Value(models.TextChoices):
        YES = "yes", _("Yes")
        NO = "no", _("No")
        UNSURE = "unsure", _("Cannot tell")
        MIXED = "mixed", _("Mixes several people")
        SOME = "some", _("Some of its papers")

    judgement = models.ForeignKey(Judgement, models.PROTECT, related_name="answers", db_index=False)
    profile = models.ForeignKey(Profile, models.PROTECT, related_name="+", db_index=False)
    value = models.CharField(max_length=16, choices=Value)
    papers = models.JSONField(default=list, help_text="Paper ids, for the answer 'some'.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judgement", "profile"], name="one_answer_per_profile")]

    def __str__(self) -> str:
        return f"{self.profile}: {self.value}"


class JudgedPair(models.Model):
    """A verdict with its provenance, or the reason why the pair has none. annotation/verdicts.py derives these."""

    class Status(models.TextChoices):
        SETTLED = "settled", _("Settled")
        UNSURE = "unsure", _("Nobody could tell")
        DISPUTED = "disputed", _("Disputed")
        DIVIDED = "divided", _("To be judged again")

    class How(models.TextChoices):
        SINGLE = "single", _("One curator")
        AGREED = "agreed", _("Independent curators agreed")
        ADJUDICATED = "adjudicated", _("Adjudicated")
        BULK = "bulk", _("Confirmed in bulk")
        IMPORTED = "imported", _("Imported")

    case = models.ForeignKey(Case, models.CASCADE, related_name="pairs", db_index=False)
    profile = models.ForeignKey(Profile, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=16, choices=Status)
    answer = models.CharField(max_length=16, choices=Answer.Value, blank=True, help_text="Empty unless settled.")
    papers = models.JSONField(default=list)
    how = models.CharField(max_length=16, choices=How)
    curators = models.JSONField(default=list, help_text="Those who decided: pairs of key and name.")
    machine_in_view = models.BooleanField(null=True, help_text="For any of them.")
    decided_at = models.DateTimeField()
    answered_at = models.DateTimeField(help_text="When anyone last answered, which lays earlier doubts to rest.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "profile"], name="one_row_per_judged_pair")]

    def __str__(self) -> str:
        return f"{self.case}: {self.profile}: {self.answer or self.status}"
