"""The methods by name: one door for runs and for evaluation."""

from collections import Counter
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np

from matching.errors import Refused
from matching.jobs import Work
from matching.methods import coupling, spreading
from matching.methods.problem import Decision, Problem, Reason, Result

Method = Literal["auto", "lead", "coupling", "spreading", "llm", "llm-enriched"]
METHODS: tuple[Method, ...] = get_args(Method)


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    method: Method = "auto"
    error: Annotated[float, msgspec.Meta(gt=0, le=0.25)] = 0.01
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] = coupling.THRESHOLD
    years: coupling.Years | None = None
    level: spreading.Level = "area"

    def __post_init__(self) -> None:
        if self.years and self.years[0] > self.years[1]:
            raise ValueError("the first year is after the last")


def read_options(values: dict[str, Any]) -> Options:
    try:
        return msgspec.convert(values, Options)
    except msgspec.ValidationError as fault:
        raise Refused(f"A bad option: {str(fault).replace('`$.', '`')}") from fault


def decide(work: Work, source: str, problem: Problem, options: Options) -> Result:
    work.progress("Deciding")
    result = _by_method(work, source, problem, options)
    for outcome, known in zip(result.outcomes, has_papers(problem), strict=True):
        if not known:
            outcome.decision, outcome.reason = Decision.REVIEW, Reason.NO_PAPERS
    seeds = Counter(problem.academics[seed.academic].field for seed in problem.seeds)
    result.summary |= {"seeds": seeds.total(), "seeds_per_field": dict(sorted(seeds.items()))}
    return result


def has_papers(problem: Problem) -> list[bool]:
    rows = problem.corpus.rows(pair.profile for pair in problem.pairs)
    return list((np.diff(problem.corpus.papers_of.indptr)[rows] > 0).tolist())


def _by_method(work: Work, source: str, problem: Problem, options: Options) -> Result:
    if options.method == "auto":
        from matching.methods import auto  # scikit-learn takes a second to load.

        return auto.decide(problem, error=options.error)
    if options.method in ("llm", "llm-enriched"):
        raise Refused(f"The method {options.method} needs an LLM: set LEAD_LLM_URL and LEAD_LLM_MODEL.")
    if not (problem.corpus.rows(seed.profile for seed in problem.seeds) < len(problem.corpus.profiles)).any():
        raise Refused(
            f"The method {options.method} needs seeds with papers, and there are none: "
            "import a registry with author ids and their papers, or use the method auto."
        )
    if options.method == "spreading":
        return spreading.decide(problem, options.level)
    result = coupling.decide(problem, options.threshold, options.years)
    if options.method == "lead":
        for outcome in result.outcomes:
            if not outcome.predicted:
                outcome.decision, outcome.reason = Decision.REVIEW, Reason.LOW_OVERLAP
    return result
