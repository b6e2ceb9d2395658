"""How long publishing a run keeps curators waiting, and what a judgement costs, in a country of invented rows."""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import django
from django.core.management import call_command
from django.db import connection
from django.test import Client

EVIDENCE = '[{"kind": "invented", "stance": "for", "values": {"text": "%s"}}]' % ("x" * 600)


def measure(name: str, work: Callable[[], Any], times: int = 1) -> None:
    seconds, cpu = [], []
    queries: list[int] = []

    def count(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        queries[-1] += "SAVEPOINT" not in sql
        return execute(sql, *arguments)

    for _ in range(times):
        queries.append(0)
        started, started_cpu = time.perf_counter(), time.process_time()
        with connection.execute_wrapper(count):
            work()
        seconds.append(1000 * (time.perf_counter() - started))
        cpu.append(1000 * (time.process_time() - started_cpu))
    print(f"{name:56}{statistics.median(seconds):8.0f}{statistics.median(cpu):8.0f}{max(queries):8}", flush=True)


def invent_run(academics: list[int], profiles: list[int], changed: float) -> Any:
    """Two candidates an academic. Runs differ from the first in the given share of their decisions."""
    from matching.database import insert_rows
    from matching.models import Candidate, Job, Run

    run = Run.objects.create(job=Job.objects.create(state=Job.State.DONE), source="scopus", method="auto")
    same, other = random.Random(0), random.Random(run.pk)
    rows = []
    for place, profile in enumerate(profiles):
        draw = same.random()
        draw = other.random() if other.random() < changed else draw
        decision = "match" if draw > 0.6 else "review" if draw > 0.53 else "no_match"
        rows.append((run.pk, academics[place // 2], profile, draw, draw > 0.5, decision, "learned", "", EVIDENCE))
    columns = ("probability", "predicted", "decision", "stage", "reason", "evidence")
    insert_rows(Candidate, ("run_id", "academic_id", "profile_id", *columns), rows)
    return run


def work(size: int) -> None:
    from annotation.agreement import set_second_share
    from annotation.audits import draw_audit
    from annotation.cases import refresh_cases
    from annotation.judging import Reply, judge, judge_many
    from annotation.queue import Queue, next_case
    from lead_site.models import Role, User
    from matching.linking import publish
    from matching.models import Academic
    from matching.profiles import profile_ids
    from matching.registry.fields import AREAS

    people = (Academic(given="Ada", surname=f"Inventata {n}", area=AREAS[n % len(AREAS)]) for n in range(size))
    academics = [person.pk for person in Academic.objects.bulk_create(people, batch_size=500)]
    profiles = sorted(profile_ids("scopus", map(str, range(2 * size))).values())
    own = {academic: profiles[2 * place : 2 * place + 2] for place, academic in enumerate(academics)}
    print(f"{size:,} academics, {len(profiles):,} candidates, {connection.vendor}; medians, in milliseconds")
    print(f"{'':56}{'wall':>8}{'CPU':>8}{'queries':>8}")
    measure("Publishing the first run", partial(publish, invent_run(academics, profiles, 0)))
    measure("Publishing a run that draws 5% of decisions anew", partial(publish, invent_run(academics, profiles, 0.05)))
    measure("  deriving every case again, alone", partial(refresh_cases, "scopus"))

    first, second = (User.objects.create_user(name, role=Role.ADMIN) for name in ("first", "second"))
    set_second_share(1, first)
    replies = [Reply(academic, dict.fromkeys(own[academic], "no")) for academic in academics[::15]]
    judge_many(first, "scopus", replies)
    judge_many(second, "scopus", replies[::2], purpose="second")
    measure("Drawing an audit of 600 pairs", partial(draw_audit, "scopus", 400, 200, "first"))

    def answer(queue: Queue) -> None:
        if case := next_case(queue, second):
            judge(second, case, dict.fromkeys(own[case.academic_id], "no"), purpose=queue.purpose)

    for state in ("open", "second", "audit"):
        measure(f"Claiming and judging a case, queue “{state}”", partial(answer, Queue("scopus", state)), 50)
    client = Client(headers={"host": "localhost"})
    client.force_login(first)
    for address in ("/quality/", "/quality/audits/1/", "/review/", "/review/likely/", "/review/likely/?state=linked"):
        assert client.get(address).status_code == 200
        measure(f"The page {address}", partial(client.get, address), 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--academics", type=int, default=61_288)
    size = parser.parse_args().academics
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LEAD_HOME=folder, DJANGO_SETTINGS_MODULE="lead_site.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        work(size)
        connection.close()


if __name__ == "__main__":
    main()
