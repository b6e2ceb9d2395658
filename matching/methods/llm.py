"""The paper's three methods that ask a language model (LEAD, 3.2.3 to 3.2.5)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from matching.methods import coupling, spreading
from matching.methods.problem import Decision, Finding, Outcome, Person, Problem, Reason, Result, Stance

STAGE = "llm"
# Under `lead`, a verdict less probable than this goes to a curator.
SURE = 0.8

Enrichment = Literal["coupling", "spreading", "both"]
_KINDS = {"coupling": ("references",), "spreading": ("spreading",), "both": ("references", "spreading")}


class Brief(NamedTuple):
    """A question for the model, with the automatic evidence that it is shown."""

    person: Person
    profile: str
    evidence: Sequence[Finding] = ()


# For each brief, the probability of yes, or the cause of there being no answer.
Judge = Callable[[Sequence[Brief]], Sequence[float | str]]


def decide(
    problem: Problem,
    judge: Judge,
    enrichment: Enrichment | None = None,
    threshold: float = coupling.THRESHOLD,
    years: coupling.Years | None = None,
) -> Result:
    """`llm` and `llm-enriched`: the model decides every pair."""
    result = Result([Outcome(0.5, False, Decision.REVIEW, STAGE) for _ in problem.pairs])
    if enrichment in ("coupling", "both"):
        coupled = coupling.decide(problem, threshold, years)
        result.summary = coupled.summary
        _add_evidence(result, coupled)
    _consult(problem, result, judge, enrichment, range(len(problem.pairs)), sure=0.5)
    return result


def lead(
    problem: Problem,
    judge: Judge | None,
    enrichment: Enrichment = "both",
    threshold: float = coupling.THRESHOLD,
    years: coupling.Years | None = None,
) -> Result:
    """Coupling accepts what it can, and the model is asked about the rest."""
    result = coupling.decide(problem, threshold, years)
    hard = [place for place, outcome in enumerate(result.outcomes) if not outcome.predicted]
    for place in hard:
        result.outcomes[place].decision, result.outcomes[place].reason = Decision.REVIEW, Reason.LOW_OVERLAP
    if judge:
        _consult(problem, result, judge, enrichment, hard, sure=SURE)
    _review_shared_profiles(problem, result)
    return result


def shown(evidence: Iterable[Finding], enrichment: Enrichment | None) -> list[Finding]:
    return [finding for finding in evidence if enrichment and finding.kind in _KINDS[enrichment]]


def failure(cause: str) -> Finding:
    return Finding("llm_failure", Stance.THIN, {"cause": cause})


def _consult(
    problem: Problem, result: Result, judge: Judge, enrichment: Enrichment | None, places: Iterable[int], sure: float
) -> None:
    if enrichment in ("spreading", "both"):
        for level in spreading.LEVELS:
            _add_evidence(result, spreading.decide(problem, level))
    known = problem.corpus.rows(pair.profile for pair in problem.pairs) < len(problem.corpus.profiles)
    asked = [(problem.pairs[place], result.outcomes[place]) for place in places if known[place]]
    briefs = [
        Brief(problem.academics[pair.academic], pair.profile, shown(outcome.evidence, enrichment))
        for pair, outcome in asked
    ]
    for (_, outcome), answer in zip(asked, judge(briefs), strict=True):
        if isinstance(answer, str):
            outcome.reason = Reason.LLM_FAILED
            outcome.evidence.append(failure(answer))
        else:
            _follow(outcome, answer, sure)


def _follow(outcome: Outcome, probability: float, sure: float) -> None:
    outcome.probability, outcome.predicted, outcome.stage = probability, probability > 0.5, STAGE
    if probability == 0.5 or max(probability, 1 - probability) < sure:
        outcome.decision, outcome.reason, stance = Decision.REVIEW, Reason.LLM_UNSURE, Stance.NEUTRAL
    elif outcome.predicted:
        outcome.decision, outcome.reason, stance = Decision.MATCH, None, Stance.FOR
    else:
        outcome.decision, outcome.reason, stance = Decision.NO_MATCH, None, Stance.AGAINST
    outcome.evidence.append(Finding("llm", stance, {"probability": round(probability, 3)}))


def _add_evidence(result: Result, other: Result) -> None:
    for outcome, theirs in zip(result.outcomes, other.outcomes, strict=True):
        outcome.evidence += theirs.evidence


def _review_shared_profiles(problem: Problem, result: Result) -> None:
    matches = [(p, o) for p, o in zip(problem.pairs, result.outcomes, strict=True) if o.decision == Decision.MATCH]
    owners = defaultdict(set)
    for pair, _ in matches:
        owners[pair.profile].add(pair.academic)
    for pair, outcome in matches:
        if len(owners[pair.profile]) > 1:
            outcome.decision, outcome.reason = Decision.REVIEW, Reason.NAMESAKES
