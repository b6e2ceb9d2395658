"""Every list of the API at the size of the country, on rows that are invented directly, so that no run is needed.

python -m benchmarks.api [--academics N]
"""

import json
import os
import random
import tempfile
import time
from argparse import ArgumentParser
from statistics import median
from typing import Any

import django

SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvz" for vowel in "aeiou"]
FINDING = {"kind": "references", "stance": "for", "values": {"shared": 228, "total": 1283, "field": "07/H4"}}
JUDGED_SHARE, AUDITED = 0.3, 600


def invent(size: int) -> None:
    from annotation.agreement import set_second_share
    from annotation.audits import draw_audit
    from annotation.gold.releases import About, freeze
    from annotation.judging import Reply, judge_many
    from lead_site.models import Role, User
    from matching.database import chunks, insert_rows
    from matching.linking import publish
    from matching.models import Academic, Candidate, Job, Position, Run
    from matching.profiles import profile_ids
    from matching.registry.entries import name_key
    from matching.registry.fields import FIELDS
    from matching.registry.universities import UNIVERSITIES

    chance, people = random.Random(0), []
    for _ in range(size):
        given, surname = ("".join(chance.choices(SYLLABLES, k=length)).title() for length in (2, 3))
        field, university = chance.choice(FIELDS), chance.choice(UNIVERSITIES).key
        person = Academic(given=given, surname=surname, field=field, area=field[:2], university=university)
        person.name_key = name_key(given, surname)
        people.append(person)
    Academic.objects.bulk_create(people, 2000)
    Position.objects.bulk_create(
        (
            Position(academic=p, year=year, field=p.field, university=p.university)
            for p in people
            for year in (2022, 2023)
        ),
        2000,
    )
    profiles = list(profile_ids("scopus", (str(7_000_000_000 + number) for number in range(2 * size))).values())
    columns = ("run_id", "academic_id", "profile_id", "probability", "predicted", "decision", "stage", "reason")
    for _ in range(2):  # An installation keeps two runs' candidates.
        job = Job.objects.create(function="matching.linking.link", state=Job.State.DONE)
        run, evidence = Run.objects.create(job=job, source="scopus", method="auto"), json.dumps([FINDING] * 8)
        outcomes = [(0.99, True, "match", "learned", ""), (0.01, False, "no_match", "learned", "")] * 9
        outcomes += [(0.6, True, "review", "learned", "unsure")] * 2
        rows = ((run.pk, people[n // 2].pk, pk, *outcomes[n % 20], evidence) for n, pk in enumerate(profiles))
        insert_rows(Candidate, (*columns, "evidence"), rows)
    publish(run)
    curator = User.objects.create_user("curator", role=Role.CURATOR)
    set_second_share(0.1, curator)
    judged = [Reply(people[n].pk, {profiles[2 * n]: "yes"}) for n in range(int(size * JUDGED_SHARE))]
    for number, half in enumerate(chunks(judged, len(judged) // 2 + 1)):
        judge_many(curator, "scopus", half)
        freeze(About(f"v{number}"))
    draw_audit("scopus", AUDITED // 2, AUDITED // 2, "admin", chance)


def measure(size: int) -> None:
    from django.test import Client

    from annotation.models import Token
    from lead_site.models import Role, User
    from matching.models import Academic

    admin = User.objects.create_user("admin", role=Role.ADMIN)
    secret, service = (Token.objects.issue(admin, kind, kind)[1] for kind in ("read", "reconcile"))
    client = Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})
    last = Academic.objects.order_by("-pk")[0]
    places = ["university=bologna", "university=nowhere", "area=09", "limit=200"]
    person, author = f"academic={last.uid}", f"author_id={7_000_000_000 + 2 * size - 2}"
    lists = {
        "academics": [*places, f"cursor={size - 60}", f"q={last.surname}", "q=zzz", "q=7000000002", "linked=false"],
        "candidates": [*places, f"cursor={4 * size - 60}", person, author, "decision=review", "reason=mixed"],
        "cases": [*places, f"cursor={size - 60}", person, "state=open", "state=disputed", "source=scopus&reason=gone"],
        "judgements": ["limit=200", "cursor=60", person, "curator=curator", "source=scopus", "undone=true"],
        "runs": [],
        "releases": [],
        "releases/2/labels": ["limit=200", f"cursor={size // 4}", "answer=no", author],
        "releases/1/compare/2": [],
    }
    for name, queries in lists.items():
        for query in ["", *queries]:
            _time(client, f"/api/{name}/?{query}")
    names = {str(each.pk): {"query": str(each)} for each in Academic.objects.all()[:50]}
    _time(client, f"/reconcile/{service}/scopus", {"queries": json.dumps(names)}, "reconciling 50 names")
    _time(client, f"/reconcile/{service}/scopus/suggest/entity", {"prefix": "ba"}, "suggest")


def _time(client: Any, address: str, query: dict[str, str] | None = None, label: str = "") -> None:
    walls, cpus = [], []
    for _ in range(5):
        wall, cpu = time.perf_counter(), time.process_time()
        assert client.get(address, query).status_code == 200, address
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(f"{label or address:58} median {median(walls):5.0f} ms, CPU {median(cpus):5.0f}; first, CPU {cpus[0]:5.0f}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--academics", type=int, default=61_288)
    size = parser.parse_args().academics
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LEAD_HOME=home, DJANGO_SETTINGS_MODULE="lead_site.settings", DATABASE_URL="")
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        invent(size)
        measure(size)


if __name__ == "__main__":
    main()
