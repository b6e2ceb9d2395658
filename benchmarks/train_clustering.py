"""Rebuilds matching/clustering/*.npz: python -m benchmarks.train_clustering [../shared] [--validate]

The networks learn from the states that merging really passes through: first when the truth guides it, then when they
themselves do. They see no scoring name. Papers with references come from the link benchmark's seeds.
"""

import argparse
import csv
import gzip
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.clustering import SETS, reference
from matching.clustering import auto, whoiswho
from matching.clustering.advice import MODELS, Adviser, Proposals, in_context
from matching.clustering.network import Floats, Network
from matching.clustering.records import Labels, Name, Record, grouped, record_of
from matching.clustering.scores import score
from matching.clustering.views import VIEWS
from matching.sources.paper import Paper, pack

FOLDS = 3
ROWS_A_ROUND = 60
LARGEST_BLOCK = 350
LEFT_OUT = dict.fromkeys(("organisation", "abstract", "keywords", "venue", "year", "references"), 0.35)
LEFT_OUT |= {"title": 0.1, "coauthors": 0.1}
People = list[list[Record]]


class Example(NamedTuple):
    source: str
    fold: int
    block: auto.Block
    people: Labels
    weight: float


class Rows(NamedTuple):
    features: Floats
    same: Floats
    weights: Floats


def labelled_names(shared: Path) -> Iterator[tuple[str, int, People]]:
    """Names go to the folds in order of size, so that each fold has large ones."""
    scoring = reference(shared)
    for source in SETS:
        folder = shared / "data/cluster-benchmark" / source
        papers = whoiswho.read_papers(folder / "papers.json.gz")
        truth = {n: ids for n, ids in whoiswho.read_groups(folder / "truth.json").items() if (source, n) not in scoring}
        for place, name in enumerate(sorted(truth, key=lambda name: -len(truth[name]))):
            groups = ([whoiswho.decode(papers, paper) for paper in group] for group in truth[name])
            yield source, place % FOLDS, [[whoiswho.record(paper, name) for paper in group] for group in groups]


def invented_names(shared: Path, random: np.random.Generator) -> Iterator[tuple[str, int, People]]:
    """Seeds who never wrote together, put under one name."""
    folder = shared / "data/link-benchmark"
    with (folder / "registry.csv").open(encoding="utf-8-sig") as file:
        seeds = {row["AU_ID"] for row in csv.DictReader(file)} - {""}
    written = defaultdict(list)
    with gzip.open(folder / "papers.jsonl.gz") as lines:
        for paper in map(msgspec.json.Decoder(Paper).decode, lines):
            for place, author in enumerate(paper.authors):
                if author.id and author.id in seeds:
                    written[author.id].append((paper, place))
    for number in range(36):
        name = Name(("a",) if number % 2 else ("anna",), "rossi" if number % 4 < 2 else "example")
        people, taken = [], set[str]()
        for seed in random.choice(sorted(written), random.integers(2, 12), replace=False):
            papers = written[seed][: random.choice([1, 3, 60, 60])]
            if taken.isdisjoint(paper.id for paper, _ in papers):
                taken.update(paper.id for paper, _ in papers)
                people.append([record_of(pack(paper), place)._replace(name=name) for paper, place in papers])
        yield "scopus", number % FOLDS, people


