"""A backup and its restores, beside compressing the SQLite file as fast as gzip can.

python -m benchmarks.backup HOME                        (a LEAD_HOME on SQLite; it is only read)
python -m tests.servers python -m benchmarks.backup HOME   (also into PostgreSQL, and out of it)
"""

import gzip
import os
import shutil
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.processes import lead


def compress(database: Path, out: Path) -> float:
    start = time.process_time()
    with database.open("rb") as plain, gzip.open(out, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
    out.unlink()
    return time.process_time() - start


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home = parser.parse_args().home
    with tempfile.TemporaryDirectory() as scratch:
        file, database = Path(scratch) / "backup", home / "lead.sqlite3"
        baseline = compress(database, file)
        print(f"gzip -1 of {database.stat().st_size / 2**30:.2f} GB: {baseline:.1f} s of CPU", flush=True)
        sqlite = {"LEAD_HOME": scratch, "DATABASE_URL": ""}
        steps = {
            "backup of SQLite": (["backup"], sqlite | {"LEAD_HOME": str(home)}),
            "restore into SQLite": (["restore"], sqlite),
        }
        if os.environ.get("DATABASE_URL"):
            steps["restore into PostgreSQL"] = (["restore"], {"LEAD_HOME": scratch})
            steps["backup of PostgreSQL"] = (["backup", "--replace"], {"LEAD_HOME": scratch})
        for name, (command, environment) in steps.items():
            took = lead(*command, file, environment=environment)
            made = f"{took.result['rows']:,} rows in {file.stat().st_size / 2**30:.2f} GB"
            print(f"{name:24}{took}, {took.cpu_seconds / baseline:.2f} of gzip's CPU; {made}", flush=True)


if __name__ == "__main__":
    main()
