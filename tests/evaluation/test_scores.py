import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from annotation.evaluation.scores import calibration, errors_against_review, intervals, precision_recall, scores


@pytest.fixture
def guesses():
    random = np.random.default_rng(0)
    probability = random.integers(0, 100, 400) / 100 + 0.005
    return random.random(400) < probability, probability


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_the_measures_are_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    found = scores(truth, predicted)
    expected = metrics.precision_recall_fscore_support(truth, predicted, average="binary", zero_division=0)[:3]
    assert (found["precision"], found["recall"], found["f1"]) == pytest.approx(expected)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))


def test_the_curve_and_the_bins_are_scikit_learns(guesses):
    precision, recall, _ = metrics.precision_recall_curve(*guesses)
    assert precision_recall(*guesses) == pytest.approx(np.column_stack([recall, precision])[-2::-1], abs=1e-5)
    seen, said = calibration_curve(*guesses, n_bins=10)
    found = calibration(*guesses)
    assert [(each["probability"], each["right"]) for each in found["bins"]] == pytest.approx(np.c_[said, seen])
    assert found["error"] == pytest.approx(np.average(abs(seen - said), weights=[b["pairs"] for b in found["bins"]]))


def test_intervals_are_those_of_drawing_academics_one_by_one(guesses):
    # Each academic has five pairs that are right or wrong together, so drawing pairs would give half the width.
    truth, predicted = guesses[0], guesses[1] > 0.5
    drawn = np.random.default_rng(1).integers(0, 400, (2000, 400))
    expected = np.percentile((truth == predicted)[drawn].mean(axis=1), [2.5, 97.5])
    found = intervals(truth.repeat(5), predicted.repeat(5), np.arange(400).repeat(5))
    assert found["accuracy"] == pytest.approx(expected, abs=0.006)


def test_a_measure_that_is_never_defined_has_no_interval():
    nothing = np.zeros(3, bool)
    assert intervals(~nothing, nothing, np.arange(3))["precision"] is None


def test_the_least_sure_pairs_go_to_curators_first_after_those_that_must():
    truth, probability = np.array([True, False, False, False]), np.array([0.99, 0.1, 0.6, 1.0])
    curve = errors_against_review(truth, probability > 0.5, probability, np.array([False, False, False, True]))
    assert curve == [[0.75, 0], [0.5, 0], [0.25, 0.33333]]
