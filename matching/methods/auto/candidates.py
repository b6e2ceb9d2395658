"""Gathers the evidence on each academic's profiles: those to decide, beside those that curators have settled."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from matching.methods.auto.arrays import Array, in_chunks
from matching.methods.auto.identity import identify, is_away, levels_of
from matching.methods.auto.joint import Lineup
from matching.methods.auto.likeness import Likeness
from matching.methods.auto.topics import Topics
from matching.methods.problem import Pair, Problem
from matching.registry.names import fold

ANCHORS = 4  # of one academic's profiles, that the smaller ones are compared with
MOST_SEEDS = 5000  # that show how names and places look on a right profile
SAME_ORCID, OTHER_ORCID = 10.0, -6.0  # log likelihood ratios; a few people have two


class Candidates:
    """Rows are in the lineup's order. A pair whose profile has no papers has none."""

    def __init__(self, problem: Problem, topics: Topics) -> None:
        corpus, self.problem, self.topics = problem.corpus, problem, topics
        self.pairs, confirmed, rejected = _line_up(problem)
        self.row_of = {pair: row for row, pair in enumerate(self.pairs)}
        self.academics = np.array([pair.academic for pair in self.pairs], np.intp)
        self.fields = topics.taxonomy.field_of[self.academics]
        self.bundles = topics.views.bundles(corpus.rows(pair.profile for pair in self.pairs))
        self.fits = topics.fits(self.bundles, self.academics)
        surnames = list(map(cache(fold), (person.surname for person in problem.academics)))
        self.surname_counts = list(map(Counter(surnames).__getitem__, surnames))  # by academic
        self._seed_orcids = {
            seed.academic: corpus.orcids[seed.profile] for seed in problem.seeds if seed.profile in corpus.orcids
        }
        self.orcid_weights = np.array([self.orcid_weight(pair) for pair in self.pairs])

        seeds = sorted(problem.seeds)[:: len(problem.seeds) // MOST_SEEDS + 1]
        people = [problem.academics[pair.academic] for pair in (*self.pairs, *seeds)]
        rows = *self.bundles.owners.tolist(), *corpus.rows(seed.profile for seed in seeds).tolist()
        identities = identify(corpus, list(zip(people, rows, strict=True)))
        self.identities, levels = identities[: len(self.pairs)], levels_of(identities)
        self.seed_levels = levels[len(self.pairs) :]
        self.lineup = self._lineup(confirmed, rejected, levels[: len(self.pairs)])

    def orcids(self, pair: Pair) -> tuple[str, str]:
        """The academic's, which may be that of a confirmed profile, and the profile's."""
        own = self.problem.academics[pair.academic].orcid or self._seed_orcids.get(pair.academic, "")
        return own, self.problem.corpus.orcids.get(pair.profile, "")

    def orcid_weight(self, pair: Pair) -> float:
        own, printed = self.orcids(pair)
        return 0 if not (own and printed) else SAME_ORCID if own == printed else OTHER_ORCID

    def _lineup(self, confirmed: Array, rejected: Array, levels: Array) -> Lineup:
        each = np.arange(len(self.pairs))
        own = self.fits[each, self.fields].astype(float)
        strangers = self.topics.strangers(self.fits, self.fields)
        promise = np.where(confirmed, np.inf, own + self.orcid_weights + np.log(self.bundles.sizes))
        anchors, siblings = _siblings(self.academics, promise)
        likeness, as_split = self._likeness(anchors, siblings).T
        split_from, split = np.full(len(each), -1), np.full(len(each), -np.inf)
        np.maximum.at(split, siblings, as_split)
        likest = as_split == split[siblings]
        split_from[siblings[likest]] = anchors[likest]
        main_terms, stray_terms = self._terms(confirmed)
        return Lineup(
            academics=self.academics,
            confirmed=confirmed,
            rejected=rejected,
            own=own,
            strangers=strangers,
            levels=levels,
            away=is_away(levels),
            main_terms=main_terms,
            stray_terms=stray_terms,
            anchors=anchors,
            siblings=siblings,
            likeness=likeness,
            split_from=split_from,
            split=split,
        )

    def _likeness(self, anchors: Array, siblings: Array) -> Array:
        """For each pair of rows: were both of the academic's field, and were both one stranger's."""
        likeness, owners = Likeness(self.topics), self.bundles.owners
        common = likeness.compare(owners[anchors], owners[siblings])
        # That stranger would be of the field that the anchor looks like.
        apparent = (self.fits + np.log(self.topics.taxonomy.shares, dtype=np.float32)).argmax(1)[anchors]

        def chunk(pairs: slice) -> Array:
            rows, fields = siblings[pairs], apparent[pairs]
            evidence = common[pairs], self.fits[anchors[pairs]], self.fits[rows]
            as_split = likeness.weigh(*evidence, fields) + self.fits[rows, fields]
            return np.column_stack([likeness.weigh(*evidence, self.fields[rows]), as_split])

        return in_chunks(chunk, len(anchors))

    def _terms(self, confirmed: Array) -> tuple[Array, Array]:
        """What may bear on a candidate's chances before its papers are read. Each run measures whether it does."""
        each = np.arange(len(self.pairs))
        first, end = (np.searchsorted(self.academics, self.academics, side) for side in ("left", "right"))
        size = np.log(self.bundles.sizes / 8)
        lead = np.where(each + 1 < end, size - np.roll(size, -1), 0)
        commonness = np.log(self.surname_counts)[self.academics] / 2
        constant, rivals = np.ones(len(each)), end - first - 1
        main = constant, np.log(end - each), each > first, rivals == 0, size, lead, commonness
        stray = constant, np.log(np.maximum(rivals, 1)), confirmed[first], size, commonness
        return np.column_stack(main), np.column_stack(stray)


def _line_up(problem: Problem) -> tuple[list[Pair], Array, Array]:
    """Each academic's largest confirmed profile comes first, then the others from the largest down."""
    corpus, asked = problem.corpus, {pair.academic for pair in problem.pairs}
    sizes = np.diff(corpus.papers_of.indptr)

    def by_size(pairs: Sequence[Pair]) -> list[Pair]:
        papers = sizes[corpus.rows(pair.profile for pair in pairs)].tolist()
        return [pair for size, pair in sorted(zip((-size for size in papers), pairs, strict=True)) if size]

    seeds = {
        seed.academic: seed for seed in reversed(by_size([seed for seed in problem.seeds if seed.academic in asked]))
    }
    rejections = set(problem.rejections)
    pairs = sorted([*seeds.values(), *by_size(list(rejections.union(problem.pairs)))], key=lambda pair: pair.academic)
    confirmed = np.array([seeds.get(pair.academic) == pair for pair in pairs], bool)
    return pairs, confirmed, np.array([pair in rejections for pair in pairs], bool)


def _siblings(academics: Array, promise: Array) -> tuple[Array, Array]:
    """Each academic's most promising profiles, against every later one of theirs."""
    first, end = (np.searchsorted(academics, academics, side) for side in ("left", "right"))
    anchors = np.sort(np.lexsort((-promise, academics))[np.arange(len(academics)) - first < ANCHORS])
    later = end[anchors] - anchors - 1
    steps = np.arange(later.sum()) - np.repeat(later.cumsum() - later, later) + 1
    return np.repeat(anchors, later), np.repeat(anchors, later) + steps
