"""What is before curators. annotation/cases.py keeps these rows in step with runs, doubts and judgements."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from matching.models import Academic, Source


class Outcome(models.TextChoices):
    FOUND = "found", _("Profile found")
    NONE = "none", _("None of these")
    ABSENT = "absent", _("Not in the source")
    MIXED = "mixed", _("The profile mixes several people")
    CANNOT_TELL = "cannot_tell", _("Cannot tell")


class Purpose(models.TextChoices):
    REVIEW = "review", _("Review")
    SECOND = "second", _("Second review")
    ADJUDICATION = "adjudication", _("Adjudication")
    AUDIT = "audit", _("Audit")
    BULK = "bulk", _("Confirmed in bulk")
    IMPORTED = "imported", _("Imported")


# Made without sight of the machine's answer or a colleague's.
BLIND = (Purpose.SECOND, Purpose.AUDIT)


class Case(models.Model):
    """One academic in one source. After a source's first run, everyone whom it saw has one."""

    class State(models.TextChoices):
        OPEN = "open", _("To review")
        SEARCH = "search", _("No profile found")
        SECOND = "second", _("Awaiting a second review")
        DISPUTED = "disputed", _("Awaiting an adjudicator")
        UNSURE = "unsure", _("Nobody could tell")
        DONE = "done", _("Decided")
        LINKED = "linked", _("Linked without review")
        WAITING = "waiting", _("Not looked for yet")

    class Reason(models.TextChoices):
        # A run's reasons: matching.methods.problem.Reason.
        UNSURE = "unsure", _("The evidence is not clear")
        NO_PAPERS = "no_papers", _("The profile has no stored papers")
        LOW_OVERLAP = "low_overlap", _("Few references are shared with the field")
        THIN_FIELD = "thin_field", _("Too little is known about the field")
        ELSEWHERE = "elsewhere", _("The papers come from another university")
        NAMESAKES = "namesakes", _("Namesakes compete for the profile")
        MIXED = "mixed", _("The profile may mix several people")
        LLM_UNSURE = "llm_unsure", _("The language model was unsure")
        LLM_FAILED = "llm_failed", _("The language model gave no answer")
        # Doubts: matching.models.Doubt.Reason.
        CLASH = "clash", _("Another academic also claims the profile")
        MERGED = "merged", _("The source has merged the profile with another")
        SPLIT = "split", _("The source has split the profile")
        GONE = "gone", _("The source has removed the profile")
        # What became of earlier answers.
        DIVIDED = "divided", _("The academic turned out to be two people")
        NEW_MATCH = "new_match", _("A profile has turned up since a curator found none")
        DISAGREEMENT = "disagreement", _("Curators disagree")
        # Why there is no profile.
        NO_CANDIDATE = "no_candidate", _("No profile bears the name")
        NO_MATCH = "no_match", _("No profile with the name fits")
        TAKEN = "taken", _("The likely profile belongs to someone else")
        REJECTED = "rejected", _("A curator rejected the candidates")
        NOT_FETCHED = "not_fetched", _("Not fetched yet")
        NOT_RUN = "not_run", _("Waiting for the next run")

    academic = models.ForeignKey(Academic, models.PROTECT, related_name="cases", db_index=False)
    source = models.CharField(max_length=16, choices=Source)
    state = models.CharField(max_length=16, choices=State)
    reason = models.CharField(max_length=32, choices=Reason, blank=True)
    priority = models.SmallIntegerField(help_text="The higher, the more useful an answer.")
    stamp = models.BigIntegerField(help_text="A hash of what is asked and answered: it tells a stale screen.")

    # What its judgements come to. Defaults are the database's, since rows are inserted in bulk.
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True, db_default="")
    searched = models.BooleanField(db_default=False, help_text="A curator has looked beyond the candidates.")
    awaits_second = models.BooleanField(db_default=False)
    revision = models.IntegerField(db_default=0, help_text="Grows with each judgement and undo.")

    claimed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    claimed_for = models.CharField(max_length=16, choices=Purpose, blank=True, db_default="")
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "source"], name="one_case_per_source")]
        indexes = [
            models.Index(fields=["source", "state", "-priority", "academic", "reason"], name="queue_order"),
            models.Index(fields=["claimed_by"], condition=models.Q(claimed_by__isnull=False), name="claims"),
        ]

    def __str__(self) -> str:
        return f"{self.academic} in {self.source}"


class Skip(models.Model):
    case = models.ForeignKey(Case, models.CASCADE, related_name="skips")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["curator", "case"], name="one_skip_per_case")]

    def __str__(self) -> str:
        return f"{self.curator} skips {self.case}"
