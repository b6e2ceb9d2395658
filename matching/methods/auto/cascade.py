"""The stages in order: seeds, evidence, joint probabilities, a second opinion, decisions."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from matching.errors import Refused
from matching.methods import coupling
from matching.methods.auto import provisional
from matching.methods.auto.bundles import Views
from matching.methods.auto.candidates import Candidates
from matching.methods.auto.findings import Findings
from matching.methods.auto.joint import Rates, fit_rates
from matching.methods.auto.opinion import Consultation, consult
from matching.methods.auto.policy import Policy, Ruling
from matching.methods.auto.portraits import Portraits
from matching.methods.auto.taxonomy import Taxonomy
from matching.methods.auto.teachers import Teachers
from matching.methods.auto.topics import Topics
from matching.methods.problem import Decision, Finding, Outcome, Pair, Problem, Reason, Result, SecondOpinion, Stance

STAGE = "learned"


def decide(problem: Problem, *, error: float = 0.01, second_opinion: SecondOpinion | None = None) -> Result:
    """Decide as many pairs as keeps the expected share of wrong automatic decisions within `error`."""
    if not 0 <= error < 0.5:
        raise Refused(f"The accepted error must be at least 0 and below 0.5, not {error}.")
    corpus = problem.corpus
    if (corpus.rows(pair.profile for pair in problem.pairs) == len(corpus.profiles)).all():
        return Result([_without_papers() for _ in problem.pairs], {"error": error})
    # Threaded linear algebra sums in an order that depends on the machine.
    with threadpool_limits(1), ThreadPoolExecutor(1) as aside:
        coupled = aside.submit(coupling.decide, problem)
        unrivalled = provisional.unrivalled(problem)
        topics, accepted = _learn(problem, unrivalled)
        candidates = Candidates(problem, topics)
        rates = fit_rates(candidates.lineup, candidates.orcid_weights, candidates.seed_levels)
        policy = Policy(candidates, rates, error)
        ruling, consultation = policy.rule(), Consultation({})
        if second_opinion:
            # The paper's method asks about each pair with papers that coupling does not accept.
            pairs = zip(problem.pairs, coupled.result().outcomes, strict=True)
            low_overlaps = sum(pair in candidates.row_of and not outcome.predicted for pair, outcome in pairs)
            rows = np.flatnonzero(ruling.open)
            rows = rows[np.argsort(-np.abs(ruling.probabilities[rows] - 0.5), kind="stable")]
            consultation = consult(second_opinion, candidates, rows, budget=low_overlaps // 2)
            ruling = policy.rule(consultation.weights)
        findings = Findings(candidates, rates.stranger_kinds, ruling.probabilities)
    outcomes = []
    for pair, by_coupling in zip(problem.pairs, coupled.result().outcomes, strict=True):
        if (row := candidates.row_of.get(pair)) is None:
            outcomes.append(_without_papers())
        else:
            evidence = [*by_coupling.evidence, *findings.of(row, ruling.rivalries.get(row))]
            outcomes.append(_outcome(row, ruling, consultation, evidence))
    summary = {"error": error, "provisional_seeds": accepted, "unrivalled": len(unrivalled)}
    summary |= _summary(candidates, rates, ruling)
    return Result(outcomes, summary | ({"llm": consultation.summary} if second_opinion else {}))


def _learn(problem: Problem, unrivalled: list[Pair]) -> tuple[Topics, int]:
    """What the seeds teach, and the number of provisional ones among them."""
    views, taxonomy = Views(problem.corpus), Taxonomy(problem.academics)
    portraits = Portraits(views)
    pairs = *problem.seeds, *unrivalled, *problem.pairs, *problem.rejections
    portraits.keep("profiles", views.bundles(np.unique(problem.corpus.rows(pair.profile for pair in pairs))))
    accepted = provisional.checked(portraits, taxonomy, problem.seeds, unrivalled)
    return Topics(portraits, taxonomy, Teachers(views, taxonomy, [*problem.seeds, *accepted])), len(accepted)


def _without_papers() -> Outcome:
    return Outcome(0.5, False, Decision.REVIEW, STAGE, Reason.NO_PAPERS)


def _outcome(row: int, ruling: Ruling, consultation: Consultation, evidence: list[Finding]) -> Outcome:
    probability, reason, stage = float(ruling.probabilities[row]), ruling.reasons[row], STAGE
    if any(finding.kind == "orcid" for finding in evidence):
        stage = "orcid"
    if row in consultation.answers:
        answer = consultation.answers[row]
        if answer is not None:
            stage = "llm"
            evidence.append(
                Finding("llm", Stance.FOR if answer > 0.5 else Stance.AGAINST, {"probability": round(answer, 3)})
            )
        if reason == Reason.UNSURE:
            reason = Reason.LLM_FAILED if answer is None else Reason.LLM_UNSURE
    predicted = probability > 0.5
    decision = Decision.REVIEW if reason else Decision.MATCH if predicted else Decision.NO_MATCH
    return Outcome(probability, predicted, decision, stage, reason, evidence)


def _summary(candidates: Candidates, rates: Rates, ruling: Ruling) -> dict[str, Any]:
    topics, lineup = candidates.topics, candidates.lineup
    thin = np.intersect1d(np.flatnonzero(topics.thin_fields()), candidates.fields)
    kinds = "same_field", "same_area", "other_area", "unknown_field"
    return {
        "seeds": len(topics.teachers),
        "learned": topics.trained,
        "thin_fields": [topics.taxonomy.codes[field] for field in thin],
        "share_right": round(float(ruling.probabilities[~lineup.confirmed & ~lineup.rejected].mean()), 4),
        "wrong_candidates": dict(zip(kinds, rates.stranger_kinds.round(3).tolist(), strict=True)),
        "match_from": round(1 - ruling.link_doubt, 6),
        "no_match_up_to": round(ruling.doubt, 6),
        "expected_error": round(ruling.expected_error, 6),
    }
