"""Decides each academic's candidates together, and measures in each run how often candidates are right.

From the largest down, an academic's candidates are strangers' until one is their main profile; each later one is a
stray of it, or again a stranger's. A stranger may be split in two as well, so likeness alone proves no ownership.
Every rate in that story is fitted to the run's own candidates, without labels, by expectation-maximisation.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from matching.methods.auto.arrays import Array

ROUNDS, SETTLED = 100, 1e-3
IMPOSSIBLE = -200.0
GUESS_SEEDS = 100  # with so many, a substantial candidate's place counts half as much as a seed's

# Where the fit starts, and stays in a small run. Each counts for PRIOR_WEIGHT candidates.
PRIOR_WEIGHT = 20
MAIN_ODDS = np.array([1.4, -1.0, -0.5, 0, 0, 0, 0])  # for the columns of Lineup.main_terms
STRAY_ODDS = np.array([-0.5, -0.3, 0, 0, 0])
STRANGER_KINDS = np.array([0.01, 0.3, 0.64, 0.05])  # as in Taxonomy.strangers
SPLIT_STRANGERS = 0.1
# As in Identity.levels.
OWN_LEVELS = ([0.85, 0.08, 0.055, 0.013, 0.002], [0.85, 0.09, 0.03, 0.03], [0.85, 0.03, 0.04, 0.08], [0.9, 0.1])
STRAY_LEVELS = ([0.65, 0.15, 0.15, 0.045, 0.005], [0.7, 0.05, 0.1, 0.15], [0.72, 0.03, 0.1, 0.15], [0.7, 0.3])
STRANGER_LEVELS = ([0.78, 0.08, 0.08, 0.03, 0.03], [0.74, 0.09, 0.05, 0.12], [0.77, 0.03, 0.05, 0.15], [0.8, 0.2])
# Some academics have no profile, and some strangers are of their field, however rarely a run can tell.
SUREST_MAIN, FEWEST_COLLEAGUES = 0.99, 0.005


@dataclass(frozen=True)
class Lineup:
    """Profiles in order of academic, then size. Evidence is in log likelihoods."""

    academics: Array
    confirmed: Array
    rejected: Array
    own: Array  # of its papers, if they are of the academic's field
    strangers: Array  # profile × kind of stranger, as plain likelihoods
    levels: Array  # profile × attribute
    away: Array  # it has affiliations, and none is one of the academic's universities
    main_terms: Array  # profile × what may bear on its being the main one
    stray_terms: Array
    anchors: Array  # with `siblings`: earlier and later profiles of one academic
    siblings: Array
    likeness: Array
    split_from: Array  # of each profile, the earlier one that it is most like, or -1
    split: Array  # of its papers, if both are one stranger's


class Beliefs(NamedTuple):
    main: Array
    stray: Array
    after_main: Array  # that an earlier profile is the main one
    may_be_split: Array  # that it is a stranger's, and not compared with the main one
    is_split: Array

    @property
    def right(self) -> Array:
        return np.asarray(np.clip(self.main + self.stray, 0, 1))


@dataclass
class Rates:
    main_odds: Array = field(default_factory=MAIN_ODDS.copy)
    stray_odds: Array = field(default_factory=STRAY_ODDS.copy)
    stranger_kinds: Array = field(default_factory=STRANGER_KINDS.copy)
    colleagues_away: float = STRANGER_KINDS[0]
    split_strangers: float = SPLIT_STRANGERS
    levels: list[list[Array]] = field(
        default_factory=lambda: [list(map(np.array, kind)) for kind in (OWN_LEVELS, STRAY_LEVELS, STRANGER_LEVELS)]
    )

    def by_kind(self, strangers: Array, away: Array) -> Array:
        """Each kind of stranger's likelihood, times its share of the wrong candidates."""
        colleagues = np.where(away, self.colleagues_away, self.stranger_kinds[0])[:, None]
        others = self.stranger_kinds[1:] / self.stranger_kinds[1:].sum()
        weighted: Array = strangers * np.hstack([colleagues, (1 - colleagues) * others])
        return weighted

    def of_levels(self, levels: Array) -> list[Array]:
        """Log likelihoods for a main profile, a stray and a stranger's. A missing level, -1, counts for none."""
        return [
            np.sum([np.log(np.append(shares, 1))[column] for shares, column in zip(kind, levels.T, strict=True)], 0)
            for kind in self.levels
        ]


