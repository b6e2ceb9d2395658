"""Measures of binary answers and of probabilities. Arrays in, JSON values out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
MEASURES = ("precision", "recall", "f1", "accuracy")
COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
RESAMPLES = 2000
CURVE_POINTS = 200
BINS = 10


def scores(truth: Flags, predicted: Flags) -> dict[str, Any]:
    """A measure with nothing under its fraction line is 0, as in scikit-learn."""
    counts = _outcomes(truth, predicted).sum(axis=0)
    measures = np.nan_to_num(_measures(counts)).tolist()
    return {**dict(zip(MEASURES, measures, strict=True)), **dict(zip(COUNTS, counts.tolist(), strict=True))}


def intervals(truth: Flags, predicted: Flags, academics: NDArray[np.int64]) -> dict[str, list[float] | None]:
    """95% percentile intervals. Academics are drawn and not pairs, since one person's pairs go wrong together."""
    people, person = np.unique(academics, return_inverse=True)
    counts = np.zeros((len(people), len(COUNTS)), np.int64)
    np.add.at(counts, person, _outcomes(truth, predicted))
    # Academics with the same four counts are interchangeable, so it is enough to draw how many of each kind.
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(people), sizes / len(people), RESAMPLES)
    return {
        name: None if np.isnan(values).all() else np.nanpercentile(values, [2.5, 97.5]).tolist()
        for name, values in zip(MEASURES, _measures(drawn @ kinds), strict=True)
    }


def precision_recall(truth: Flags, probability: Numbers) -> list[list[float]]:
    """Recall and precision as the threshold falls."""
    taken, right = _running(probability, truth)
    return _points(right / max(truth.sum(), 1), right / taken)


def calibration(truth: Flags, probability: Numbers) -> dict[str, Any]:
    """Bins of equal width, and the expected calibration error: their gaps, weighted by their pairs."""
    place = np.minimum((probability * BINS).astype(int), BINS - 1)
    sizes, said, seen = (np.bincount(place, weights, BINS) for weights in (None, probability, truth))
    return {
        "error": float(np.abs(said - seen).sum() / len(truth)),
        "bins": [
            {"probability": float(said[b] / sizes[b]), "right": float(seen[b] / sizes[b]), "pairs": int(sizes[b])}
            for b in np.flatnonzero(sizes)
        ],
    }


def errors_against_review(truth: Flags, predicted: Flags, probability: Numbers, forced: Flags) -> list[list[float]]:
    """The share left to curators, least sure first, and the share wrong among the rest. `forced` are always left."""
    decided, wrong = _running(np.abs(probability - 0.5)[~forced], (truth != predicted)[~forced])
    return _points(1 - decided / len(truth), wrong / decided)


def _outcomes(truth: Flags, predicted: Flags) -> NDArray[np.int64]:
    cells = truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted
    return np.stack(cells, axis=-1).astype(np.int64)


def _measures(counts: NDArray[np.int64]) -> Numbers:
    hits, false_hits, misses, rejections = counts.T
    above = np.array([hits, hits, 2 * hits, hits + rejections], float)
    below = np.array([hits + false_hits, hits + misses, 2 * hits + false_hits + misses, counts.sum(axis=-1)], float)
    return np.asarray(np.divide(above, below, out=np.full_like(above, np.nan), where=below > 0))


def _running(rank: Numbers, flags: Flags) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """From the highest rank down: how many pairs so far, and how many of them are flagged. Ties stay together."""
    _, group = np.unique(-rank, return_inverse=True)
    return np.bincount(group).cumsum(), np.bincount(group, flags).astype(np.int64).cumsum()


def _points(x: Numbers, y: Numbers) -> list[list[float]]:
    kept = np.linspace(0, len(x) - 1, min(len(x), CURVE_POINTS)).round().astype(int)
    return list(np.column_stack([x[kept], y[kept]]).round(5).tolist())
