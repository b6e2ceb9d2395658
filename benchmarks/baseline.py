"""LEAD beside the paper's methods written plainly, on one folder of registry.csv, papers.jsonl.gz and pairs.tsv.

python -m benchmarks.baseline [FOLDER] [--script PATH]
"""

import re
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.processes import lead, timed

METHODS = ("coupling", "spreading")


def measure(folder: Path, script: Path) -> dict[str, tuple[float, float]]:
    """Seconds of the baseline and of LEAD."""
    plain = timed(sys.executable, script, folder)
    theirs = {name: float(seconds) for name, seconds in re.findall(r"^(\w+): ([\d.]+) s", plain.output, re.MULTILINE)}
    with tempfile.TemporaryDirectory() as home:
        alone = {"LEAD_HOME": home, "DATABASE_URL": "", "REDIS_URL": ""}
        lead("import_registry", folder / "registry.csv", environment=alone)
        imported = lead("import_papers", folder / "papers.jsonl.gz", environment=alone)
        first, again = (lead("link", "--pairs", folder / "pairs.tsv", environment=alone) for _ in range(2))
        evaluate = ("evaluate", "--gold", folder / "pairs.tsv", "--methods", *METHODS)
        building, built = (lead(*evaluate, environment=alone).result["methods"] for _ in range(2))
    return {
        "import_papers / reading": (theirs["reading"], imported.seconds),
        **{f"{name}, matrices built": (theirs[name], built[name]["seconds"]) for name in METHODS},
        "spreading, building its graph": (theirs["spreading"], building["spreading"]["seconds"]),
        "first link (auto) / whole script": (plain.seconds, first.seconds),
        "later link (auto) / whole script": (plain.seconds, again.seconds),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data/link-benchmark"))
    parser.add_argument("--script", type=Path, default=Path("../shared/baselines/paper_methods.py"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not (options.folder.exists() and options.script.exists()):
        print(f"Skipped: this needs {options.folder} and {options.script}.")
        return
    rounds = [measure(options.folder, options.script) for _ in range(options.rounds)]
    print(f"{'Median of ' + str(options.rounds):36}baseline      LEAD   LEAD/baseline")
    for name in rounds[0]:
        theirs, ours = (median(one[name][side] for one in rounds) for side in (0, 1))
        print(f"{name:34}{theirs:8.2f} s{ours:8.2f} s{ours / theirs:10.2f}")


if __name__ == "__main__":
    main()
