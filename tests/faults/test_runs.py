"""Whatever befalls a run, curators see the last complete one, and the run ends as an undisturbed one does."""

import os
import shutil

from django.db import connection

from lead_site.celery import app
from matching.cascade import read_options
from matching.jobs import retry, submit
from matching.linking import LANE, link, start_run
from matching.models import Job, Run, StoredPaper
from matching.papers import matrices
from tests.faults.cluster import outcome, reaches, succeeds
from tests.processes import free_port, wait_for


def begin():
    return start_run("scopus", read_options({}), "admin")


def link_in_parts(work):
    """A run that fans out, as one over a larger corpus does."""
    usual, matrices.PAPERS_IN_A_PART = matrices.PAPERS_IN_A_PART, 200
    try:
        return link(work, "scopus", {})
    finally:
        matrices.PAPERS_IN_A_PART = usual


def process_id(work):
    return os.getpid()


def test_a_worker_is_killed_halfway_through_publishing(site):
    [worker] = site.workers(1)
    with site.while_publishing() as held:
        job = begin()
        held()
        assert outcome() == site.earlier
        worker.kill()
        worker.wait()
    assert outcome() == site.earlier
    site.workers(1)
    assert succeeds(job) and job.lapses >= 1
    assert outcome() == site.undisturbed


def test_redis_restarts_during_a_run_and_loses_the_next_ones_message(site):
    [worker] = site.workers(1)
    with site.before_publishing() as held:
        first = begin()
        held()
        site.redis.stop()
        second = submit(process_id, {})
    try:
        assert succeeds(first)
    finally:
        site.redis.start()
    assert succeeds(second) and second.result == worker.pid
    assert outcome() == site.undisturbed


def test_postgresql_restarts_during_a_run(site):
    [worker] = site.workers(1)
    with site.while_publishing() as held:
        job = begin()
        held()
        site.postgres.stop()
    site.postgres.start()
    connection.close()
    assert outcome() in (site.earlier, site.undisturbed)
    reaches(job, "done", "failed")
    # It resumes by itself, unless the server was back in time to be told of the failure.
    if job.error.startswith("Storage failed"):
        retry(job)
    assert succeeds(job) and worker.poll() is None
    assert outcome() == site.undisturbed
    assert site.postgres.password not in site.log.read_text()


def test_a_task_is_delivered_before_during_and_after_its_run(site):
    site.workers(1)

    def deliver_again():
        with app.connection_for_write() as broker:
            app.send_task("perform", [job.pk], queue="default", connection=broker)
        assert succeeds(submit(process_id, {}))  # It was sent later, so the worker has seen the other.

    with site.before_publishing() as held:
        job = begin()
        deliver_again()
        held()
        job.refresh_from_db()
        holder = job.holder
        deliver_again()
    assert succeeds(job)
    deliver_again()
    assert Job.objects.filter(pk=job.pk, state="done", holder=holder, finished_at=job.finished_at).exists()
    assert outcome() == site.undisturbed


def test_a_run_from_the_site_and_one_from_the_command_line_take_turns(site):
    site.workers(1)
    with site.before_publishing() as held:
        first = begin()
        command = site.start("link")
        held()
        wait_for(Job.objects.filter(pk__gt=first.pk, lane=LANE).exists)
        both = Job.objects.filter(pk__gte=first.pk, lane=LANE)
        assert sorted(job.state for job in both) == ["running", "waiting"]
        assert outcome() == site.earlier
    assert command.wait() == 0 and succeeds(first)
    earlier, later = both.order_by("started_at")
    assert earlier.finished_at <= later.started_at and Run.objects.current("scopus").job == later
    assert outcome() == site.undisturbed


def test_a_killed_commands_run_does_not_stay_running_even_with_no_worker(site):
    site.workers(0)
    server = site.start("serve", "--port", free_port())
    with site.while_publishing() as held:
        command = site.start("link")
        held()
        command.kill()
        command.wait()
    job = Job.objects.filter(lane=LANE).latest("pk")
    reaches(job, "failed")
    assert "was stopped" in job.error and outcome() == site.earlier
    server.kill()
    retry(job)
    site.workers(1)
    assert succeeds(job) and outcome() == site.undisturbed


def test_one_worker_or_four_give_the_same_result(site):
    for count in (1, 4):
        shutil.rmtree(site.folder / "home" / "matrices", ignore_errors=True)
        site.workers(count)
        with site.holding(f"LOCK TABLE {StoredPaper._meta.db_table}") as held:
            job = submit(link_in_parts, {}, lane=LANE)
            held(2 * count)  # Every thread of every worker has taken a step.
        assert succeeds(job) and job.steps.count() > 8
        assert outcome() == site.undisturbed
    site.workers(1)
