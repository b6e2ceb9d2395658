"""Scores and times the clustering methods: python -m benchmarks.clustering [../shared] [--methods ...] [--large]

Seconds are CPU seconds on one core, from undecoded papers to clusters; BOND's word vectors are timed apart.
"""

import argparse
import csv
import tempfile
from pathlib import Path
from statistics import fmean
from time import process_time

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.processes import lead
from matching.clustering import batch, scores, whoiswho
from matching.clustering.settings import METHODS, Settings

SETS = ("ads", "arnetminer", "pubmed")


def reference(shared: Path) -> dict[tuple[str, str], dict[str, str]]:
    """The scoring names, with the results of the authors' code."""
    with (shared / "data/cluster-benchmark/reference.tsv").open(encoding="utf-8") as file:
        return {(row["set"], row["name"]): row for row in csv.DictReader(file, delimiter="\t")}


def measure(shared: Path, method: str) -> None:
    scoring, found = reference(shared), []
    preparing = clustering = 0.0
    for source in SETS:
        folder = shared / "data/cluster-benchmark" / source
        names = {
            name: ids for name, ids in whoiswho.read_names(folder / "names.json").items() if (source, name) in scoring
        }
        papers, truth = whoiswho.read_papers(folder / "papers.json.gz"), whoiswho.read_groups(folder / "truth.json")
        start = process_time()
        prepare = batch.auto_task if method == "auto" else batch.bond_tasks(papers, method, Settings())
        ready = process_time()
        clusters = dict(batch.cluster_names(names, papers, prepare))
        preparing, clustering = preparing + ready - start, clustering + process_time() - ready
        own = [scores.score(clusters[name], truth[name]) for name in names]
        print(f"{method} on {source}: F1 {scores.mean(own).f1:.3f}", flush=True)
        found += own
    theirs = sum(float(row["seconds"]) for row in scoring.values())
    print(f"{method}:", ", ".join(f"{name} {value:.3f}" for name, value in scores.mean(found)._asdict().items()))
    print(f"{method}: {clustering:.1f} s, {theirs / clustering:.1f} times as fast; word vectors {preparing:.0f} s")
    their_f1 = fmean(float(row["corrected_f1"]) for row in scoring.values())
    print(f"authors' code, corrected: f1 {their_f1:.3f}, {theirs:.0f} s (recorded in reference.tsv, not run here)")


def invented_block(count: int = 10_000, people: int = 200) -> dict[str, msgspec.Raw]:
    """Papers with abstracts, of which every fiftieth is a collaboration's, with 3,000 authors."""
    random = np.random.default_rng(0)
    vocabulary = np.array(["".join(letters) for letters in random.choice(list("abcdefghilmnoprtu"), (40_000, 6))])
    papers = {}
    for number in range(count):
        person = number % people
        own = vocabulary[person * 100 + random.integers(0, 100, 30)]
        common = vocabulary[-random.zipf(1.2, 120).clip(max=20_000)]
        team = vocabulary[person * 20 + (random.integers(0, 20, 4) if person % 50 else np.arange(3000))]
        authors = [{"name": "Wei Wang", "org": f"University of {team[0]}"}, *({"name": f"A. {name}"} for name in team)]
        paper = {"title": " ".join(own[:8]), "abstract": " ".join([*own, *common]), "authors": authors}
        papers[str(number)] = msgspec.Raw(msgspec.json.encode(paper))
    return papers


def measure_large() -> None:
    papers = invented_block()
    with tempfile.TemporaryDirectory() as home:
        files = {name: Path(home, f"{name}.json") for name in ("names", "papers", "out")}
        files["names"].write_bytes(msgspec.json.encode({"wei_wang": list(papers)}))
        files["papers"].write_bytes(msgspec.json.encode(papers))
        run = lead("cluster", *(f"--{name}={path}" for name, path in files.items()), environment={"LEAD_HOME": home})
    print(f"auto: {len(papers):,} papers of 200 people in {run.result['clusters']} clusters, {run}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=["auto", "bond"])
    parser.add_argument("--large", action="store_true", help="also measure the memory of a name with 10,000 papers")
    options = parser.parse_args()
    for method in options.methods:
        measure(options.shared, method)
    if options.large:
        measure_large()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
