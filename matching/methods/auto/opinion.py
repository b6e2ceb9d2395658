"""Asks an LLM about the pairs left open, once a trial on seeds has shown that its answers are worth something."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, logit, ndtr

from matching.methods.auto.arrays import Array
from matching.methods.auto.candidates import Candidates
from matching.methods.auto.joint import STRANGER_KINDS
from matching.methods.auto.topics import Topics
from matching.methods.problem import Problem, Question, SecondOpinion
from matching.registry.fields import disciplines_of

MOST_TRIAL_SEEDS, FEWEST_ANSWERS = 100, 16  # each seed makes two questions
SIGNIFICANCE = 0.005
SUREST = 1e-3  # a model's claim to more certainty than this counts for no more


@dataclass
class Consultation:
    summary: dict[str, Any]
    answers: dict[int, float | None] = field(default_factory=dict)  # by row of the candidates
    weights: Array | float = 0  # log likelihood ratios


def consult(ask: SecondOpinion, candidates: Candidates, rows: Array, budget: int) -> Consultation:
    """`rows` are those left open, the likeliest to be settled first. `budget` counts the trial's questions too."""
    problem = candidates.problem
    questions = _trial(problem, candidates.topics, min(MOST_TRIAL_SEEDS, budget // 4)) if len(rows) else []
    summary: dict[str, Any] = {"used": False, "open": len(rows), "budget": budget, "trial": 0, "asked": 0, "failed": 0}
    if len(questions) < FEWEST_ANSWERS:
        return Consultation(summary)
    answers = _read(ask(questions))
    answered, truth = ~np.isnan(answers), np.arange(len(questions)) % 2 == 0
    summary |= {"trial": len(questions), "failed": int((~answered).sum())}
    answers, truth = answers[answered], truth[answered]
    if min(truth.sum(), (~truth).sum()) < FEWEST_ANSWERS / 2:
        return Consultation(summary)
    auc, p_value = _better_than_chance(answers[truth], answers[~truth])
    summary |= {"auc": round(auc, 3), "p_value": float(f"{p_value:.2g}")}
    if p_value > SIGNIFICANCE:
        return Consultation(summary)
    slope, shift = _calibrate(answers, truth)
    rows = rows[: budget - len(questions)]
    pairs = (candidates.pairs[row] for row in rows)
    opinions = _read(ask([Question(problem.academics[academic], profile) for academic, profile in pairs]))
    weights = np.zeros(len(candidates.pairs))
    weights[rows] = np.nan_to_num(slope * np.clip(opinions, answers.min(), answers.max()) + shift)
    summary |= {"used": True, "weight": round(slope, 3), "asked": len(rows)}
    summary["failed"] += int(np.isnan(opinions).sum())
    said = (None if np.isnan(opinion) else float(np.exp(log_expit(opinion))) for opinion in opinions)
    return Consultation(summary, dict(zip(rows.tolist(), said, strict=True)), weights)


def _read(answers: Any) -> Array:
    """Log odds, or NaN for a failed call."""
    odds: Array = logit(np.clip(np.array(answers, float), SUREST, 1 - SUREST))
    return odds


def _trial(problem: Problem, topics: Topics, most: int) -> list[Question]:
    """The seeds hardest to place, each asked about in their own field and in a wrong one that fits them as well.

    So a model that knows only what the learned stage knows scores no better than chance.
    """
    if not topics.trained:
        return []
    teachers, fits = topics.teachers, topics.whole_fits
    examples = teachers.examples()
    fields = teachers.fields[examples]
    own = fits[np.arange(len(fits)), fields]
    hardness = np.abs(own - np.log(topics.strangers(fits, fields) @ STRANGER_KINDS))
    questions = []
    for example in np.argsort(hardness, kind="stable")[: min(most, len(fits) // 2)]:
        gaps = np.abs(fits[example] - own[example])
        gaps[[0, fields[example]]] = np.inf
        academic, profile = teachers.seeds[examples[example]]
        person, wrong = problem.academics[academic], topics.taxonomy.codes[gaps.argmin()]
        # The department and the ORCID would give the answer away.
        person = replace(person, department="", orcid="")
        discipline = next(iter(disciplines_of(wrong)), "") if person.discipline else ""
        questions += [Question(person, profile), Question(replace(person, field=wrong, discipline=discipline), profile)]
    return questions


def _better_than_chance(right: Array, wrong: Array) -> tuple[float, float]:
    """The area under the ROC curve, and its one-sided p-value by the Mann-Whitney test."""
    auc = float(np.sign(right[:, None] - wrong).mean() + 1) / 2
    spread = np.sqrt((len(right) + len(wrong) + 1) / (12 * len(right) * len(wrong)))
    return auc, float(ndtr((0.5 - auc) / spread))


def _calibrate(answers: Array, truth: Array) -> tuple[float, float]:
    """Platt's scaling to a log likelihood ratio. Its soft targets keep a flawless trial from proving too much."""
    right, wrong = truth.sum(), (~truth).sum()
    targets = np.where(truth, (right + 1) / (right + 2), 1 / (wrong + 2))

    def loss(line: Array) -> float:
        odds = line[0] * answers + line[1] + np.log(right / wrong)
        return float(-(targets * log_expit(odds) + (1 - targets) * log_expit(-odds)).sum())

    slope, shift = minimize(loss, np.zeros(2)).x
    return float(slope), float(shift)
