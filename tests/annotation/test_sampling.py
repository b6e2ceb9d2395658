import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from annotation.sampling import FEWEST, Stratum, allocate, error_rate
from benchmarks.audits import SCENES, simulate

sizes = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 300), min_size=1)
strata = st.lists(st.lists(st.integers(0, 200), min_size=3, max_size=3), min_size=1, max_size=5).map(
    lambda triples: [Stratum(*sorted(triple, reverse=True)) for triple in triples if max(triple)]
)


@given(sizes, st.integers(0, 500))
def test_a_sample_has_the_size_asked_for_and_some_of_every_stratum(sizes, total):
    drawn = allocate(sizes, total)
    assert sum(drawn.values()) == min(total, sum(sizes.values()))
    assert all(min(FEWEST, total // len(sizes), size) <= drawn[name] <= size for name, size in sizes.items())


def test_large_strata_are_drawn_in_proportion():
    assert allocate({"large": 6000, "medium": 3000, "small": 20}, 95) == {"large": 60, "medium": 30, "small": 5}


@pytest.mark.parametrize("errors", [0, 3, 300])
def test_one_stratum_gives_the_exact_binomial_interval(errors):
    exact = binomtest(errors, 300).proportion_ci()
    assert error_rate([Stratum(10**9, 300, errors)]) == pytest.approx((errors / 300, exact.low, exact.high), abs=1e-6)


def test_strata_weigh_by_their_size_and_an_unchecked_one_may_be_all_errors():
    assert error_rate([Stratum(900, 10, 0), Stratum(100, 10, 5)]).estimate == pytest.approx(0.05)
    assert error_rate([Stratum(900, 900, 9), Stratum(100)]) == pytest.approx((0.01, 0.009, 0.109))


@given(strata)
def test_an_interval_is_in_order(strata):
    estimate, low, high = error_rate(strata)
    assert 0 <= low <= (estimate or 0) + 1e-9 <= high + 2e-9 <= 1 + 1e-8


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_the_interval_covers_a_planted_rate_93_times_in_100(scene):
    assert simulate(scene, 600, np.random.default_rng(0)).coverage >= 0.93
