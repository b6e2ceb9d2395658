"""How well `auto` links the benchmark, under each hardship, and what each kind of evidence adds.

python -m benchmarks.accuracy [FOLDER] [--only TABLE...]

The tables `targets` and `whole` run the commands, on changed copies of the files; the others call the method.
"""

import csv
import gzip
import json
import shutil
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from benchmarks.processes import lead
from matching.methods.auto import decide
from matching.methods.auto.arrays import Array, per_entry, scaled
from matching.methods.auto.bundles import Views
from matching.methods.auto.likeness import Likeness
from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Outcome, Pair, Person, Post, Problem, Question, Result
from matching.registry.names import fold
from matching.registry.universities import university_key
from matching.sources.files import read_papers
from matching.sources.paper import Paper, pack

HEADER = "| | F1 | Errors | Automatic | Wrong among them | Wrong links | Calibration error |\n" + "|---" * 7 + "|"
Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab" if path.suffix == ".tsv" else "excel"))


def write(path: Path, rows: Rows) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], dialect="excel-tab" if path.suffix == ".tsv" else "excel")
        writer.writeheader()
        writer.writerows(rows)
    return path


def load(folder: Path, corpus: Corpus | None = None) -> tuple[Problem, Array]:
    """The benchmark as `link --pairs` would pose it, and its labels."""
    papers = folder / "papers.jsonl.gz"
    corpus = corpus or Corpus.from_papers(
        pack(paper) for paper in read_papers(papers, papers.name) if isinstance(paper, Paper)
    )
    registry, rows, people = read(folder / "registry.csv"), read(folder / "pairs.tsv"), []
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


def show(title: str, result: Result, truth: Array) -> None:
    found = measures([result], truth)
    links = np.array([outcome.decision == Decision.MATCH for outcome in result.outcomes])
    print(
        f"| {title} | {found['f1'] * 100:.1f} | {found['errors']} of {len(truth)} | {found['automatic']:.1%} "
        f"| {found['wrong']:.2%} | {(links & ~truth).sum()} of {links.sum()} | {found['calibration']:.3f} |",
        flush=True,
    )


def report(title: str, problem: Problem, truth: Array, **options: Any) -> Result:
    show(title, result := decide(problem, **options), truth)
    return result


class Installation:
    """The papers, imported once, less some of their parts. Each run gets a copy with a registry of its own."""

    def __init__(self, folder: Path, scratch: Path, *emptied: str) -> None:
        self._folder, self._scratch = folder, Path(tempfile.mkdtemp(dir=scratch))
        papers = folder / "papers.jsonl.gz"
        if emptied:
            with gzip.open(papers) as lines, (papers := self._scratch / "papers.jsonl").open("w") as file:
                for paper in map(json.loads, lines):
                    print(json.dumps({key: paper[key] for key in paper if key not in emptied}), file=file)
        self._lead("papers", "import_papers", papers)

    def link(self, *options: str | Path, registry: Rows | None = None) -> Rows:
        shutil.copytree(self._scratch / "papers", self._scratch / "run")
        file = write(self._scratch / "registry.csv", registry or read(self._folder / "registry.csv"))
        self._lead("run", "import_registry", file)
        self._lead("run", "link", *options, "--out", self._scratch / "out.tsv")
        shutil.copytree(self._scratch / "run/matrices", self._scratch / "papers/matrices", dirs_exist_ok=True)
        shutil.rmtree(self._scratch / "run")
        return read(self._scratch / "out.tsv")

    def report(self, title: str, *options: str, registry: Rows | None = None, pairs: Rows | None = None) -> None:
        file = write(self._scratch / "pairs.tsv", pairs) if pairs else self._folder / "pairs.tsv"
        rows = self.link("--pairs", file, *options, registry=registry)
        show(title, _result(rows), np.array([row["class"] == "1" for row in rows]))

    def _lead(self, home: str, *arguments: str | Path) -> None:
        alone = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "LEAD_LLM_URL"), "")
        lead(*arguments, environment=alone | {"LEAD_HOME": str(self._scratch / home)})


def _result(rows: Rows) -> Result:
    return Result([Outcome(float(r["probability"]), r["predicted"] == "1", Decision(r["decision"]), "") for r in rows])


