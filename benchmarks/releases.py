"""How long a large gold standard takes to import, freeze, export and compare, and a country's links to export.

python -m benchmarks.releases [--postgres]
"""

import csv
import tempfile
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path

from benchmarks.processes import lead
from benchmarks.registry import YEARS, invent
from tests.servers import Postgres

HEADER = ("id", "name", "surname", "RF", "AD", "university", "AUID", "class")


def write_gold(registry: Path, gold: Path, pairs: int) -> None:
    """A right profile for everyone, and then wrong ones until there are enough pairs."""
    with registry.open(encoding="utf-8", newline="") as file:
        people = list(csv.DictReader(file))
    with gold.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(HEADER)
        for number in range(pairs):
            person, right = people[number % len(people)], number < len(people)
            surname, given = person["Cognome e Nome"].split("\xa0")
            profile = (right and person["AU_ID"]) or 58_000_000_001 + number
            post = person["S.C."], person["S.S.D."], person["Ateneo"]
            writer.writerow([person["Persona"], given, surname, *post, profile, int(right)])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--academics", type=int, default=61_288)
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL of its own, and not on SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(Postgres()).url if options.postgres else ""
        environment = {"LEAD_HOME": str(folder / "home"), "DATABASE_URL": database, "REDIS_URL": ""}
        registry = invent(folder, options.academics * len(YEARS))[0]
        write_gold(registry, gold := folder / "gold.tsv", options.pairs)
        lead("setup", environment=environment)
        lead("import_registry", registry, environment=environment)

        def measure(*command: str | Path) -> None:
            done = lead(*command, environment=environment)
            words = " ".join(part.name if isinstance(part, Path) else part for part in command)
            count = done.result.get("labels") or done.result.get("academics") or done.result["unchanged"]
            print(f"{words:44}{count:8,}{done}", flush=True)

        measure("import_gold", gold, "--name", "file")
        measure("import_gold", gold, "--name", "file", "--adopt")
        measure("release", "judged")
        measure("release", "extended", "--extends", "file")
        for extension in ("tsv", "csv", "xlsx", "jsonl", "zip"):
            measure("export_gold", "judged", "--out", folder / f"out.{extension}")
        measure("compare_releases", "file", "judged")
        for extension in ("tsv", "xlsx"):
            measure("export_links", "--out", folder / f"links.{extension}")


if __name__ == "__main__":
    main()
