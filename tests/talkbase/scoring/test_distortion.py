import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, signal

from talkbase.errors import InputError
from talkbase.scoring import distortion
from talkbase.scoring.distortion import LIMIT_DB, TAPS, Correlations, sdr, si_sdr


def by_least_squares(reference, estimate, taps):
    """The definition: project the estimate on delayed copies of the reference."""
    delayed, estimate = linalg.convolution_matrix(reference, taps), np.pad(estimate, (0, taps - 1))
    target = delayed @ linalg.lstsq(delayed, estimate, lapack_driver="gelsy")[0]
    return 10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2))


def pair(seed, length, noise_db=-10):
    """Coloured noise, and its echo in white noise."""
    random = np.random.default_rng(seed)
    reference = signal.lfilter([1], [1, -0.9], random.standard_normal(length))
    echo = signal.lfilter([1, *random.standard_normal(20) / 10], [1], reference)
    return reference, echo + 10 ** (noise_db / 20) * random.standard_normal(length)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(50, 1500), st.integers(-40, 20), st.sampled_from([100, 700, 5000]))
def test_agrees_with_least_squares_in_blocks_of_any_size(seed, length, noise_db, block):
    reference, estimate = pair(seed, length, noise_db)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distortion, "_BLOCK", block)
        assert sdr(reference, estimate) == pytest.approx(by_least_squares(reference, estimate, TAPS), abs=1e-4)
        assert si_sdr(reference, estimate) == pytest.approx(by_least_squares(reference, estimate, 1), abs=1e-4)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([1e-20, -1.0, 1e15]), st.sampled_from([1e-20, -3.0, 1e15]))
def test_levels_do_not_matter_and_a_filter_only_helps(seed, gain, other_gain):
    reference, estimate = pair(seed, 3000)
    for measure in (sdr, si_sdr):
        assert measure(gain * reference, other_gain * estimate) == pytest.approx(measure(reference, estimate))
    assert sdr(reference, estimate) >= si_sdr(reference, estimate)


def test_the_filter_covers_delays_up_to_its_length():
    reference = np.pad(np.random.default_rng(0).standard_normal(70_000), (0, TAPS))
    assert sdr(reference, np.roll(reference, TAPS - 1)) == LIMIT_DB
    assert sdr(reference, np.roll(reference, TAPS)) < -15
    assert si_sdr(reference, np.roll(reference, 1)) < -30


@pytest.mark.parametrize("measure", [sdr, si_sdr])
def test_extremes_are_finite(measure):
    tone = np.sin(np.arange(20_000) / 5) * np.hanning(20_000)
    for reference in (tone, np.ones(20_000), [0.5], np.full(10, 30_000, np.int16)):
        assert measure(reference, reference) == LIMIT_DB
        assert measure(reference, np.zeros(5)) == measure(reference, []) == -LIMIT_DB


@pytest.mark.parametrize("measure", [sdr, si_sdr])
def test_the_shorter_signal_is_filled_with_zeros(measure):
    reference, estimate = pair(0, 2000)
    assert measure(reference, estimate[:900]) == pytest.approx(measure(reference, np.pad(estimate[:900], (0, 1100))))
    assert measure(reference[:900], estimate) == pytest.approx(measure(np.pad(reference[:900], (0, 1100)), estimate))


@pytest.mark.parametrize(
    ("reference", "estimate", "message"),
    [([0.0], [1.0], "reference is silent"), ([1.0], [np.nan], "estimate has a sample"), ([[1.0]], [1.0], "one axis")],
)
def test_bad_arrays(reference, estimate, message):
    with pytest.raises(InputError, match=message):
        sdr(reference, estimate)


def test_memory_does_not_follow_the_length():
    def read(first, last):
        return np.ones(last - first)

    tracemalloc.start()
    Correlations.of(read, [read], 0, 2_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
