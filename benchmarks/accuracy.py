"""How well `auto` links the benchmark, under each hardship, and what each kind of evidence adds.

usage: python -m benchmarks.accuracy [SHARED] [--only targets|ablation|llm|speed]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from matching.methods.auto import decide
from matching.methods.auto.arrays import Array
from matching.methods.auto.bundles import Views
from matching.methods.auto.likeness import Likeness
from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Pair, Person, Post, Problem, Question, Result
from matching.registry.names import fold
from matching.registry.universities import university_key
from matching.sources.files import read_papers
from matching.sources.paper import Paper, pack

HEADER = "| | F1 | Errors | Automatic | Wrong among them | Calibration error | CPU s |\n|---|---|---|---|---|---|---|"


def load(folder: Path, corpus: Corpus | None = None) -> tuple[Problem, Array]:
    """The benchmark as `link --pairs` would pose it, and its labels."""
    papers = folder / "papers.jsonl.gz"
    corpus = corpus or Corpus.from_papers(
        pack(paper) for paper in read_papers(papers, papers.name) if isinstance(paper, Paper)
    )
    with (folder / "registry.csv").open(encoding="utf-8") as file:
        registry = list(csv.DictReader(file))
    with (folder / "pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    people = []
    for row in registry:
        surname, given = row["Cognome e Nome"].split("\xa0")
        people.append(Person(given, surname, row["S.C."], (Post(university_key(row["Ateneo"])),), row["S.S.D."]))
    places = {(fold(one.given), fold(one.surname), one.field): place for place, one in enumerate(people)}
    pairs = [Pair(places[fold(row["name"]), fold(row["surname"]), row["RF"]], row["AUID"]) for row in rows]
    seeds = [Pair(place, row["AU_ID"]) for place, row in enumerate(registry) if row["AU_ID"]]
    return Problem(corpus, people, seeds, pairs, under_evaluation=True), np.array([row["class"] == "1" for row in rows])


def measures(results: Sequence[Result], truth: Array) -> dict[str, float]:
    outcomes = [outcome for result in results for outcome in result.outcomes]
    probability = np.array([outcome.probability for outcome in outcomes])
    predicted = np.array([outcome.predicted for outcome in outcomes])
    automatic = np.array([outcome.decision != Decision.REVIEW for outcome in outcomes])
    tenths = np.minimum(probability * 10, 9).astype(int)
    return {
        "f1": 2 * (predicted & truth).sum() / (predicted.sum() + truth.sum()),
        "errors": (predicted != truth).sum(),
        "automatic": automatic.mean(),
        "wrong": (predicted != truth)[automatic].sum() / max(automatic.sum(), 1),
        "calibration": np.abs(np.bincount(tenths, probability - truth)).sum() / len(truth),
    }


def report(title: str, problem: Problem, truth: Array, **options: Any) -> Result:
    start = time.process_time()
    result = decide(problem, **options)
    seconds, found = time.process_time() - start, measures([result], truth)
    print(
        f"| {title} | {found['f1'] * 100:.1f} | {found['errors']} of {len(truth)} | {found['automatic']:.1%} "
        f"| {found['wrong']:.2%} | {found['calibration']:.3f} | {seconds:.1f} |",
        flush=True,
    )
    return result


def without(problem: Problem, *matrices: str) -> Problem:
    empty: dict[str, Any] = {
        name: csr_array(getattr(problem.corpus, name).shape, dtype=np.float32) for name in matrices
    }
    return replace(problem, corpus=replace(problem.corpus, **empty))


def five_seeds(problem: Problem) -> Problem:
    by_field = defaultdict(list)
    for place in np.random.default_rng(0).permutation(len(problem.seeds)):
        by_field[problem.academics[problem.seeds[place].academic].field].append(problem.seeds[place])
    return replace(problem, seeds=[seed for seeds in by_field.values() for seed in seeds[:5]])


def nobody_else(problem: Problem) -> Problem:
    """A registry of the seeds and the pairs' academics alone, which offers no provisional seeds."""
    kept = sorted({pair.academic for pair in (*problem.seeds, *problem.pairs)})
    places = {academic: place for place, academic in enumerate(kept)}
    seeds, pairs = (
        [Pair(places[academic], profile) for academic, profile in some] for some in (problem.seeds, problem.pairs)
    )
    return replace(problem, academics=[problem.academics[academic] for academic in kept], seeds=seeds, pairs=pairs)


