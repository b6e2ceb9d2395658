"""A job's changes of state. Each is a conditional update, so a message that arrives twice does nothing."""

import logging
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils import timezone

from matching.models import Job

logger = logging.getLogger(__name__)
State = Job.State
MAX_LAPSES = 3


def lease() -> timedelta:
    return timedelta(seconds=settings.LEAD_LEASE_SECONDS)


def lease_end() -> datetime:
    return timezone.now() + lease()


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
            claimed = due.update(
                state=State.RUNNING, holder=uuid.uuid4(), lease_until=lease_end(), started_at=timezone.now()
            )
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
    if stopped.update(state=State.WAITING, attached=False, lapses=0, error="", finished_at=None):
        wake(job)


def reclaim_lapsed() -> None:
    """Takes jobs back from processes that died."""
    now = timezone.now()
    lapsed = Job.objects.filter(Q(state=State.RUNNING) | Q(state=State.WAITING, attached=True), lease_until__lt=now)
    if lapsed.exists():
        failed = {"state": State.FAILED, "finished_at": now}
        lapsed.filter(attached=True).update(**failed, error="The command that ran it was stopped.")
        lapsed.filter(lapses__gte=MAX_LAPSES).update(**failed, error="Its worker died each time; is memory short?")
        lapsed.update(state=State.WAITING, holder=None, lapses=F("lapses") + 1)


def sweep() -> None:
    """Wakes workers for jobs whose message was lost, whose worker died, or whose time has come."""
    reclaim_lapsed()
    now = timezone.now()
    overdue = Job.objects.filter(
        Q(parent=None) | Q(parent__state__in=Job.OPEN),
        state=State.WAITING,
        attached=False,
        not_before__lte=now,
        woken_at__lt=now - lease() / 4,
    )
    for job in list(overdue.order_by("pk")[:50]):
        if overdue.filter(pk=job.pk).update(woken_at=now):
            wake(job)