def crowded_names(
    names: Sequence[tuple[str, int, People]], random: np.random.Generator
) -> Iterator[tuple[str, int, People]]:
    """Common names of one set and fold, joined in threes: few labelled names have as many people as real ones do."""
    pools = defaultdict(list)
    for source, fold, people in names:
        if len(people) >= 7 and sum(map(len, people)) <= LARGEST_BLOCK and source in SETS:
            pools[source, fold].append(people)
    for (source, fold), pool in pools.items():
        for _ in range(len(pool) // 2 if len(pool) >= 3 else 0):
            people = [papers for place in random.choice(len(pool), 3, replace=False) for papers in pool[place]]
            yield source, fold, [[record._replace(name=people[0][0].name) for record in papers] for papers in people]


def variations(people: People, random: np.random.Generator) -> Iterator[People]:
    """The block itself or, if it is large, samples of its people; and some of these with fields left out."""
    total = sum(map(len, people))
    samples = [people]
    if total > LARGEST_BLOCK and len(people) < 20:
        samples = [[papers[:: 1 + len(papers) // 150] for papers in people]]
    elif total > LARGEST_BLOCK:
        shares = (0.08, 0.1, 0.12, 0.15, 0.2, 0.25) * 2
        samples += [[papers for papers in people if random.random() < share] for share in shares]
    for sample in samples:
        yield sample
        if 30 <= sum(map(len, sample)) <= LARGEST_BLOCK:
            blank = Record(Name((), ""))._asdict()
            dropped = {field: blank[field] for field, chance in LEFT_OUT.items() if random.random() < chance}
            yield [[record._replace(**dropped) for record in papers if random.random() < 0.8] for papers in sample]
            # Each of these is strong enough to go on alone.
            for kept in ("references", "coauthors"):
                if getattr(sample[0][0], kept) and random.random() < (0.7 if kept == "references" else 0.1):
                    dropped = {field: blank[field] for field in LEFT_OUT if field != kept}
                    yield [[record._replace(**dropped) for record in papers] for papers in sample]


def example(source: str, fold: int, people: People) -> Example:
    labels = np.repeat(np.arange(len(people)), list(map(len, people)))
    order = np.random.default_rng(0).permutation(len(labels))
    records = [record for papers in people for record in papers]
    block = auto.Block([records[place] for place in order])
    return Example(source, fold, block, labels[order], min(1.0, len(labels) / 60))


def visit(example: Example, random: np.random.Generator, alone: Network | None, together: Network | None) -> list[Rows]:
    """Merges one block and notes what was proposed, with what the answer should have been."""
    seen = []

    def judge(proposals: Proposals) -> Floats:
        sizes = np.bincount(proposals.labels)
        shares = csr_array((1 / sizes[proposals.labels], (proposals.labels, example.people))).toarray()
        same = (shares[proposals.small] * shares[proposals.large]).sum(axis=1)
        # A merge matters as the pairs that it joins do; the root keeps a few large ones from drowning the rest.
        stakes = np.sqrt(sizes[proposals.small] * sizes[proposals.large])
        chance = np.minimum(1, stakes / stakes.sum() * ROWS_A_ROUND * example.weight * len(example.people) ** 0.5 / 8)
        kept = random.random(len(same)) < chance
        weights = np.sqrt(stakes / chance / len(example.people)) * example.weight
        nearness = proposals.features[:, : len(VIEWS)].sum(axis=1)
        first: Floats = alone(proposals.features) if alone else same * (0.5 + 0.5 * np.tanh(nearness))
        features = in_context(proposals, first)
        seen.append(Rows(features[kept], same[kept], weights[kept]))
        return together(features) if together else first

    auto.merge(example.block, judge)
    return seen


def fit(
    features: Floats, same: Floats, weights: Floats, members: int = 4, penalty: float = 1.5, passes: int = 6
) -> Network:
    """The mean logit of a few networks, which is itself one wider network."""
    centre, spread = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    scaled, parts = (features - centre) / spread, []
    for seed in range(members):
        model = MLPClassifier(
            32, alpha=penalty, batch_size=512, learning_rate_init=0.002, max_iter=passes, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(scaled, same > 0.5, sample_weight=weights / weights.mean())
        hidden = model.coefs_[0] / spread[:, None]
        parts.append((hidden, model.intercepts_[0] - centre @ hidden, model.coefs_[1][:, 0], model.intercepts_[1]))
    hidden, bias, output, offset = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
    return Network(hidden, bias, output / members, offset.mean(keepdims=True))


def train(examples: Sequence[Example], random: np.random.Generator) -> Adviser:
    def visits(alone: Network | None = None, together: Network | None = None) -> list[Rows]:
        return [rows for example in examples for rows in visit(example, random, alone, together)]

    def fitted(seen: list[Rows], members: int, width: int | None = None) -> Network:
        rows = Rows(*map(np.concatenate, zip(*seen, strict=True)))
        return fit(rows.features[:, :width], rows.same, rows.weights, members)

    width = auto.propose(examples[0].block, examples[0].block.known_groups()).features.shape[1]
    seen = visits()
    alone = fitted(seen + visits(fitted(seen, 1, width)), 2, width)
    seen = visits(alone)
    return Adviser(alone, fitted(seen + visits(alone, fitted(seen, 1)), 6))


def f1(example: Example, judge: auto.Judge, bars: Sequence[float] = auto.BARS) -> float:
    found = auto.merge(example.block, judge, bars)
    papers = [str(paper) for paper in range(len(found))]
    return score(grouped(papers, found), grouped(papers, example.people)).f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--validate", action="store_true", help="cross-validate by name, and write nothing")
    options = parser.parse_args()
    random = np.random.default_rng(0)
    names = [*labelled_names(options.shared), *invented_names(options.shared, random)]
    varied = [
        (source, fold, each)
        for source, fold, people in [*names, *crowded_names(names, random)]
        for each in variations(people, random)
    ]
    examples = [example(*entry) for entry in varied if any(entry[2])]
    if not options.validate:
        adviser = train(examples, random)
        for network, path in zip((adviser.alone, adviser.together), MODELS, strict=True):
            network.save(path)
        return
    advisers = [train([each for each in examples if each.fold != fold], random) for fold in range(FOLDS)]
    for source in (*SETS, "scopus"):
        held_out = [example(*entry) for entry in names if entry[0] == source and sum(map(len, entry[2])) >= 30]
        print(f"{source}: F1 {fmean(f1(each, advisers[each.fold]) for each in held_out):.3f}, {len(held_out)} names")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
