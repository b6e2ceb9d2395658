"""Label spreading (LEAD, 3.2.2): the seeds' fields, spread over the unweighted co-author graph."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from matching.methods.problem import Decision, Finding, Outcome, Problem, Result, Stance
from matching.registry.fields import area_of, group_of

ALPHA = 0.2
TOLERANCE = 0.001
MAX_ROUNDS = 30
# Labels are spread some at a time, which bounds the memory that a national graph takes.
CELLS_AT_ONCE = 50_000_000

Level = Literal["field", "group", "area"]
LEVELS: dict[Level, Callable[[str], str]] = {"field": str, "group": group_of, "area": area_of}


class Label(NamedTuple):
    best: str  # empty where no label reaches the profile
    share: float  # of all that reached it, what came from the academic's own class


def labels(problem: Problem, level: Level = "area") -> list[Label]:
    """The class that each pair's profile ends up with."""
    corpus, class_of = problem.corpus, LEVELS[level]
    seeds = [
        (seed.profile, name) for seed in problem.seeds if (name := class_of(problem.academics[seed.academic].field))
    ]
    classes = sorted({name for _, name in seeds})
    if not classes:
        return [Label("", 0.0)] * len(problem.pairs)
    column = {name: place for place, name in enumerate(classes)}
    graph = corpus.coauthors
    cells = corpus.rows(profile for profile, _ in seeds), [column[name] for _, name in seeds]
    known = csr_array((np.ones(len(seeds), np.float32), cells), (graph.shape[0], len(classes)))
    rows = corpus.rows(pair.profile for pair in problem.pairs)
    width = max(1, CELLS_AT_ONCE // graph.shape[0])
    scores = np.hstack([_spread(graph, known[:, at : at + width], rows) for at in range(0, len(classes), width)])
    scores[rows == len(corpus.profiles)] = 0
    found = []
    for pair, row, best, total in zip(problem.pairs, scores, scores.argmax(axis=1), scores.sum(axis=1), strict=True):
        own = column.get(class_of(problem.academics[pair.academic].field))
        found.append(
            Label(classes[best] if total else "", float(row[own] / total) if total and own is not None else 0.0)
        )
    return found


def decide(problem: Problem, level: Level = "area") -> Result:
    outcomes = []
    for pair, label in zip(problem.pairs, labels(problem, level), strict=True):
        own = LEVELS[level](problem.academics[pair.academic].field)
        match = bool(label.best) and label.best == own
        stance = Stance.FOR if match else Stance.AGAINST if label.best else Stance.THIN
        values = {"level": level, "own": own, "best": label.best, "share": round(label.share, 3)}
        evidence = [Finding("spreading", stance, values)]
        decision = Decision.MATCH if match else Decision.NO_MATCH
        outcomes.append(Outcome(label.share, match, decision, "spreading", None, evidence))
    return Result(outcomes)


def _spread(graph: csr_array, known: csr_array, rows: np.ndarray) -> np.ndarray:
    """F ← αSF + (1 − α)Y, from F = Y. Each round's change is the last one's, carried one step further."""
    scores = known.toarray()
    change = ALPHA * ((graph @ known).toarray() - scores)
    for _ in range(MAX_ROUNDS):
        scores += change
        if max(change.max(), -change.min()) <= TOLERANCE:
            break
        change = graph @ change
        change *= ALPHA
    return np.asarray(np.maximum(scores[rows], 0))
