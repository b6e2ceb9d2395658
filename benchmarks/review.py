"""How long the server takes over a curator's save-and-next, and over cases with very large profiles."""

import argparse
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from threading import Thread
from typing import Any

import django
import msgspec
import waitress
from django.db import connection

from benchmarks.processes import lead
from matching.sources.paper import Affiliation, Author, Paper

# Surname → profiles, papers of each, authors of each paper.
LARGE = {"Prolifica": (1, 2000, 8), "Omonima": (8, 300, 8), "Collettiva": (1, 200, 3000)}


def large_papers() -> Iterator[Paper]:
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioulmnrst", k=8)) for _ in range(500)]
    for surname, (profiles, papers, authors) in LARGE.items():
        places = [(Affiliation(f"Institute of {word}", "Roma"),) for word in words[:50]]
        others = [
            Author(f"{surname}-other{n}", "Altro", chance.choice(words), None, chance.choice(places))
            for n in range(authors * 5)
        ]
        for profile, number in ((profile, number) for profile in range(profiles) for number in range(papers)):
            own = Author(f"{surname}{profile}", "Ada", surname, None, chance.choice(places))
            yield Paper(
                f"{own.id}-{number}",
                " ".join(chance.choices(words, k=12)),
                (*chance.sample(others, authors - 1), own),
                year=chance.randrange(1990, 2024),
                venue=chance.choice(words),
                abstract=" ".join(chance.choices(words, k=150)),
                keywords=tuple(chance.choices(words, k=5)),
            )


def build(home: Path, academics: int) -> None:
    from lead_site.synthetic import generate

    files = generate(home / "invented", academics)
    lead("import_registry", files.registry, "--year", "2023")
    lead("import_papers", files.papers)
    lead("link")


class Stopwatch:
    """The site, which notes for each request its seconds, seconds of CPU and queries."""

    def __init__(self, site: Callable[..., Any]) -> None:
        self.site = site
        self.taken: list[tuple[float, float, int, str]] = []

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Any:
        queries = count()
        started, started_cpu = time.perf_counter(), time.thread_time()
        with connection.execute_wrapper(lambda execute, *query: (next(queries), execute(*query))[1]):
            response = self.site(environ, start_response)
        self.taken.append(
            (time.perf_counter() - started, time.thread_time() - started_cpu, next(queries), environ["REQUEST_METHOD"])
        )
        return response

    def report(self, name: str) -> None:
        """The first two requests, which load templates and tables, are not counted."""
        from benchmarks.served import spread

        seconds, cpu, queries, _ = zip(*self.taken[2:], strict=True)
        print(f"{name:44}{len(seconds):5}{spread(list(seconds))}{spread(list(cpu))}{min(queries):6}–{max(queries)}")
        self.taken.clear()


def run(home: Path, answers: int) -> None:
    from annotation.models import Case
    from benchmarks.curators import Tally, answer_cases
    from benchmarks.served import logged_in
    from lead_site.models import Role
    from lead_site.wsgi import application
    from matching.profiles import profile_ids

    (home / "large.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(large_papers()))
    lead("import_papers", home / "large.jsonl")
    watch = Stopwatch(application)
    server = waitress.create_server(watch, host="127.0.0.1", port=0)
    Thread(target=server.run, daemon=True).start()
    client = logged_in(f"http://127.0.0.1:{server.effective_port}", Role.CURATOR)
    print(f"{Case.objects.count():,} cases\n{'':44}times    median       p95       CPU   CPU p95  queries")
    tally = Tally()
    watch.taken.clear()
    answer_cases(client, tally, lambda: len(tally.seconds) < answers)
    assert not tally.errors
    watch.taken = [taken for taken in watch.taken if taken[3] == "POST"]
    watch.report("save-and-next")
    case = Case.objects.earliest("pk")
    pages = [("twenty likely matches", "/review/likely/?state=linked")]
    for surname, (number, papers, authors) in LARGE.items():
        profiles = list(profile_ids(case.source, (f"{surname}{profile}" for profile in range(number))).values())
        added = "&".join(f"add={pk}" for pk in profiles)
        pages += [
            (f"a case: {number} × {papers:,} papers of {authors:,} authors", f"/review/{case.pk}/?{added}"),
            (f"    all {papers:,} listed", f"/review/{case.pk}/papers/?profile={profiles[0]}"),
            ("    found by search", f"/review/{case.pk}/search/?q={surname}"),
        ]
    for name, address in pages:
        for _ in range(12):
            client.get(address).raise_for_status()
        watch.report(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--academics", type=int, default=6129, help="the size of the invented country")
    parser.add_argument("--home", type=Path, help="measure a copy of this linked SQLite home instead")
    parser.add_argument("--answers", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LEAD_HOME=folder, DJANGO_SETTINGS_MODULE="lead_site.settings")
        if options.home:
            shutil.copytree(options.home, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("matrices"))
        django.setup()
        if not options.home:
            build(Path(folder), options.academics)
        run(Path(folder), options.answers)
        connection.close()


if __name__ == "__main__":
    main()
