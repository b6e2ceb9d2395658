"""One method, with one set of options, against the labels."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext_noop

from annotation.evaluation.scores import Flags, calibration, errors_against_review, intervals, precision_recall, scores
from matching.cascade import Options, decide, has_papers
from matching.errors import Refused
from matching.jobs import Work
from matching.llm.server import is_configured
from matching.methods.problem import Decision, Problem, Reason, Result
from matching.registry.fields import area_of

# Without an LLM, `lead` would only repeat coupling's figures under another name.
NEED_AN_LLM = ("llm", "llm-enriched", "lead")
NO_LLM = gettext_noop("There is no LLM: set LEAD_LLM_URL and LEAD_LLM_MODEL.")
GIVE_PROBABILITIES = ("auto", "llm", "llm-enriched")
# The pairs that go to curators however sure the method is.
BY_RULE = set(Reason) - {Reason.UNSURE, Reason.LLM_UNSURE}


@dataclass
class Trial:
    result: Result
    seconds: float

    @property
    def predicted(self) -> Flags:
        return np.array([outcome.predicted for outcome in self.result.outcomes], bool)


@dataclass
class Bench:
    """The pairs under evaluation. A trial that several tables need is made once."""

    work: Work
    source: str
    problem: Problem
    truth: Flags
    lead_alone: bool = False  # `lead` is scored as `link` runs it without an LLM
    _trials: dict[Options, Trial | str] = field(default_factory=dict)
    _outage: str = ""

    def trial(self, options: Options) -> Trial | str:
        """What the method answered, or why it was not run."""
        if options not in self._trials:
            self._trials[options] = self._run(options)
        return self._trials[options]

    def row(self, options: Options) -> dict[str, Any]:
        """The figures that every table has."""
        trial = self.trial(options)
        if isinstance(trial, str):
            return {"not_run": trial}
        llm = trial.result.summary.get("llm", {})
        calls = {"failed_calls": llm.get("failed", 0), "cached_calls": llm.get("cached", 0)}
        return {**scores(self.truth, trial.predicted), "seconds": trial.seconds, **calls}

    def in_full(self, options: Options) -> dict[str, Any]:
        trial = self.trial(options)
        if isinstance(trial, str):
            return self.row(options)
        truth, predicted, outcomes = self.truth, trial.predicted, trial.result.outcomes
        probability = np.array([outcome.probability for outcome in outcomes], float)
        automatic = np.array([outcome.decision != Decision.REVIEW for outcome in outcomes], bool)
        known = np.array(has_papers(self.problem), bool)
        areas = self.areas()
        figures = self.row(options) | {
            "intervals": intervals(truth, predicted, np.array([pair.academic for pair in self.problem.pairs])),
            "automatic": int(automatic.sum()),
            "automatic_errors": int((truth != predicted)[automatic].sum()),
            "with_papers": scores(truth[known], predicted[known]),
            "areas": {area: scores(truth[members], predicted[members]) for area, members in areas.items()},
            "llm": trial.result.summary.get("llm"),
            "warning": trial.result.summary.get("warning", ""),
        }
        # The scores of `lead` are overlaps for some pairs and probabilities for the rest: no one threshold fits both.
        if options.method != "lead":
            figures["precision_recall"] = precision_recall(truth, probability)
        if options.method in GIVE_PROBABILITIES:
            forced = np.array([outcome.reason in BY_RULE for outcome in outcomes], bool)
            figures["errors_against_review"] = errors_against_review(truth, predicted, probability, forced)
            if known.any():
                figures["calibration"] = calibration(truth[known], probability[known])
        return figures

    def areas(self) -> dict[str, Flags]:
        areas = np.array([area_of(self.problem.academics[pair.academic].field) for pair in self.problem.pairs])
        return {area: areas == area for area in np.unique(areas).tolist()}

    def _run(self, options: Options) -> Trial | str:
        asks = options.method in NEED_AN_LLM and not (options.method == "lead" and self.lead_alone)
        if asks and (self._outage or not is_configured()):
            return self._outage or NO_LLM
        start = time.perf_counter()
        try:
            result = decide(self.work, self.source, self.problem, options)
        except Refused as refusal:
            return str(refusal)
        llm = result.summary.get("llm", {})
        if asks and llm.get("failed") and llm["failed"] >= llm["questions"]:
            self._outage = llm.get("outage", "")
            return f"All {llm['failed']} calls failed. {llm.get('outage') or ', '.join(llm['failures'])}"
        return Trial(result, round(time.perf_counter() - start, 3))
