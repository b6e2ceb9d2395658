from django.db import models

from matching.models.profiles import Source


class RunQuerySet(models.QuerySet["Run"]):
    def current(self, source: str) -> "Run | None":
        """The last complete run, which is the only one that curators see."""
        return self.filter(source=source, published_at__isnull=False).order_by("-published_at").first()


class Run(models.Model):
    job = models.OneToOneField("Job", models.PROTECT, related_name="run")
    source = models.CharField(max_length=16, choices=Source)
    method = models.CharField(max_length=16)
    parameters = models.JSONField(default=dict)
    inputs = models.JSONField(default=dict)
    summary = models.JSONField(default=dict)
    published_at = models.DateTimeField(null=True, help_text="Empty while unfinished, and for a file of pairs.")

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Candidate(models.Model):
    """A run's outcome for one pair; the values are those of matching.methods.problem."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="candidates", db_index=False)
    academic = models.ForeignKey("Academic", models.CASCADE, related_name="candidates")
    profile = models.ForeignKey("Profile", models.PROTECT, related_name="candidates")
    probability = models.FloatField()
    predicted = models.BooleanField()
    decision = models.CharField(max_length=16)
    stage = models.CharField(max_length=32)
    reason = models.CharField(max_length=32, blank=True)
    evidence = models.JSONField(default=list, help_text="Findings: objects of kind, stance and values.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "academic", "profile"], name="one_candidate_per_pair")]
        indexes = [
            models.Index(
                fields=["run", "decision", "-probability"], condition=models.Q(predicted=True), name="likeliest"
            )
        ]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}"
