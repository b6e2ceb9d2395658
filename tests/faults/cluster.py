"""Real workers on real servers, and ways to catch a run at a known point."""

from contextlib import contextmanager
from datetime import timedelta
from zlib import crc32

import dj_database_url
import psycopg
from django.db import connections
from django.db.utils import ConnectionHandler
from django.utils import timezone

from annotation.models import Case
from lead_site.celery import app
from matching.jobs import board
from matching.models import Job, Link, Run
from tests.processes import Installation, wait_for

LEASE_SECONDS = 4


class Cluster(Installation):
    def __init__(self, postgres, redis, folder):
        services = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "LEAD_HOME": str(folder / "home")}
        super().__init__(services | {"LEAD_LEASE_SECONDS": str(LEASE_SECONDS)}, folder)
        self.postgres, self.redis, self.folder = postgres, redis, folder
        self._workers = []

    @contextmanager
    def connected(self, blocker, database_url=None):
        """Points this process at the cluster's servers, in place of the suite's."""
        usual = connections["default"]
        database = dj_database_url.parse(database_url or self.postgres.url)
        connections["default"] = ConnectionHandler({"default": database})["default"]
        app.conf.broker_write_url = self.redis.url
        try:
            with blocker.unblock():
                yield
        finally:
            connections["default"].close()
            connections["default"], app.conf.broker_write_url = usual, None

    def workers(self, count):
        """Exactly so many, of which those already there are kept: starting one is slow."""
        alive = [worker for worker in self._workers if worker.poll() is None]
        for worker in alive[count:]:
            worker.kill()
            worker.wait()
        self._workers = alive[:count] + [self.start("worker", "--concurrency", 2) for _ in range(count - len(alive))]
        return self._workers

    @contextmanager
    def holding(self, lock):
        """Takes a lock, and gives a function that waits until so many processes are held up by it."""
        holder = psycopg.connect(self.postgres.url)
        try:
            holder.execute(lock)
            waiting = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted"
            yield lambda count=1: wait_for(lambda: holder.execute(waiting).fetchone()[0] >= count)
        finally:
            holder.close()

    def before_publishing(self):
        """Holds a run when all of its candidates are stored."""
        return self.holding(f"SELECT pg_advisory_xact_lock({crc32(b'links')})")

    def while_publishing(self):
        """Holds a run in the transaction that publishes it, when its links are written and its cases are not."""
        return self.holding(f"LOCK TABLE {Case._meta.db_table} IN SHARE MODE")


def outcome():
    """All that curators see of a run."""
    candidates = Run.objects.current("scopus").candidates.order_by("academic", "profile")
    return (
        list(candidates.values_list("academic", "profile", "probability", "decision", "stage", "evidence")),
        sorted(Link.objects.values_list("academic", "profile", "origin")),
        sorted(Case.objects.values_list("academic", "state", "reason")),
    )


def reaches(job, *states):
    def reached():
        job.refresh_from_db()
        return job.state in states

    return wait_for(reached)


def succeeds(job):
    reaches(job, "done", "failed")
    assert job.state == "done", job.error
    return True


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))
    board.reclaim_lapsed()
    job.refresh_from_db()


def lapse(job):
    """What becomes of a job whose process stays silent, without the wait."""
    expire(job)
    expire(job)
