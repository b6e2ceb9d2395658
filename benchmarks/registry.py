"""How long several years of an invented national registry take to import, and how well they join into careers."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from sqlite3 import connect
from typing import Any

from matching.registry.fields import FIELDS, disciplines_of
from matching.registry.universities import UNIVERSITIES

HEADER = ["Anno", "Fascia", "Cognome e Nome", "Ateneo", "S.C.", "S.S.D.", "Struttura di afferenza", "AU_ID", "Persona"]
ROLES = ["Ricercatore", "Associato", "Ordinario"]
YEARS = range(2021, 2025)
SYLLABLES = [consonant + vowel for consonant, vowel in product("bcdfglmnprstvz", "aeiou")]


def invent(folder: Path, rows: int) -> list[Path]:
    """One file a year. Each year 8% are promoted, 2% move and 4% are replaced; a third have an id."""
    chance = random.Random(0)

    def names(count: int, flatness: int) -> list[str]:
        pool = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(count)]
        return chance.choices(pool, [1 / (rank + flatness) for rank in range(count)], k=2 * rows)

    surnames, givens = names(30_000, 30), names(1_000, 5)

    def newcomer() -> dict[str, Any]:
        return {
            "number": len(surnames),
            "name": f"{surnames.pop().upper()}\xa0{givens.pop().title()}",
            "rank": chance.randrange(3),
            "university": chance.choice(UNIVERSITIES).name,
            "field": chance.choice(FIELDS),
        }

    people = [newcomer() for _ in range(rows // len(YEARS))]
    for year in YEARS:
        with (folder / f"{year}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(HEADER)
            for person in people:
                number, name, rank, university, field = person.values()
                author_id = 57_000_000_000 + number if number % 3 == 0 else ""
                codes = field, disciplines_of(field)[0], f"Dipartimento {field[:2]}"
                writer.writerow([year, ROLES[rank], name, university, *codes, author_id, number])
                person["rank"] = min(2, rank + (chance.random() < 0.08))
                if chance.random() < 0.02:
                    person["university"] = chance.choice(UNIVERSITIES).name
        people = [newcomer() if chance.random() < 0.04 else person for person in people]
    return [folder / f"{year}.csv" for year in YEARS]


def lead(home: Path, *arguments: object) -> tuple[float, dict[str, Any]]:
    environment = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    command = [sys.executable, "-m", "lead_site", *map(str, arguments), "--json"]
    start = time.perf_counter()
    answer = subprocess.run(command, env=environment | {"LEAD_HOME": str(home)}, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start, json.loads(answer.stdout)


def describe(home: Path) -> None:
    """The column "Persona", which the import does not use, says who is really who."""
    database = connect(home / "lead.sqlite3")
    people, academics = defaultdict(set), defaultdict(set)
    for academic, columns in database.execute("SELECT academic_id, columns FROM matching_position"):
        person = dict(json.loads(columns))["Persona"]
        people[academic].add(person)
        academics[person].add(academic)
    storing = max(
        dict(json.loads(row[0])).get("Storing", 0) for row in database.execute("SELECT timings FROM matching_job")
    )
    database.close()
    mixed, parted = (sum(len(found) > 1 for found in side.values()) for side in (people, academics))
    print(
        f"  {len(academics):,} people: {parted} left in parts, {mixed} academics mix two; longest write {storing:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = invent(folder, rows)
        for title, home, imports in (
            ("All years at once", "a", [files]),
            ("The same again", "a", [files]),
            ("One year at a time, out of order", "b", [[files[place]] for place in (2, 0, 3, 1)]),
        ):
            before = os.times()
            results = [lead(folder / home, "import_registry", *batch) for batch in imports]
            cpu = sum(os.times()[2:4]) - sum(before[2:4])
            last = results[-1][1]
            print(
                f"{title}: {sum(seconds for seconds, _ in results):.1f} s ({cpu:.1f} s of CPU), "
                f"{last['academics']:,} academics, {last['seeds']:,} seeds, {last['questions']} questions"
            )
            describe(folder / home)


if __name__ == "__main__":
    main()
