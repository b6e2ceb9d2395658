"""The methods by name: one door for runs and for evaluation."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np

from matching.database import without_collecting_cycles
from matching.errors import Refused
from matching.jobs import Work
from matching.llm.asking import Consultant, Manner
from matching.llm.server import is_configured
from matching.methods import coupling, llm, spreading
from matching.methods.problem import Decision, Problem, Question, Reason, Result

Method = Literal["auto", "lead", "coupling", "spreading", "llm", "llm-enriched"]
METHODS: tuple[Method, ...] = get_args(Method)


class Options(Manner, frozen=True, forbid_unknown_fields=True):
    method: Method = "auto"
    error: Annotated[float, msgspec.Meta(gt=0, le=0.25)] = 0.01
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] = coupling.THRESHOLD
    years: coupling.Years | None = None
    level: spreading.Level = "area"
    enrichment: llm.Enrichment = "both"

    def __post_init__(self) -> None:
        if self.years and self.years[0] > self.years[1]:
            raise ValueError("the first year is after the last")

    @property
    def shown_evidence(self) -> llm.Enrichment | None:
        """`auto` shows none: it has counted that evidence already, and a seed's would give its trial away."""
        return self.enrichment if self.method in ("lead", "llm-enriched") else None


def read_options(values: dict[str, Any]) -> Options:
    try:
        return msgspec.convert(values, Options)
    except msgspec.ValidationError as fault:
        cause, _, name = str(fault).replace("`", "").partition(" - at $.")
        cause = re.sub(r"Expected (float|int)", "expected a number", cause)
        raise Refused(f"A bad value for {name}: {cause}." if name else f"A bad option: {cause}.") from fault


def decide(work: Work, source: str, problem: Problem, options: Options) -> Result:
    work.progress("Deciding")
    can_ask = is_configured() and options.method not in ("coupling", "spreading")
    judge = Consultant(work, source, options) if can_ask else None
    with nullcontext() if judge else without_collecting_cycles():  # Asking a model can take hours.
        result = _by_method(problem, options, judge)
    for outcome, known in zip(result.outcomes, has_papers(problem), strict=True):
        if not known:
            outcome.decision, outcome.reason = Decision.REVIEW, Reason.NO_PAPERS
    seeds = Counter(problem.academics[seed.academic].field for seed in problem.seeds)
    result.summary |= {"seeds": seeds.total(), "seeds_per_field": dict(sorted(seeds.items()))}
    if judge:
        result.summary["llm"] = result.summary.get("llm", {}) | judge.summary()
        if warning := judge.warning():
            result.summary["warning"] = warning
    return result


def has_papers(problem: Problem) -> list[bool]:
    rows = problem.corpus.rows(pair.profile for pair in problem.pairs)
    return list((np.diff(problem.corpus.papers_of.indptr)[rows] > 0).tolist())


def _by_method(problem: Problem, options: Options, judge: llm.Judge | None) -> Result:
    match options.method:
        case "auto":
            return _auto(problem, options.error, judge)
        case "llm" | "llm-enriched":
            if judge is None:
                raise Refused(f"The method {options.method} needs an LLM: set LEAD_LLM_URL and LEAD_LLM_MODEL.")
            if options.shown_evidence:
                _require_seeds(problem, options.method)
            return llm.decide(problem, judge, options.shown_evidence, options.threshold, options.years)
    _require_seeds(problem, options.method)
    match options.method:
        case "lead":
            return llm.lead(problem, judge, options.enrichment, options.threshold, options.years)
        case "coupling":
            return coupling.decide(problem, options.threshold, options.years)
        case "spreading":
            return spreading.decide(problem, options.level)


def _auto(problem: Problem, error: float, judge: llm.Judge | None) -> Result:
    from matching.methods import auto, mixed  # scikit-learn takes a second to load.

    causes: dict[Question, str] = {}

    def second_opinion(questions: Sequence[Question]) -> list[float | None]:
        answers = judge([llm.Brief(*question) for question in questions]) if judge else []
        causes.update((asked, said) for asked, said in zip(questions, answers, strict=True) if isinstance(said, str))
        return [None if isinstance(said, str) else said for said in answers]

    result = auto.decide(problem, error=error, second_opinion=second_opinion if judge else None)
    for (academic, profile), outcome in zip(problem.pairs, result.outcomes, strict=True):
        if causes and (cause := causes.get(Question(problem.academics[academic], profile))):
            outcome.evidence.append(llm.failure(cause))
    mixed.group_papers(problem, result)
    return result


def _require_seeds(problem: Problem, method: Method) -> None:
    if not (problem.corpus.rows(seed.profile for seed in problem.seeds) < len(problem.corpus.profiles)).any():
        raise Refused(
            f"The method {method} needs seeds with papers, and there are none: "
            "import a registry with author ids and their papers, or use the method auto."
        )
