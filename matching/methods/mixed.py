"""Profiles that hold the work of more than one person. See docs/clustering.md."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from matching.clustering.network import Network
from matching.methods import splits
from matching.methods.auto.bundles import Array, Bundles, Views, unit
from matching.methods.problem import Decision, Finding, Problem, Reason, Result, Stance
from matching.registry.fields import area_of

STAGE = "mixed"
MODEL = Path(__file__).with_name("mixed.npz")
FURTHER_CUTS = 2  # rounds, for profiles of three people or more
FIELD_SEEDS = 10
NEAREST_FIELDS = 3


def group_papers(problem: Problem, result: Result) -> None:
    """Sends each mixed profile to review with its groups of papers, unless none of them could be the academic's."""
    corpus = problem.corpus
    rows = corpus.rows(pair.profile for pair in problem.pairs)
    academics = np.array([pair.academic for pair in problem.pairs], np.intp)
    large = np.diff(corpus.papers_of.indptr)[rows] >= 2 * splits.SUBSTANTIAL
    places = np.lexsort((rows, academics))
    places = places[np.isin(academics[places], academics[large])]
    result.summary["mixed"] = 0
    if not len(places):
        return
    with threadpool_limits(1):
        views = Views(corpus)
        found = bodies_of_work(views, rows[places], academics[places])
        mixed = {int(places[row]): groups for row, groups in found.items()}
        rejected = {place: mixed[place] for place in mixed if result.outcomes[place].decision == Decision.NO_MATCH}
        foreign = _foreign(problem, views, rejected)
    for place, groups in mixed.items():
        outcome = result.outcomes[place]
        keys = [[str(key) for key in np.sort(corpus.paper_keys[group]).tolist()] for group in groups]
        outcome.evidence.append(Finding("mixed", Stance.AGAINST, {"groups": keys, "papers": sum(map(len, keys))}))
        if place not in foreign:
            outcome.decision, outcome.reason, outcome.stage = Decision.REVIEW, Reason.MIXED, STAGE
            result.summary["mixed"] += 1


def bodies_of_work(views: Views, rows: Array, cases: Array) -> dict[int, list[Array]]:
    """The papers of each mixed profile in groups, largest first, by the profile's place in `rows`."""
    network = Network.load(MODEL)
    found = _halves(views, network, Bundles(views.corpus.papers_of[rows], rows), cases)
    for _ in range(FURTHER_CUTS if found else 0):
        places, groups = zip(*((place, group) for place in found for group in found[place]), strict=True)
        cut = _halves(views, network, splits.bundles_of(views, groups, rows[list(places)]), np.arange(len(groups)))
        if not cut:
            break
        found = defaultdict(list)
        for number, (place, group) in enumerate(zip(places, groups, strict=True)):
            found[place] += cut.get(number, [group])
    return {place: sorted(groups, key=len, reverse=True) for place, groups in found.items()}


def _halves(views: Views, network: Network, profiles: Bundles, cases: Array) -> dict[int, list[Array]]:
    halves = {}
    for proposed in splits.propose(views, profiles, cases):
        for row in np.flatnonzero(network(proposed.features) > 0.5):
            place, one = int(proposed.places[row]), slice(row, row + 1)
            halves[place] = splits.completed(
                views, profiles[place : place + 1], proposed.small[one], proposed.large[one]
            )
    return halves


def _foreign(problem: Problem, views: Views, mixed: dict[int, list[Array]]) -> set[int]:
    """The pairs of which every group is nearer to other areas' seeds than to those of the academic's field.

    A profile can be rejected as a whole because the academic's own papers are the fewer.
    """
    seeds = defaultdict(list)
    for academic, profile in sorted(problem.seeds, key=lambda seed: seed.profile):
        if (row := views.corpus.rows([profile])[0]) < len(views.corpus.profiles):
            seeds[problem.academics[academic].field].append(row)
    if not (mixed and seeds):
        return set()
    fields = sorted(seeds)
    places, groups = zip(*((place, group) for place in mixed for group in mixed[place]), strict=True)
    bundles = splits.bundles_of(views, groups, views.corpus.rows(problem.pairs[place].profile for place in places))
    nearness = _nearness(views, bundles, [seeds[field][:FIELD_SEEDS] for field in fields])
    foreign = set(mixed)
    for place, scores in zip(places, nearness, strict=True):
        field = problem.academics[problem.pairs[place].academic].field
        nearest = [fields[column] for column in np.argsort(-scores, kind="stable")[:NEAREST_FIELDS]]
        if field not in seeds or field in nearest or area_of(field) == area_of(nearest[0]):
            foreign.discard(place)
    return foreign


def _nearness(views: Views, bundles: Bundles, seeds: Sequence[list[int]]) -> Array:
    """Bundle × field: the cosine to the centroid of the field's seeds, summed over the views."""
    ends = np.cumsum([0, *map(len, seeds)])
    fields = csr_array((np.ones(ends[-1], np.float32), np.arange(ends[-1]), ends))
    both = zip(
        views.vectors(bundles), views.vectors(views.bundles(np.concatenate(seeds)), with_owner=True), strict=True
    )
    nearness: Array = np.sum([(own @ unit(fields @ theirs).T).toarray() for own, theirs in both], axis=0)
    return nearness
