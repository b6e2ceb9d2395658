"""Doing a job: its lease, its progress and its steps."""

import json
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from xxhash import xxh3_128_hexdigest

from matching.errors import Refused
from matching.jobs import board
from matching.models import Job

logger = logging.getLogger(__name__)
State = Job.State
Watcher = Callable[[str, int, int | None], None]
REPORT_SECONDS = 1.0
POLL_SECONDS = 0.2


class Postpone(Exception):
    """Parks the job, which starts again from its top at `until`."""

    def __init__(self, until: datetime, reason: str) -> None:
        super().__init__(reason)
        self.until = until


class Stopped(Exception):
    """The job was cancelled, or given to another process."""


class Work:
    """What a job's function is given."""

    def __init__(self, job: Job, watcher: Watcher | None = None, *, in_command: bool = False) -> None:
        self.job = job
        self._watcher = watcher
        self._in_command = in_command
        self._row = Job.objects.filter(pk=job.pk, holder=job.holder, state=State.RUNNING)
        self._activity = ""
        self._seconds: dict[str, float] = {}
        self._since = self._reported = time.monotonic()

    def progress(self, activity: str, done: int = 0, total: int | None = None) -> None:
        """Says what is going on, times it, and stops a cancelled job. It is cheap enough for a loop."""
        if self._watcher:
            self._watcher(activity, done, total)
        if activity != self._activity or time.monotonic() - self._reported > REPORT_SECONDS:
            self._clock(activity)
            self.check(activity=activity, done=done, total=total)

    def check(self, **changes: Any) -> None:
        """Stops unless the job is still this process's. Call it inside the transaction that publishes results."""
        self._reported = time.monotonic()
        if not self._row.update(**board.new_lease(), **changes):
            raise Stopped

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that a process which was taken for dead, and replaced, cannot enter."""
        with transaction.atomic():
            self.check()
            yield

    def gather(
        self, activity: str, function: Callable[..., Any], calls: Sequence[dict[str, Any]], *, queue: str = "default"
    ) -> list[Any]:
        """The results of `function(work, **call)` for each call, made as steps by whichever workers are free."""
        name = board.name_of(function)
        prints = [xxh3_128_hexdigest(json.dumps([name, call], sort_keys=True).encode()) for call in calls]
        Job.objects.bulk_create(
            [
                Job(parent=self.job, fingerprint=fingerprint, function=name, arguments=call, queue=queue)
                for fingerprint, call in zip(prints, calls, strict=True)
            ],
            ignore_conflicts=True,
        )
        steps = self.job.steps.filter(fingerprint__in=prints).order_by("pk")
        if settings.REDIS_URL or not self._in_command:
            for step in list(steps.filter(state=State.WAITING).only("queue")):
                board.wake(step)
        # Helping means that no worker is needed. A worker keeps off another queue until nobody seems to serve it.
        helps = self._in_command or queue == self.job.queue
        patient_until = time.monotonic() + board.lease().total_seconds()
        while (states := Counter(steps.values_list("state", flat=True))).keys() - {State.DONE}:
            self.progress(activity, states[State.DONE], states.total())
            if failed := steps.filter(state__in=(State.FAILED, State.CANCELLED)).first():
                raise Refused(failed.error or "A step was cancelled.")
            free = steps.filter(state=State.WAITING, not_before__lte=timezone.now()).values_list("pk", flat=True).last()
            helps = helps or (time.monotonic() > patient_until and not board.is_attended(queue=queue))
            if not (free and helps and perform(free, in_command=self._in_command)):
                time.sleep(POLL_SECONDS)
                board.reclaim_lapsed()
        results = dict(steps.values_list("fingerprint", "result"))
        return [results[fingerprint] for fingerprint in prints]

    def finish(self, state: str, **changes: Any) -> None:
        self._clock("")
        timings = [[activity, round(seconds, 3)] for activity, seconds in self._seconds.items() if activity]
        finished_at = None if state == State.WAITING else timezone.now()
        if self._row.update(state=state, timings=timings, finished_at=finished_at, **changes) and finished_at:
            self.job.steps.filter(state__in=Job.OPEN).update(state=State.CANCELLED, finished_at=finished_at)

    def _clock(self, next_activity: str) -> None:
        now = time.monotonic()
        self._seconds[self._activity] = self._seconds.get(self._activity, 0) + now - self._since
        self._activity, self._since = next_activity, now


def perform(job_id: int, watcher: Watcher | None = None, *, in_command: bool = False) -> bool:
    """Does the job here, unless it is not due or someone else has it."""
    job = board.claim(job_id)
    if job is None:
        return False
    work = Work(job, watcher, in_command=in_command)
    try:
        with _keeping_lease(pk=job.pk, holder=job.holder):
            result = import_string(job.function)(work, **job.arguments)
        work.finish(State.DONE, result=result, activity="")
        if job.parent_id is None:
            board.forget_old_steps()
    except Stopped:
        pass
    except Postpone as pause:
        work.finish(State.WAITING, not_before=pause.until, activity=str(pause))
    except Refused as refusal:
        work.finish(State.FAILED, error=str(refusal))
    except (OSError, DatabaseError) as fault:
        # If the database is gone this fails too, and the job is taken up again when its lease ends.
        try:
            work.finish(State.FAILED, error=f"Storage failed: {' '.join(str(fault).split())}")
        except DatabaseError:
            raise fault from None
    except Exception as fault:
        logger.exception("Job %s crashed.", job.pk)
        work.finish(State.FAILED, error=f"Unexpected {type(fault).__name__}; the log has the details.")
    return True


def run_here(
    function: Callable[..., Any], arguments: dict[str, Any], watcher: Watcher | None = None, **options: Any
) -> Any:
    """Like `submit`, but does the job in this process and gives its result."""
    job = Job.objects.create(
        function=board.name_of(function), arguments=arguments, attached=True, **board.new_lease(), **options
    )
    try:
        with _keeping_lease(pk=job.pk):
            while job.is_open:
                board.reclaim_lapsed()
                if not perform(job.pk, watcher, in_command=True):
                    if watcher:
                        watcher(job.activity or "Waiting for another job to end", 0, None)
                    time.sleep(POLL_SECONDS)
                job.refresh_from_db()
    except KeyboardInterrupt:
        board.cancel(job)
        raise
    if job.state != State.DONE:
        raise Refused(job.error or "The job was cancelled.")
    return job.result


@contextmanager
def _keeping_lease(**job: Any) -> Iterator[None]:
    """Renews a lease from a thread, since the work itself may be silent for minutes."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(board.lease().total_seconds() / 5):
            with suppress(DatabaseError):
                Job.objects.filter(state__in=Job.OPEN, **job).update(**board.new_lease())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