def misfiled(problem: Problem) -> Problem:
    random, people = np.random.default_rng(0), list(problem.academics)
    fields = sorted({person.field for person in people})
    for place in random.permutation(len(problem.seeds))[: len(problem.seeds) // 10]:
        person = people[academic := problem.seeds[place].academic]
        people[academic] = replace(person, field=str(random.choice([code for code in fields if code != person.field])))
    return replace(problem, academics=people)


def one_each(problem: Problem, truth: Array) -> tuple[Problem, Array]:
    """One candidate for each academic, and 95% of them right."""
    right, wrong = {}, {}
    for place in np.random.default_rng(0).permutation(len(truth)):
        (right if truth[place] else wrong)[problem.pairs[place].academic] = place
    chosen = right | dict(list(wrong.items())[: len(right) // 20])
    places = sorted(chosen.values())
    return replace(problem, pairs=[problem.pairs[place] for place in places]), truth[places]


def targets(problem: Problem, truth: Array) -> None:
    report("Default", problem, truth)
    report("Five seeds a field", five_seeds(problem), truth)
    report("The same, with nobody to serve as a provisional seed", nobody_else(five_seeds(problem)), truth)
    report("One candidate each, 95% right", *one_each(problem, truth))
    report("No references", without(problem, "references"), truth)
    report("`AU_ID` emptied", replace(problem, seeds=[]), truth)
    report("A tenth of the seeds in another field", misfiled(problem), truth)
    for error in (0.005, 0.02):
        report(f"Accepted error {error:.1%}", problem, truth, error=error)


def ablation(problem: Problem, truth: Array) -> None:
    report("All evidence", problem, truth)
    for title, matrix in (("words", "words"), ("venues and subjects", "venues"), ("references", "references")):
        report(f"Without {title}", without(problem, matrix), truth)
    corpus = problem.corpus
    theirs = np.isin(corpus.byline_profiles, corpus.rows(pair.profile for pair in (*problem.seeds, *problem.pairs)))
    # Each byline gets a copy of its paper, of which it is the only author.
    papers = corpus.byline_papers[theirs]
    of_papers = {
        name: getattr(corpus, name)[papers] for name in ("paper_keys", "years", "words", "venues", "references")
    }
    of_bylines = {name: getattr(corpus, name)[theirs] for name in ("byline_profiles", "byline_names", "byline_places")}
    alone = replace(corpus, byline_papers=np.arange(len(papers), dtype=np.int32), **of_papers, **of_bylines)
    report("Without co-authors", replace(problem, corpus=alone), truth)
    circle = Views.circle
    with patch.object(Views, "circle", lambda views, bundles: circle(views, bundles)[:, :0] @ _nothing(corpus)):
        report("Without co-authors' co-authors", problem, truth)
    with patch.object(Likeness, "weigh", lambda _, common, *__: np.zeros(len(common))):
        report("Without likeness between an academic's profiles", problem, truth)


def _nothing(corpus: Corpus) -> csr_array:
    return csr_array((0, len(corpus.profiles) + 1), dtype=np.float32)


def llm(problem: Problem, truth: Array) -> None:
    """Simulated models, which know each answer but for noise."""
    known = [*problem.seeds, *(pair for pair, right in zip(problem.pairs, truth, strict=True) if right)]
    right = {(problem.academics[academic].field, profile) for academic, profile in known}

    def simulated(skill: float) -> Callable[[Sequence[Question]], list[float | None]]:
        random = np.random.default_rng(0)
        return lambda questions: [
            float(expit(random.normal(skill if (person.field, profile) in right else -skill, 2)))
            for person, profile in questions
        ]

    for title, skill in (
        ("Useless model", 0),
        ("Model right 77% of the time", 1.5),
        ("Model right 98% of the time", 4),
    ):
        print(f"|   {report(title, problem, truth, second_opinion=simulated(skill)).summary['llm']} |")


def speed(shared: Path) -> None:
    folder = shared / "data/link-benchmark"
    with tempfile.TemporaryDirectory() as home:
        environment = {key: value for key, value in os.environ.items() if key not in ("DATABASE_URL", "LEAD_LLM_URL")}

        def timed(*command: str | Path) -> float:
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, *command], env=environment | {"LEAD_HOME": home}, check=True, capture_output=True
            )
            return time.perf_counter() - start

        timed("manage.py", "import_registry", folder / "registry.csv")
        timed("manage.py", "import_papers", folder / "papers.jsonl.gz")
        baseline = timed(shared / "baselines/paper_methods.py", folder)
        for title in ("first", "second"):
            seconds = timed("manage.py", "link", "--pairs", folder / "pairs.tsv", "--out", Path(home, "out.tsv"))
            print(f"{title} link: {seconds:.1f} s, {seconds / baseline:.1f} times the baseline's {baseline:.1f} s")


def _tables(only: str | None) -> Iterator[Callable[[Problem, Array], None]]:
    return (table for table in (targets, ablation, llm) if only in (None, table.__name__))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--only", choices=["targets", "ablation", "llm", "speed"])
    options = parser.parse_args()
    if tables := list(_tables(options.only)):
        problem, truth = load(options.shared / "data/link-benchmark")
        for table in tables:
            print(f"\n{table.__name__}\n\n{HEADER}")
            table(problem, truth)
    if options.only in (None, "speed"):
        speed(options.shared)


if __name__ == "__main__":
    main()