def believe(lineup: Lineup, rates: Rates, further: Array) -> Beliefs:
    """`further` is other evidence that each profile is its academic's, as a log likelihood ratio."""
    groups = _Groups(lineup.academics)
    as_main, as_stray, as_stranger = rates.of_levels(lineup.levels)
    own = np.where(lineup.rejected, IMPOSSIBLE, lineup.own + further - as_stranger)
    whole_stranger = np.log(rates.by_kind(lineup.strangers, lineup.away).sum(1))
    has_twin, split = lineup.split_from >= 0, np.log(rates.split_strangers) + lineup.split
    stranger = np.where(
        has_twin, np.logaddexp(np.log1p(-rates.split_strangers) + whole_stranger, split), whole_stranger
    )

    main_chance = SUREST_MAIN * expit(lineup.main_terms @ rates.main_odds)
    main = np.where(lineup.confirmed, 0, np.log(main_chance) + own + as_main)
    passed = np.where(lineup.confirmed, IMPOSSIBLE, np.log1p(-main_chance) + stranger)
    stray_odds = lineup.stray_terms @ rates.stray_odds
    stray, not_stray = log_expit(stray_odds) + own + as_stray, log_expit(-stray_odds)
    later = np.logaddexp(stray, not_stray + stranger)

    anchors, siblings = lineup.anchors, lineup.siblings
    twinned = lineup.split_from[siblings] == anchors
    sibling_stray = stray[siblings] + lineup.likeness
    sibling_stranger = not_stray[siblings] + np.where(twinned, whole_stranger[siblings], stranger[siblings])
    sibling_later = np.logaddexp(sibling_stray, sibling_stranger)

    def summed(rows: Array, values: Array) -> Array:
        return np.bincount(rows, values, len(own))

    stories = groups.before(passed) + main + groups.total(later) - groups.before(later) - later
    stories += summed(anchors, sibling_later - later[siblings])
    is_main = np.exp(stories - np.logaddexp(groups.log_total(stories), groups.total(passed)))
    after_main = np.clip(groups.before(is_main), 0, 1)
    uncompared = np.maximum(after_main - summed(siblings, is_main[anchors]), 0)
    is_stray = uncompared * np.exp(stray - later) + summed(
        siblings, is_main[anchors] * np.exp(sibling_stray - sibling_later)
    )
    beside_main = summed(siblings, twinned * is_main[anchors] * np.exp(sibling_stranger - sibling_later))
    may_be_split = has_twin * np.maximum(1 - is_main - is_stray - beside_main, 0)
    return Beliefs(is_main, is_stray, after_main, may_be_split, may_be_split * np.exp(np.minimum(split - stranger, 0)))


