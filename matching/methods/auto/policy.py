"""From probabilities to decisions: the rules that no probability overrides, and the threshold for the rest."""

from typing import NamedTuple

import numpy as np

from matching.methods.auto.arrays import Array
from matching.methods.auto.candidates import Candidates
from matching.methods.auto.joint import Rates, believe
from matching.methods.auto.namesakes import Namesakes, Rivalry
from matching.methods.problem import Reason
from matching.registry.names import Fit

WORST_CASE = 20  # no single decision may be more than so many times as doubtful as the accepted error
MARGIN = 0.85  # of the accepted error is spent, since the probabilities are estimates too
TELLING = 1.0  # a log likelihood ratio nearer to zero is neither for nor against
BORROWING_SEEDS = 100  # with fewer in all, what a thin field borrows from its kin is a guess
ALIKE = 3.0  # twenty times likelier the same person than a colleague of the field


class Ruling(NamedTuple):
    """Arrays are by row of the candidates."""

    probabilities: Array
    reasons: list[Reason | None]  # for review
    open: Array  # in review only for want of evidence
    rivalries: dict[int, Rivalry]
    doubt: float  # the most that an automatic decision has
    link_doubt: float  # and an automatic link
    expected_error: float


class Policy:
    def __init__(self, candidates: Candidates, rates: Rates, error: float) -> None:
        self._lineup, self._rates, self._error = candidates.lineup, rates, error
        self._namesakes = Namesakes(candidates, rates)
        self._orcids = candidates.orcid_weights
        lineup, identities = self._lineup, candidates.identities
        self._vouched = self._orcids > 0
        self._vouched[lineup.siblings[lineup.confirmed[lineup.anchors] & (lineup.likeness > ALIKE)]] = True
        self._elsewhere = np.array([not identity.at_university for identity in identities], bool) & ~self._vouched
        misnamed = np.array([identity.fit == Fit.NONE for identity in identities], bool)
        self._contradicted = (self._orcids < 0) | (misnamed & (self._orcids == 0))
        self._support = lineup.own - np.log(rates.by_kind(lineup.strangers, lineup.away).sum(1)) + self._orcids
        likest = np.zeros(len(identities))
        np.maximum.at(likest, lineup.siblings, lineup.likeness)
        self._support += likest
        self._thin = candidates.topics.thin_fields()[candidates.fields]
        self._blind = not candidates.topics.trained or len(candidates.topics.teachers) < BORROWING_SEEDS
        self._fitting = lineup.own - np.log(lineup.strangers[:, 1:] @ rates.stranger_kinds[1:]) > TELLING

    def rule(self, opinions: Array | float = 0) -> Ruling:
        alone = believe(self._lineup, self._rates, self._orcids + opinions).right
        probabilities, rivalries = self._namesakes.compete(alone)
        doubts, likely = np.minimum(probabilities, 1 - probabilities), probabilities > 0.5
        twins, rivals = np.zeros(len(alone), bool), np.zeros(len(alone))
        twins[list(rivalries)] = [rivalry.alike for rivalry in rivalries.values()]
        rivals[list(rivalries)] = [rivalry.probability for rivalry in rivalries.values()]
        by_orcid = np.where(likely, self._orcids > 0, self._orcids < 0)
        # A thin field's probabilities rest on little, so they cannot borrow slack from the sure ones.
        too_thin = self._thin & ~by_orcid & (~likely | (doubts > self._error) | self._blind)
        guards = {
            Reason.NAMESAKES: twins & ~np.where(likely, self._vouched, by_orcid | (alone <= self._error)),
            # In the right field, it may also be from a post that the registry does not know.
            Reason.ELSEWHERE: self._elsewhere & (likely | (self._fitting & ~by_orcid & (rivals < 0.5))),
            Reason.UNSURE: self._contradicted & likely,
        }
        # Being the last candidate left makes a profile likely, but it is no reason to overrule its papers.
        unsupported = likely & (self._support + opinions < -TELLING)
        free = ~np.any([self._lineup.confirmed, self._lineup.rejected, *guards.values()], 0)
        eligible = free & ~too_thin & ~unsupported
        most = most_doubt(doubts[eligible], self._error)
        # A wrong link is the worst outcome, so a mass of easy rejections must not pay for doubtful links.
        most_for_links = min(most, most_doubt(doubts[eligible & likely], self._error))
        unsure = unsupported | (doubts > np.where(likely, most_for_links, most))
        tests = [*guards.values(), too_thin, unsure & (rivals > doubts / 2), unsure]
        names = [*guards, Reason.THIN_FIELD, Reason.NAMESAKES, Reason.UNSURE, None]
        reasons = [names[test] for test in np.select(tests, range(len(tests)), len(tests))]
        taken = doubts[eligible & ~unsure]
        unsettled = free & np.where(too_thin, likely & ~self._blind, unsure)
        expected = float(taken.sum() / max(len(taken), 1))
        return Ruling(probabilities, reasons, unsettled, rivalries, most, most_for_links, expected)


def most_doubt(doubts: Array, error: float) -> float:
    """The highest threshold under which the doubts average no more than the accepted error."""
    values, counts = np.unique(doubts, return_counts=True)
    allowed = (
        ((values * counts).cumsum() <= MARGIN * error * counts.cumsum())
        & (values <= WORST_CASE * error)
        & (values < 0.5)
    )
    return float(values[allowed].max(initial=0))