def without(problem: Problem, *matrices: str) -> Problem:
    empty: dict[str, Any] = {
        name: csr_array(getattr(problem.corpus, name).shape, dtype=np.float32) for name in matrices
    }
    return replace(problem, corpus=replace(problem.corpus, **empty))


def with_seeds(registry: Rows, most: int) -> Rows:
    """At most so many in each field."""
    rows, counts = [dict(row) for row in registry], Counter[str]()
    for row in Random(0).sample(rows, len(rows)):
        counts[row["S.C."]] += bool(row["AU_ID"])
        if counts[row["S.C."]] > most:
            row["AU_ID"] = ""
    return rows


def misfiled(registry: Rows) -> Rows:
    random, rows = Random(0), [dict(row) for row in registry]
    seeds = [row for row in rows if row["AU_ID"]]
    for row in random.sample(seeds, len(seeds) // 10):
        other = random.choice([other for other in registry if other["S.C."] != row["S.C."]])
        row["S.C."], row["S.S.D."] = other["S.C."], other["S.S.D."]
    return rows


def one_each(pairs: Rows) -> Rows:
    """One candidate for each academic, and 95% of them right."""
    shuffled = Random(0).sample(pairs, len(pairs))
    right, wrong = ({row["id"]: row for row in shuffled if row["class"] == label} for label in "10")
    return list((right | dict(list(wrong.items())[: len(right) // 20])).values())


def targets(folder: Path, scratch: Path) -> None:
    registry, usual = read(folder / "registry.csv"), Installation(folder, scratch)
    usual.report("Default")
    five = with_seeds(registry, 5)
    usual.report("Five seeds a field", registry=five)
    seeds_alone = [row for row in five if row["AU_ID"]]
    usual.report("The same, with nobody to serve as a provisional seed", registry=seeds_alone)
    usual.report("One candidate each, 95% right", pairs=one_each(read(folder / "pairs.tsv")))
    Installation(folder, scratch, "references").report("No references")
    usual.report("`AU_ID` emptied", registry=with_seeds(registry, 0))
    usual.report("A tenth of the seeds in another field", registry=misfiled(registry))
    Installation(folder, scratch, "references", "abstract", "keywords", "subjects").report("Titles and venues alone")
    usual.report("`--error 0.5%`", "--error", "0.5%")


def whole(folder: Path, scratch: Path) -> None:
    """Without `--pairs`. The academics of pairs.tsv are scored, and a candidate that it lacks counts as wrong."""

    def key(row: dict[str, str]) -> tuple[str, ...]:
        return fold(row["name"]), fold(row["surname"]), row["RF"], row["AUID"]

    registry, labelled = read(folder / "registry.csv"), read(folder / "pairs.tsv")
    people, right = {key(row)[:3] for row in labelled}, {key(row) for row in labelled if row["class"] == "1"}
    installation, found = Installation(folder, scratch), []
    for title, rows in (("The whole registry", registry), ("The same, `AU_ID` emptied", with_seeds(registry, 0))):
        found.append(scored := [row for row in installation.link(registry=rows) if key(row)[:3] in people])
        show(title, _result(scored), np.array([key(row) in right for row in scored]))
    recalled = len(right.intersection(map(key, found[0])))
    print(f"\nFound {recalled} of {len(right)} right pairs, with {len(found[0]) / len(people):.2f} candidates each.")


def office(problem: Problem, truth: Array, kept: Collection[int]) -> tuple[Problem, Array]:
    """A registry of these academics alone. Their wrong candidates still come from every field."""
    places = {academic: place for place, academic in enumerate(kept)}
    seeds, pairs = (
        [Pair(places[academic], profile) for academic, profile in some if academic in places]
        for some in (problem.seeds, problem.pairs)
    )
    theirs = truth[[pair.academic in places for pair in problem.pairs]]
    return replace(problem, academics=[problem.academics[one] for one in kept], seeds=seeds, pairs=pairs), theirs


def offices(problem: Problem, truth: Array) -> None:
    """Each row pools several offices."""
    random, everyone = Random(0), range(len(problem.academics))
    codes = sorted({person.field for person in problem.academics})

    def of(*prefixes: str) -> list[int]:
        return [one for one in everyone if problem.academics[one].field.startswith(prefixes)]

    for title, registries in {
        "One area": [of(area) for area in ("03", "05", "06", "07", "09")],
        "Eight fields": [of(*random.sample(codes, 8)) for _ in range(5)],
        "Three fields": [of(*random.sample(codes, 3)) for _ in range(10)],
        "300 academics": [random.sample(everyone, 300) for _ in range(5)],
        "60 academics": [random.sample(everyone, 60) for _ in range(15)],
        "10 academics": [random.sample(everyone, 10) for _ in range(20)],
    }.items():
        problems, truths = zip(*(office(problem, truth, kept) for kept in registries), strict=True)
        show(title, Result([outcome for one in problems for outcome in decide(one).outcomes]), np.concatenate(truths))


def with_colleagues(problem: Problem, truth: Array, *, abroad: bool, alone: bool) -> tuple[Problem, Array]:
    """A sixth of the seeds leave the registry, and each takes the name of an academic of their field."""
    corpus, people, random = problem.corpus, problem.academics, Random(0)
    asked = defaultdict(list)
    for academic in dict.fromkeys(pair.academic for pair in problem.pairs):
        asked[people[academic].field].append(academic)
    gone = {
        seed: Pair(theirs.pop(), seed.profile)
        for seed in random.sample(problem.seeds, len(problem.seeds) // 6)
        if (theirs := asked[people[seed.academic].field])
    }
    added = list(gone.values())
    renamed = np.full(len(corpus.profiles), -1, np.int32)
    renamed[corpus.rows(pair.profile for pair in added)] = len(corpus.names) + np.arange(len(added))
    moved = (names := renamed[corpus.byline_profiles]) >= 0
    printed = [*corpus.names, *((people[academic].given, people[academic].surname) for academic, _ in added)]
    corpus = replace(corpus, names=printed, byline_names=np.where(moved, names, corpus.byline_names))
    if abroad:
        stayed = scaled(corpus.byline_places, per_entry(corpus.byline_places, ~moved))
        places = hstack([stayed, csr_array(moved[:, None].astype(np.float32))], "csr")
        corpus = replace(corpus, byline_places=places, places=[*corpus.places, ("Lakeside Institute", "Lakeside")])
    bereft = {pair.academic for pair in added if alone}
    kept = [place for place, pair in enumerate(problem.pairs) if not (truth[place] and pair.academic in bereft)]
    changed = replace(problem, corpus=corpus, pairs=[*(problem.pairs[place] for place in kept), *added])
    staying = sorted(set(range(len(people))).difference(seed.academic for seed in gone))
    return office(changed, np.append(truth[kept], np.zeros(len(added), bool)), staying)


def namesakes(problem: Problem, truth: Array) -> None:
    for title, abroad, alone in (
        ("Elsewhere, beside the academic's own profile", True, False),
        ("Elsewhere, and the academic has none", True, True),
        ("At the same university, beside the academic's own", False, False),
        ("At the same university, and the academic has none", False, True),
    ):
        report(title, *with_colleagues(problem, truth, abroad=abroad, alone=alone))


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
    with patch.object(Views, "circle", lambda _, some: csr_array((len(some), len(corpus.profiles) + 1), dtype="f")):
        report("Without co-authors' co-authors", problem, truth)
    with patch.object(Likeness, "weigh", lambda _, common, *__: np.zeros(len(common))):
        report("Without likeness between an academic's profiles", problem, truth)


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
        report(title, problem, truth, second_opinion=simulated(skill))


def main() -> None:
    by_command = {table.__name__: table for table in (targets, whole)}
    by_method = {table.__name__: table for table in (offices, namesakes, ablation, llm)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data/link-benchmark"))
    parser.add_argument("--only", nargs="+", choices=[*by_command, *by_method], default=[*by_command, *by_method])
    options, loaded = parser.parse_args(), None
    if not options.folder.exists():
        print(f"Skipped: this needs {options.folder}.")
        return
    for name in options.only:
        print(f"\n{name}\n\n{HEADER}")
        if name in by_command:
            with tempfile.TemporaryDirectory() as scratch:
                by_command[name](options.folder, Path(scratch))
        else:
            by_method[name](*(loaded := loaded or load(options.folder)))


if __name__ == "__main__":
    main()
