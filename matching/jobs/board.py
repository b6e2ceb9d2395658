"""A job's changes of state. Each is a conditional update, so a message that arrives twice does nothing."""

import logging
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from matching.models import Job

logger = logging.getLogger(__name__)
State = Job.State
MAX_LAPSES = 3
STEPS_KEPT = timedelta(days=1)


def lease() -> timedelta:
    return timedelta(seconds=settings.LEAD_LEASE_SECONDS)


def new_lease() -> dict[str, Any]:
    return {"lease_until": timezone.now() + lease(), "suspected": False}


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def submit(function: Callable[..., Any], arguments: dict[str, Any], **options: Any) -> Job:
    """Has a worker call `function(work, **arguments)`. Options are the job's `lane`, `queue` and `requested_by`."""
    job = Job.objects.create(function=name_of(function), arguments=arguments, **options)
    wake(job)
    return job


def wake(job: Job) -> None:
    def send() -> None:
        # Imported here because a command that runs its own job need not wait for Celery to load.
        from kombu.exceptions import OperationalError

        from lead_site.celery import app

        try:
            with app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=0)
                app.send_task("perform", [job.pk], queue=job.queue, connection=broker, retry=False)
        except OperationalError:
            logger.warning("The broker did not take job %s; a worker's sweep will find it.", job.pk)

    transaction.on_commit(send, robust=True)


def claim(job_id: int) -> Job | None:
    due = Job.objects.filter(pk=job_id, state=State.WAITING, not_before__lte=timezone.now())
    try:
        with transaction.atomic():
            claimed = due.update(state=State.RUNNING, holder=uuid.uuid4(), started_at=timezone.now(), **new_lease())
            return Job.objects.get(pk=job_id) if claimed else None
    except IntegrityError:  # Its lane is taken.
        return None


def cancel(job: Job) -> None:
    """Its process notices at its next report of progress."""
    with_steps = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=Job.OPEN)
    with_steps.update(state=State.CANCELLED, finished_at=timezone.now())


def retry(job: Job) -> None:
    """Resumes a job that failed or was cancelled. Steps that were done stay done."""
    stopped = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=(State.FAILED, State.CANCELLED))
    if stopped.update(
        state=State.WAITING, attached=False, lapses=0, error="", finished_at=None, not_before=timezone.now()
    ):
        wake(job)


def reclaim_lapsed() -> None:
    """Takes jobs back from processes that died."""
    held = Job.objects.filter(Q(state=State.RUNNING) | Q(state=State.WAITING, attached=True))
    if not held.filter(lease_until__lt=timezone.now()).exists():
        return
    with transaction.atomic():
        now = timezone.now()
        # A row is locked while its job publishes.
        late = held.filter(lease_until__lt=now).select_for_update(skip_locked=True).values_list("pk", flat=True)
        lapsed = held.filter(pk__in=list(late))
        failed = {"state": State.FAILED, "finished_at": now}
        dead = lapsed.filter(suspected=True)
        dead.filter(attached=True).update(**failed, error="The command that ran it was stopped.")
        dead.filter(lapses__gte=MAX_LAPSES).update(**failed, error="It was cut off each time; is memory or disk short?")
        dead.update(state=State.WAITING, holder=None, lapses=F("lapses") + 1)
        # After the database was away or the laptop asleep, a live process has had no chance to renew: give it one.
        lapsed.update(suspected=True, lease_until=now + lease() / 3)
        orphans = Job.objects.filter(state__in=Job.OPEN, parent__state=State.FAILED)
        orphans.update(state=State.CANCELLED, finished_at=now)


def sweep() -> None:
    """Wakes workers for jobs whose message was lost, whose worker died, or whose time has come."""
    reclaim_lapsed()
    now = timezone.now()
    overdue = _due().filter(woken_at__lt=now - lease() / 4)
    for job in list(overdue.order_by("woken_at").only("queue")[:50]):
        if overdue.filter(pk=job.pk).update(woken_at=now):
            wake(job)


def is_attended(**jobs: Any) -> bool:
    """Whether some process is at work on such jobs, or lately was."""
    now = timezone.now()
    at_work = Q(state=State.RUNNING, lease_until__gt=now, suspected=False)
    return Job.objects.filter(at_work | Q(state=State.DONE, finished_at__gt=now - lease()), **jobs).exists()


def is_stalled() -> bool:
    """Work is due and nobody takes it: the workers or the broker are down."""
    return _due().filter(not_before__lt=timezone.now() - lease()).exists() and not is_attended()


def forget_old_steps() -> None:
    """A job that is done never resumes, so it has no more use for its steps' results."""
    Job.objects.filter(parent__state=State.DONE, parent__finished_at__lt=timezone.now() - STEPS_KEPT).only(
        "pk"
    ).delete()


def _due() -> QuerySet[Job]:
    waiting = Job.objects.filter(state=State.WAITING, attached=False, not_before__lte=timezone.now())
    return waiting.filter(Q(parent=None) | Q(parent__state__in=Job.OPEN))
