import os
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from matching.errors import Refused
from matching.jobs import Postpone, Work, board, cancel, retry, run_here, submit
from matching.jobs.work import perform
from matching.models import Job
from tests.faults.cluster import expire, lapse
from tests.processes import wait_for

pytestmark = pytest.mark.django_db
calls = []


def square(work, number):
    calls.append(number)
    if number < 0:
        raise Refused("No negative numbers.")
    work.progress("Squaring")
    return number**2


def squares(work, numbers):
    return work.gather("Squaring all", square, [{"number": number} for number in numbers])


def squares_elsewhere(work, numbers):
    return work.gather("Squaring all", square, [{"number": number} for number in numbers], queue="llm")


def crash(work):
    raise ValueError("a secret")


def park(work):
    raise Postpone(timezone.now() + timedelta(hours=1), "The quota is spent")


def cancel_itself(work):
    cancel(work.job)
    work.progress("Going on")
    calls.append("went on")


def process_id(work):
    return os.getpid()


@pytest.fixture(autouse=True)
def no_calls_yet():
    calls.clear()


def test_a_command_needs_no_worker_even_for_steps():
    assert run_here(squares, {"numbers": [3, 1, 3, 2]}) == [9, 1, 9, 4]
    assert sorted(calls) == [1, 2, 3]
    assert [activity for activity, _ in Job.objects.get(parent=None).timings] == ["Squaring all"]


def test_a_message_that_arrives_twice_runs_the_job_once():
    job = submit(square, {"number": 2})
    assert [perform(job.pk), perform(job.pk)] == [True, False]
    assert calls == [2]


def test_a_failed_step_fails_its_job_and_a_retry_keeps_the_steps_that_were_done():
    job = submit(squares, {"numbers": [-1, 2]})
    perform(job.pk)
    retry(job)
    perform(job.pk)
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "No negative numbers.")
    assert calls == [2, -1, -1]


def test_a_crash_is_visible_but_its_text_stays_in_the_log():
    with pytest.raises(Refused, match="Unexpected ValueError") as refusal:
        run_here(crash, {})
    assert "secret" not in str(refusal.value)


def test_a_parked_job_says_why_and_is_not_taken_early():
    job = submit(park, {})
    assert [perform(job.pk), perform(job.pk)] == [True, False]
    job.refresh_from_db()
    assert (job.state, job.activity) == ("waiting", "The quota is spent")


def test_a_cancelled_job_stops_at_its_next_report():
    with pytest.raises(Refused, match="cancelled"):
        run_here(cancel_itself, {})
    assert calls == []


def test_a_lane_takes_one_job_at_a_time_and_is_freed_when_its_worker_dies():
    first, second = (submit(square, {"number": number}, lane="link") for number in (1, 2))
    board.claim(first.pk)
    assert not perform(second.pk)
    lapse(first)
    assert perform(second.pk) and perform(first.pk)
    assert calls == [2, 1]


def test_a_job_that_kills_every_worker_fails_in_the_end():
    job = submit(square, {"number": 1})
    while board.claim(job.pk):
        lapse(job)
    assert (job.state, job.lapses) == ("failed", board.MAX_LAPSES)


def test_a_killed_commands_job_is_not_resumed_behind_its_back():
    job = Job.objects.create(function=board.name_of(square), attached=True)
    board.claim(job.pk)
    lapse(job)
    assert job.state == "failed"


def test_a_process_that_could_not_renew_its_lease_gets_a_chance_to():
    job = board.claim(submit(square, {"number": 1}).pk)
    for _ in range(3):
        expire(job)
        Work(job).check()
    assert (job.state, job.lapses) == ("running", 0)


def test_the_steps_of_a_killed_command_do_not_wait_for_ever():
    job = Job.objects.create(function=board.name_of(squares), attached=True)
    step = Job.objects.create(function=board.name_of(square), parent=job)
    board.claim(job.pk)
    lapse(job)
    step.refresh_from_db()
    assert step.state == "cancelled"


def test_steps_for_a_queue_that_nobody_serves_are_done_by_the_job_itself(settings, monkeypatch):
    settings.LEAD_LEASE_SECONDS = 0.1
    monkeypatch.setattr(board, "new_lease", lambda: {"lease_until": timezone.now() + timedelta(hours=1)})
    job = submit(squares_elsewhere, {"numbers": [2, 3]})
    perform(job.pk)
    job.refresh_from_db()
    assert job.result == [4, 9]


def test_a_sweep_reaches_every_job_however_many_are_stuck_before_it(monkeypatch):
    woken = set()
    monkeypatch.setattr(board, "wake", lambda job: woken.add(job.pk))
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.bulk_create(Job(function="stuck", woken_at=long_ago) for _ in range(70))
    for _ in range(2):
        board.sweep()
        Job.objects.update(woken_at=F("woken_at") - timedelta(minutes=1))
    assert len(woken) == 70


def test_steps_are_dropped_a_while_after_their_job_is_done_but_kept_for_one_that_can_resume():
    run_here(squares, {"numbers": [2]})
    with pytest.raises(Refused):
        run_here(squares, {"numbers": [-1]})
    Job.objects.update(finished_at=timezone.now() - board.STEPS_KEPT)
    run_here(squares, {"numbers": [3]})
    assert sorted(step.arguments["number"] for step in Job.objects.exclude(parent=None)) == [-1, 3]


@pytest.mark.django_db(transaction=True)
def test_a_real_worker_does_submitted_jobs_and_finds_those_whose_message_was_lost(worker):
    woken = submit(process_id, {})
    lost = Job.objects.create(function=woken.function, woken_at=timezone.now() - timedelta(hours=1))
    wait_for(lambda: Job.objects.filter(pk__in=[woken.pk, lost.pk], state="done").count() == 2)
    assert set(Job.objects.values_list("result", flat=True)) == {worker.pid}
