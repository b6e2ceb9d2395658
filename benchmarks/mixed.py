"""How well mixed profiles are caught: python -m benchmarks.mixed [../shared] [--train] [--national] [--siblings]

The model (matching/methods/mixed.npz, rebuilt by --train) learns from the link benchmark's seeds, and is measured on
its candidates, which are other profiles.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from scipy.sparse import block_diag, csr_array, vstack
from scipy.special import logit
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import load, measures, without
from benchmarks.train_clustering import fit
from matching.clustering import auto
from matching.clustering.records import Record, record_of
from matching.methods import mixed, splits
from matching.methods.auto import decide
from matching.methods.auto.arrays import Array
from matching.methods.auto.bundles import Bundles, Views
from matching.methods.centroids import UNKNOWN, Centroids
from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Outcome, Pair, Problem, Reason, Result
from matching.registry.fields import area_of
from matching.sources.files import read_papers
from matching.sources.paper import Paper, pack

FALSE_ALARMS = 0.02  # of the seeds with five papers or more; some of them really are mixed
ROUNDS = 4


def sizes(problem: Problem, pairs: Sequence[Pair]) -> Array:
    counts: Array = np.diff(problem.corpus.papers_of.indptr)[problem.corpus.rows(pair.profile for pair in pairs)]
    return counts


def couples(problem: Problem, pairs: Sequence[Pair], one_area: bool, seed: int) -> list[tuple[Pair, Pair]]:
    """Half of the profiles with five papers or more, in random pairs of different fields."""
    pool = [pair for pair, size in zip(pairs, sizes(problem, pairs), strict=True) if size >= 5]
    pool = [pool[place] for place in np.random.default_rng(seed).permutation(len(pool))]
    wanted, found = len(pool) // 4, list[tuple[Pair, Pair]]()
    while len(found) < wanted:
        host = pool.pop()
        field = problem.academics[host.academic].field
        for guest in pool:
            other = problem.academics[guest.academic].field
            if other != field and (area_of(other) == area_of(field) or not one_area):
                pool.remove(guest)
                found.append((host, guest))
                break
    return found


def merged(problem: Problem, chosen: list[tuple[Pair, Pair]]) -> Problem:
    """Each guest's papers are printed under its host's id."""
    corpus = problem.corpus
    hosts, guests = (corpus.rows(pair.profile for pair in side) for side in zip(*chosen, strict=True))
    target = np.arange(len(corpus.profiles), dtype=np.int32)
    target[guests] = hosts
    gone = {guest for _, guest in chosen}
    corpus = replace(corpus, byline_profiles=target[corpus.byline_profiles])
    return replace(problem, corpus=corpus, pairs=[pair for pair in problem.pairs if pair not in gone])


def features(problem: Problem, pairs: Sequence[Pair], alone: bool) -> Array:
    corpus = problem.corpus
    rows = corpus.rows(pair.profile for pair in pairs)
    if alone:  # As if no co-author had an id: a paper keeps one byline, of these profiles if it can.
        order = np.argsort(~np.isin(corpus.byline_profiles, rows), kind="stable")
        own = order[np.unique(corpus.byline_papers[order], return_index=True)[1]]
        corpus = replace(corpus, byline_papers=corpus.byline_papers[own], byline_profiles=corpus.byline_profiles[own])
    views = Views(corpus)
    centroids = Centroids(problem, views)
    found = []
    for cuts in splits.propose(views, Bundles(corpus.papers_of[rows], rows), np.arange(len(rows))):
        halves = (splits.bundles_of(views, half, rows[cuts.places]) for half in (cuts.small, cuts.large))
        found.append(np.hstack([cuts.features, centroids.agreement(*halves)]))
    return np.vstack(found)


def train(problem: Problem) -> None:
    """Each third of the seeds gives examples while the others describe the fields.

    Some examples lack references, co-authors' ids or fields, so that missing evidence is not taken for contrary.
    """
    bare = without(problem, "references")
    few = replace(
        problem, academics=[replace(one, field=one.field * (one.field[-1] == "1")) for one in problem.academics]
    )
    whole, mixes = [], []
    for number, (each, alone) in enumerate(
        [(problem, False), (few, False), (bare, False), (problem, True), (bare, True)]
    ):
        thirds = []
        for third in range(3):
            examples = problem.seeds[third::3]
            posed = replace(each, seeds=sorted(set(problem.seeds) - set(examples)))
            thirds.append(features(posed, examples, alone))
            for seed in range(4 if number else 12):
                chosen = couples(problem, examples, seed % 2 == 1, 100 * number + seed)
                mixes.append(features(merged(posed, chosen), [host for host, _ in chosen], alone))
        whole.append(np.vstack(thirds))
    whole.append(whole[0].copy())
    mixes.append(np.vstack(mixes[:36:3]))
    whole[-1][:, -len(UNKNOWN) :] = mixes[-1][:, -len(UNKNOWN) :] = UNKNOWN
    negatives, positives = np.vstack([whole[0]] * 2 + whole), np.vstack(mixes)
    is_mixed = np.repeat(np.arange(2, dtype=np.float32), [len(negatives), len(positives)])
    network = fit(np.vstack([negatives, positives]), is_mixed, np.ones_like(is_mixed), 4, penalty=3, passes=60)
    allowed = int(FALSE_ALARMS * (sizes(problem, problem.seeds) >= 5).sum())
    bar = np.sort(network(whole[0]))[-allowed - 1]
    print("Seeds flagged in each kind of example:", *((network(kind) > bar).sum() for kind in whole))
    network._replace(output_bias=network.output_bias - logit(bar)).save(mixed.MODEL)


def run(problem: Problem) -> Result:
    result = decide(problem)
    mixed.group_papers(problem, result)
    return result


def is_found(outcome: Outcome) -> bool:
    return any(finding.kind == "mixed" for finding in outcome.evidence)


def untouched(problem: Problem, truth: Array) -> None:
    before = decide(problem)
    after, start = deepcopy(before), process_time()
    mixed.group_papers(problem, after)
    print(f"Grouping took {process_time() - start:.2f} s of CPU")
    for least in (1, 5, 10):
        outcomes = [after.outcomes[place] for place in np.flatnonzero(sizes(problem, problem.pairs) >= least)]
        sent, found = sum(outcome.reason == Reason.MIXED for outcome in outcomes), sum(map(is_found, outcomes))
        share = sent / len(outcomes)
        print(
            f"Untouched, {least}+ papers: {sent} of {len(outcomes)} sent to review ({share:.1%}), {found} found mixed"
        )
    for title, result in (("Before", before), ("After", after)):
        print(title, {name: round(float(value), 4) for name, value in measures([result], truth).items()})


def mixtures(problem: Problem, truth: Array) -> None:
    right = [pair for pair, is_right in zip(problem.pairs, truth, strict=True) if is_right]
    corpus = problem.corpus
    for title, one_area in (("any two fields", False), ("two fields of one area", True)):
        sent, purity = [], []
        for seed in range(ROUNDS):
            chosen = couples(problem, right, one_area, seed)
            posed = merged(problem, chosen)
            outcomes = dict(zip(posed.pairs, run(posed).outcomes, strict=True))
            for host, _ in chosen:
                sent.append(outcomes[host].reason == Reason.MIXED)
                if sent[-1]:
                    own = set(map(str, corpus.paper_keys[corpus.papers_of[corpus.rows([host.profile])].indices]))
                    groups = outcomes[host].evidence[-1].values["groups"]
                    placed = sum(max(Counter(key in own for key in group).values()) for group in groups)
                    purity.append(placed / sum(map(len, groups)))
        print(f"Mixed, {title}: {np.mean(sent):.1%} of {len(sent)} to review; {np.mean(purity):.1%} rightly grouped")


def siblings(folder: Path, problem: Problem, truth: Array, result: Result) -> None:
    """What would change if a profile were accepted when its papers fall into the cluster of a matched one."""
    records: dict[str, list[Record]] = {pair.profile: [] for pair in problem.pairs}
    for paper in read_papers(folder / "papers.jsonl.gz", "papers"):
        for place, author in enumerate(paper.authors if isinstance(paper, Paper) else ()):
            if author.id in records and isinstance(paper, Paper):
                records[author.id].append(record_of(pack(paper), place))
    cases = defaultdict(list)
    for place, pair in enumerate(problem.pairs):
        cases[pair.academic].append(place)
    gained = Counter[tuple[str, bool]]()
    for places in cases.values():
        blocks = [records[problem.pairs[place].profile] for place in places]
        labels = auto.cluster([record for block in blocks for record in block], auto.CAREFUL_BARS)
        homes = [np.bincount(own).argmax() for own in np.split(labels, np.cumsum(list(map(len, blocks)))[:-1])]
        outcomes = [result.outcomes[place] for place in places]
        matched = {home for home, outcome in zip(homes, outcomes, strict=True) if outcome.decision == Decision.MATCH}
        for place, home, outcome in zip(places, homes, outcomes, strict=True):
            if home in matched and outcome.decision != Decision.MATCH:
                gained["already the best guess" if outcome.predicted else "against the best guess", truth[place]] += 1
    for kind in ("already the best guess", "against the best guess"):
        print(f"Sibling support, {kind}: {gained[kind, True]} right, {gained[kind, False]} wrong")


def national(problem: Problem, copies: int = 50) -> None:
    """Fifty disjoint copies of the corpus, sharing words and venues; the largest profiles of each are candidates."""
    corpus = problem.corpus
    papers, profiles = len(corpus.years), len(corpus.profiles)
    copy = np.repeat(np.arange(copies, dtype=np.int32), len(corpus.byline_papers))
    large = replace(
        corpus,
        paper_keys=np.random.default_rng(0).integers(0, 2**62, papers * copies),
        years=np.tile(corpus.years, copies),
        references=csr_array(block_diag([corpus.references] * copies, "csr")),
        words=vstack([corpus.words] * copies, "csr"),
        venues=vstack([corpus.venues] * copies, "csr"),
        byline_papers=np.tile(corpus.byline_papers, copies) + copy * papers,
        byline_profiles=np.tile(corpus.byline_profiles, copies) + copy * profiles,
        profiles=[f"{number}/{profile}" for number in range(copies) for profile in corpus.profiles],
    )
    everyone = [*problem.seeds, *problem.pairs]
    chosen = [everyone[place] for place in np.argsort(-sizes(problem, everyone), kind="stable")[:1300]]
    count = len(problem.academics)
    pairs = [Pair(number * count + one, f"{number}/{profile}") for number in range(copies) for one, profile in chosen]
    people = [replace(one, field=f"{one.field}{number % 4}") for number in range(copies) for one in problem.academics]
    seeds = [
        Pair(number * count + one, f"{number}/{profile}") for number in range(13) for one, profile in problem.seeds
    ]
    with tempfile.TemporaryDirectory() as folder:
        large.save(Path(folder))
        large = Corpus.load(Path(folder))
        first = Problem(large, people, seeds, pairs)
        judged = pairs[:: len(pairs) // 100]
        again = Problem(large, people, seeds + judged, sorted(set(pairs) - set(judged)))
        print(f"{len(pairs):,} profiles with {sizes(first, pairs).sum():,} of {papers * copies:,} papers")
        for title, posed in (("First run", first), ("After 100 judgements", again)):
            result = Result([Outcome(1, True, Decision.MATCH, "") for _ in posed.pairs])
            start, cpu = perf_counter(), process_time()
            mixed.group_papers(posed, result)
            print(f"{title}: {perf_counter() - start:.1f} s ({process_time() - cpu:.1f} s of CPU)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    for option in ("--train", "--national", "--siblings"):
        parser.add_argument(option, action="store_true")
    options = parser.parse_args()
    folder = options.shared / "data/link-benchmark"
    problem, truth = load(folder)
    if options.train:
        train(problem)
    elif options.national:
        national(problem)
    elif options.siblings:
        siblings(folder, problem, truth, decide(problem))
    else:
        untouched(problem, truth)
        mixtures(problem, truth)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
