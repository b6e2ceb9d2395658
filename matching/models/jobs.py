from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """A call of a function that may be repeated from its start. A job's steps are jobs too."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    OPEN = (State.WAITING, State.RUNNING)

    function = models.TextField()
    arguments = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="steps")
    fingerprint = models.CharField(max_length=32, blank=True, help_text="Finds a step again when its parent resumes.")
    queue = models.CharField(max_length=16, default="default")
    lane = models.CharField(max_length=32, blank=True, help_text="Jobs of one lane run one at a time.")
    attached = models.BooleanField(default=False, help_text="A command runs it, and it ends with that command.")
    requested_by = models.TextField(blank=True)

    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    holder = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    suspected = models.BooleanField(default=False, help_text="Its lease ran out, and was extended once.")
    not_before = models.DateTimeField(default=timezone.now)
    woken_at = models.DateTimeField(default=timezone.now)
    lapses = models.PositiveSmallIntegerField(default=0, help_text="How often its process died.")

    activity = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    timings = models.JSONField(default=list, help_text="Pairs of activity and seconds.")
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, help_text="Its last attempt's start.")
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lane"], condition=models.Q(state="running") & ~models.Q(lane=""), name="one_job_per_lane"
            ),
            models.UniqueConstraint(fields=["parent", "fingerprint"], name="one_step_per_call"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def kind(self) -> str:
        return self.function.rpartition(".")[2]

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN
