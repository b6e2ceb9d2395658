"""A profile has one owner at most, so the academics whom it could belong to compete for it."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from matching.methods.auto.arrays import Array
from matching.methods.auto.candidates import Candidates
from matching.methods.auto.identity import identify, is_away, levels_of, universities_of
from matching.methods.auto.joint import Rates
from matching.methods.problem import Pair, Person
from matching.registry.names import fold

# Log odds beforehand for a namesake of whom the profile is no candidate, without and with a profile of their own.
UNPAIRED, PROVIDED = -1.0, -3.0
AT_A_RIVALS = -3.0  # of all the places where a profile could have been instead, it was at a rival's university


class Rivalry(NamedTuple):
    rivals: int
    strongest: int  # an academic
    probability: float  # that the profile is the strongest rival's
    alike: bool  # some rival has the same field and university


class Namesakes:
    def __init__(self, candidates: Candidates, rates: Rates) -> None:
        problem, lineup = candidates.problem, candidates.lineup
        self._people = problem.academics
        self._rows = np.flatnonzero(~lineup.confirmed & ~lineup.rejected)
        claims = [candidates.pairs[row] for row in self._rows]
        folded, by_name = cache(fold), defaultdict[tuple[str, str], list[int]](list)
        namesakes = [by_name[folded(person.given), folded(person.surname)] for person in self._people]
        for academic, group in enumerate(namesakes):
            group.append(academic)
        unpaired = {
            rival: row
            for row, pair in zip(self._rows.tolist(), claims, strict=True)
            for academic in namesakes[pair.academic]
            if (rival := Pair(academic, pair.profile)) not in candidates.row_of
        }
        self._claims = [*claims, *unpaired]
        self._profiles = candidates.bundles.owners[[*self._rows, *unpaired.values()]]
        self._unpaired_odds, unpaired_away = _unpaired_odds(candidates, rates, unpaired)
        away = np.concatenate([lineup.away[self._rows], unpaired_away])
        self._handicaps = AT_A_RIVALS * (away & (np.bincount(self._profiles, ~away)[self._profiles] > 0))

    def compete(self, alone: Array) -> tuple[Array, dict[int, Rivalry]]:
        """From each row's probability without rivals, that with them; and the rivalry of each row that has one."""
        odds = np.exp(np.concatenate([logit(np.clip(alone[self._rows], 1e-6, 1 - 1e-6)), self._unpaired_odds]))
        odds *= np.exp(self._handicaps)
        shares = odds / (1 + np.bincount(self._profiles, odds)[self._profiles])
        claimants = defaultdict(list)
        for claim in np.argsort(-shares, kind="stable").tolist():
            claimants[self._claims[claim].profile].append(claim)
        rivalries = {}
        for claim, row in enumerate(self._rows.tolist()):
            academic, profile = self._claims[claim]
            if rivals := [other for other in claimants[profile] if other != claim]:
                alike = any(
                    _alike(self._people[academic], self._people[self._claims[other].academic]) for other in rivals
                )
                rivalries[row] = Rivalry(len(rivals), self._claims[rivals[0]].academic, float(shares[rivals[0]]), alike)
        probabilities = alone.copy()
        probabilities[self._rows] = shares[: len(self._rows)]
        return probabilities, rivalries


def _unpaired_odds(candidates: Candidates, rates: Rates, unpaired: dict[Pair, int]) -> tuple[Array, Array]:
    """The log odds of each, and whether the profile was away from their universities."""
    problem, topics, rows = candidates.problem, candidates.topics, list(unpaired.values())
    fields = topics.taxonomy.field_of[[pair.academic for pair in unpaired]]
    provided = {seed.academic for seed in problem.seeds}
    people = (problem.academics[pair.academic] for pair in unpaired)
    claims = list(zip(people, candidates.bundles.owners[rows].tolist(), strict=True))
    levels = levels_of(identify(problem.corpus, claims, "namesakes"))
    as_main, _, as_stranger = rates.of_levels(levels)
    strangers = rates.by_kind(topics.strangers(candidates.fits[rows], fields), is_away(levels))
    topic = candidates.fits[rows, fields] - np.log(strangers.sum(1))
    before = [
        (PROVIDED if pair.academic in provided else UNPAIRED) + candidates.orcid_weight(pair) for pair in unpaired
    ]
    return before + topic + as_main - as_stranger, is_away(levels)


def _alike(one: Person, other: Person) -> bool:
    same_field = one.field == other.field or not (one.field and other.field)
    return same_field and not set(universities_of(one)).isdisjoint(universities_of(other))
