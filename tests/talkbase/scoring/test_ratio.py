import numpy as np
import pytest

from talkbase.scoring.ratio import Ratio, bootstrap_interval


def test_errors_with_no_reference_have_no_rate():
    assert [Ratio(*counts).value for counts in [(1, 4), (0, 0), (1, 0)]] == [25.0, 0.0, None]


def test_interval_is_near_the_normal_one_and_follows_its_seed():
    errors = np.random.default_rng(0).normal(20, 5, 200)
    ratios = [Ratio(count, 100) for count in errors]
    reach = 1.96 * errors.std() / np.sqrt(len(errors))
    assert bootstrap_interval(ratios) == pytest.approx((errors.mean() - reach, errors.mean() + reach), abs=0.1)
    assert bootstrap_interval(ratios, seed=1) == bootstrap_interval(ratios, seed=1) != bootstrap_interval(ratios)


def test_interval_pools_counts_rather_than_averaging_rates():
    low, high = bootstrap_interval([Ratio(1000, 10_000), Ratio(1, 1)] * 20)
    assert 10 < low < high < 10.1


def test_interval_needs_two_recordings_and_some_reference():
    assert bootstrap_interval([Ratio(1, 2)]) is None
    assert bootstrap_interval([Ratio(1, 0), Ratio(2, 0)]) is None
    assert bootstrap_interval([Ratio(1, 0), Ratio(1, 2)]) == (50, 100)
