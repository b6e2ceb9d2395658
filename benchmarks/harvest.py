"""Harvests the link benchmark from local stand-ins, through faults and a killed worker, and compares with its import.

The benchmark's papers have no DOIs, so each is given one here and the stand-in for OpenAlex knows them all. In real
data some papers have no DOI, and OpenAlex lacks references that Scopus has.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from math import ceil
from pathlib import Path
from typing import Any

import msgspec

from matching.sources.files import read_papers
from matching.sources.paper import Paper
from tests.sources.stand_ins import OpenAlexStandIn, OrcidStandIn, Reply, Request, ScopusStandIn, StandIn, as_openalex

METHODS = ("coupling", "spreading", "auto")
SPEED = 10  # times the real limits per second, on both sides
FAULT_RATE = 0.03
KILL_AFTER = 400  # requests
START = "from matching.harvest.job import *; start_harvest(harvest_arguments({source!r}))"
STORED = "from matching.papers.reading import all_papers; print(*(one.paper.id for one in all_papers({source!r})))"
AWAIT = """
import json, time
from matching.models import Job
while (job := Job.objects.latest("pk")).is_open: time.sleep(0.5)
print(json.dumps(job.result if job.state == "done" else dict(error=job.error)))
"""


class Installation:
    def __init__(self, home: Path, source: str, environment: dict[str, str]) -> None:
        self.home, self.source = home, source
        outside = {
            name: value for name, value in os.environ.items() if not name.startswith(("LEAD_", "DATABASE_", "REDIS_"))
        }
        self.environment = outside | environment | {"LEAD_HOME": str(home)}

    def start(self, *arguments: object) -> subprocess.Popen[str]:
        command = [sys.executable, "-m", "lead_site", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def lead(self, *arguments: object) -> str:
        process = self.start(*arguments)
        output = process.communicate()[0]
        if process.returncode:
            raise SystemExit(f"lead {arguments[0]} failed")
        return output

    def python(self, code: str) -> str:
        return self.lead("shell", "--no-imports", "-c", code.format(source=self.source))

    def import_papers(self, papers: list[Paper]) -> None:
        (self.home / "papers.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(papers))
        self.lead("import_papers", self.home / "papers.jsonl")

    def decisions(self, method: str, pairs: Path) -> list[dict[str, str]]:
        self.lead("link", "--source", self.source, "--method", method, "--pairs", pairs, "--out", self.home / "out.tsv")
        return rows_of(self.home / "out.tsv")


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def with_prefix(original: Path, column: str, prefix: str, folder: Path) -> Path:
    rows = [row | {column: row[column] and prefix + row[column]} for row in rows_of(original)]
    with (folder / original.name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t" if original.suffix == ".tsv" else ",")
        writer.writeheader()
        writer.writerows(rows)
    return folder / original.name


def inject_faults(server: StandIn) -> None:
    dice = random.Random(0)

    def fault(request: Request) -> Reply | None:
        return Reply(dice.choice([429, 500, 503]), "") if dice.random() < FAULT_RATE else None

    server.fault = fault


def harvest_through_a_kill(installation: Installation, server: StandIn) -> Any:
    installation.python(START)
    waiter, worker = installation.start("shell", "--no-imports", "-c", AWAIT), installation.start("worker")
    try:
        while len(server.requests) < KILL_AFTER and waiter.poll() is None:
            time.sleep(0.01)
        worker.kill()
        worker.wait()
        worker = installation.start("worker")
        return json.loads(waiter.communicate()[0])
    finally:
        for process in (worker, waiter):
            process.kill()
            process.wait()


def one_by_one(papers: list[Paper], registry: Path, pairs: Path) -> dict[str, int]:
    """The paper's way, at its cheapest: no candidates but the pairs', and no paper asked for twice."""
    academics = rows_of(registry)
    profiles = {row["AU_ID"] for row in academics if row["AU_ID"]} | {row["AUID"] for row in rows_of(pairs)}
    written = Counter(author.id for paper in papers for author in paper.authors if author.id in profiles)
    page = 25 if papers[0].source == "scopus" else 100
    return {
        "names": sum(not row["AU_ID"] for row in academics),
        "pages": sum(ceil(count / page) for count in written.values()),
        "papers": sum(any(author.id in profiles for author in paper.authors) for paper in papers),
    }


def measure(source: str, data: Path, originals: list[Paper], folder: Path) -> None:
    translated = list(map(as_openalex, originals))
    papers, prefix = (originals, "") if source == "scopus" else (translated, "A")
    registry = with_prefix(data / "registry.csv", "AU_ID", prefix, folder)
    pairs = with_prefix(data / "pairs.tsv", "AUID", prefix, folder)
    with (
        ScopusStandIn(originals, SPEED) as scopus,
        OpenAlexStandIn(translated, SPEED) as openalex,
        OrcidStandIn() as orcid,
    ):
        limits = {"author_search": 2, "author_retrieval": 3, "search": 9, "abstract": 9, "openalex": 20}
        environment = {
            "LEAD_SCOPUS_URL": scopus.url,
            "LEAD_SCOPUS_KEY": scopus.key,
            "LEAD_OPENALEX_URL": openalex.url,
            "LEAD_OPENALEX_KEY": openalex.key,
            "LEAD_ORCID_URL": orcid.url,
            "LEAD_API_LIMITS": json.dumps({api: {"per_second": rate * SPEED} for api, rate in limits.items()}),
            "LEAD_RETRY_SECONDS": "0.05",
            "LEAD_LEASE_SECONDS": "10",
        }
        whole, part, harvested = (Installation(folder / name, source, environment) for name in ("whole", "part", "api"))
        for installation in (whole, part, harvested):
            installation.lead("import_registry", registry)
        estimate = json.loads(harvested.lead("harvest", "--source", source, "--dry-run", "--json"))
        print(f"\n{source}: the dry run says", {api["api"]: api["requests"] for api in estimate["apis"]})
        inject_faults(scopus)
        inject_faults(openalex)
        server = scopus if source == "scopus" else openalex
        result = harvest_through_a_kill(harvested, server)
        print(" ", {name: value for name, value in result.items() if value and name != "entitlement"})
        report_requests("Scopus", scopus)
        report_requests("OpenAlex", openalex)
        print(f"  Spent: {dict(scopus.spent)}, {openalex.spent:,} OpenAlex credits")
        theirs, ours = one_by_one(papers, registry, pairs), len(server.requests)
        print(f"  The paper's way: {sum(theirs.values()):,} requests {theirs}, {sum(theirs.values()) / ours:.1f} times")
        whole.import_papers(papers)
        print("  Against an import of the whole file:")
        compare(whole, harvested, pairs)

        # The file also holds papers of people outside the registry, which no harvest looks for.
        missed = json.loads(harvested.lead("harvest", "--source", source, "--pairs", pairs, "--json"))["profiles"]
        print(f"  --pairs then fetches {missed} more profiles, in {len(server.requests) - ours} requests")
        fetched = set(harvested.python(STORED).split())
        part.import_papers([paper for paper in papers if paper.id in fetched])
        print(f"  Against an import of the same {len(fetched):,} papers from the file:")
        compare(part, harvested, pairs)


def report_requests(name: str, server: StandIn) -> None:
    answered = server.answered()
    print(
        f"  {name}: {len(server.requests):,} requests {dict(Counter(request.status for request in server.requests))}, "
        f"{server.throttled} over the limit per second, {len(answered) - len(set(answered))} answered twice"
    )


def compare(imported: Installation, harvested: Installation, pairs: Path) -> None:
    for method in METHODS:
        both = list(zip(imported.decisions(method, pairs), harvested.decisions(method, pairs), strict=True))
        differing = sum(any(one[key] != other[key] for key in ("decision", "predicted")) for one, other in both)
        errors = [sum(row["predicted"] != row["class"] for row in rows) for rows in zip(*both, strict=True)]
        print(f"    {method}: {differing} of {len(both):,} pairs differ; errors imported and harvested: {errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--source", choices=["scopus", "openalex"], action="append")
    options = parser.parse_args()
    data = options.shared / "data" / "link-benchmark"
    papers = [paper for paper in read_papers(data / "papers.jsonl.gz", "papers") if isinstance(paper, Paper)]
    for paper in papers:
        paper.doi = f"10.5555/benchmark.{paper.id}"
    for source in options.source or ["scopus", "openalex"]:
        with tempfile.TemporaryDirectory() as folder:
            measure(source, data, papers, Path(folder))


if __name__ == "__main__":
    main()
