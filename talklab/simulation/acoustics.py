"""Filters that speech passes on its way to a recording."""

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import fft, signal

from talkbase.signal import RATE, Samples

Sections = NDArray[np.float32]
"""(section, 6): a filter of second-order sections."""

FLAT: Sections = np.zeros((0, 6), np.float32)


def reverberate(samples: Samples, responses: Samples) -> Samples:
    """(sample,) through (channel, tap) to (channel, sample), with the tail."""
    length = len(samples) + responses.shape[1] - 1
    size = fft.next_fast_len(length, real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(responses, size), size)[:, :length]


def change_speed(samples: Samples, factor: float) -> Samples:
    """Play faster or slower, which moves pitch and formants and so makes another voice."""
    return samples if factor == 1 else soxr.resample(samples, RATE * factor, RATE, "MQ")


def colouring(depth_db: float, rng: np.random.Generator, bumps: int = 3) -> Sections:
    """A smooth random frequency response, such as another microphone has."""
    if not depth_db:
        return FLAT
    angle = 2 * np.pi / RATE * np.exp(rng.uniform(np.log(100), np.log(6000), bumps))
    height, width = 10 ** (rng.normal(0, depth_db, bumps) / 40), np.sin(angle) * rng.uniform(0.4, 1.5, bumps)
    middle = -2 * np.cos(angle)
    sections = np.stack([row for gain in (width * height, width / height) for row in (1 + gain, middle, 1 - gain)], 1)
    return (sections / sections[:, 3:4]).astype(np.float32)


def high_pass(lowest: float) -> Sections:
    """Butterworth's filter of the second order."""
    k = np.tan(np.pi * lowest / RATE)
    section = np.array([[1, -2, 1, 1 + 2**0.5 * k + k**2, 2 * (k**2 - 1), 1 - 2**0.5 * k + k**2]])
    return (section / section[0, 3]).astype(np.float32)


def filtered(samples: Samples, *filters: Sections) -> Samples:
    sections = np.concatenate(filters)
    # The offset keeps a filter that rings out in digital silence from slow, subnormal numbers.
    return signal.sosfilt(sections, samples + np.float32(1e-10)) if len(sections) else samples