def fit_rates(lineup: Lineup, further: Array, seed_levels: Array) -> Rates:
    """Seeds show how a right profile's name and places look, and curators' rejections how a wrong one's do."""
    rates, undecided, previous = Rates(), ~lineup.confirmed & ~lineup.rejected, np.zeros(len(further))
    # The more seeds, the less guessed places count: namesakes abroad must not teach that being abroad is usual.
    guesses = np.array([1, GUESS_SEEDS / (GUESS_SEEDS + len(seed_levels)), 1, 1])
    own_levels = np.vstack([lineup.levels, seed_levels])
    for _ in range(ROUNDS):
        beliefs = believe(lineup, rates, further)
        if np.abs(beliefs.right - previous).max(initial=0) < SETTLED:
            break
        previous, wrong = beliefs.right, 1 - beliefs.right
        main, stray, after_main = (undecided * belief for belief in beliefs[:3])
        rates.main_odds = _regress(lineup.main_terms, main, undecided - after_main, rates.main_odds, MAIN_ODDS)
        rates.stray_odds = _regress(lineup.stray_terms, stray, after_main, rates.stray_odds, STRAY_ODDS)
        rates.stranger_kinds, rates.colleagues_away = _stranger_kinds(lineup, rates, beliefs)
        rates.split_strangers = (beliefs.is_split.sum() + PRIOR_WEIGHT * SPLIT_STRANGERS) / (
            beliefs.may_be_split.sum() + PRIOR_WEIGHT
        )
        rates.levels = [
            _level_shares(own_levels, np.vstack([np.outer(main, guesses), np.ones(seed_levels.shape)]), OWN_LEVELS),
            _level_shares(lineup.levels, stray[:, None], STRAY_LEVELS),
            _level_shares(lineup.levels, wrong[:, None], STRANGER_LEVELS),
        ]
    return rates


def _stranger_kinds(lineup: Lineup, rates: Rates, beliefs: Beliefs) -> tuple[Array, float]:
    """A lone colleague at the same university looks just like the academic, and would let the fit drift.

    So colleagues are counted only where they show: elsewhere, beside the main profile, or rejected by a curator.
    """
    kinds = rates.by_kind(lineup.strangers, lineup.away)
    kinds /= kinds.sum(1, keepdims=True)
    wrong = np.maximum(1 - beliefs.right - beliefs.is_split, 0)
    beside_main = np.clip(_Groups(lineup.academics).total(beliefs.main) - beliefs.right, 0, wrong)
    showing = np.where(lineup.rejected, wrong, beside_main) * ~lineup.away
    here, away = (
        max(_shares(counted @ kinds, STRANGER_KINDS)[0], FEWEST_COLLEAGUES)
        for counted in (showing, wrong * lineup.away)
    )
    others = _shares(wrong @ kinds, STRANGER_KINDS)[1:]
    return np.append(here, (1 - here) * others / others.sum()), away


def _shares(counts: Array, prior: Array) -> Array:
    shares: Array = (counts + PRIOR_WEIGHT * prior) / (counts.sum() + PRIOR_WEIGHT)
    return shares


def _level_shares(levels: Array, weights: Array, priors: tuple[list[float], ...]) -> list[Array]:
    return [
        _shares(np.bincount(column + 1, counted, len(prior) + 1)[1:], np.array(prior))
        for column, counted, prior in zip(levels.T, np.broadcast_to(weights, levels.shape).T, priors, strict=True)
    ]


def _regress(terms: Array, successes: Array, trials: Array, odds: Array, prior: Array) -> Array:
    """One Newton step of a logistic regression, bounded so that it cannot overshoot."""
    chances = expit(terms @ odds)
    slope = terms.T @ (successes - trials * chances) - (odds - prior)
    curve = (terms.T * (trials * chances * (1 - chances))) @ terms + np.eye(len(odds))
    step: Array = np.linalg.solve(curve, slope)
    return odds + step / max(np.abs(step).max(), 1)


class _Groups:
    """Sums within each academic's run of profiles, given back for each profile."""

    def __init__(self, academics: Array) -> None:
        first = np.diff(academics, prepend=-1) != 0
        self._starts, self._group = np.flatnonzero(first), first.cumsum() - 1

    def before(self, values: Array) -> Array:
        sums: Array = values.cumsum() - values
        return np.asarray(sums - sums[self._starts][self._group])

    def total(self, values: Array) -> Array:
        return np.asarray(np.add.reduceat(values, self._starts)[self._group])

    def log_total(self, values: Array) -> Array:
        return np.asarray(np.logaddexp.reduceat(values, self._starts)[self._group])
