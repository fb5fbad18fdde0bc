"""Syllables, found as peaks of loudness in the band of the vowels (after de Jong and Wempe, 2009)."""

from functools import cache

import numpy as np
import scipy  # it loads a part when that is first used, and `signal` takes a second
from numpy.typing import NDArray

from talkbase.signal import RATE, Samples, frame_levels

_FRAME = 0.01  # seconds
_DIP_DB = 1.5  # between two syllables
_RANGE_DB = 25.0  # below the loudest
_CLOSEST = 8  # frames


def syllables(speech: Samples) -> NDArray[np.float64]:
    """The time of each nucleus in a few seconds of one voice."""
    if len(speech) < RATE * _FRAME:
        return np.zeros(0)
    power = 10 ** (frame_levels(scipy.signal.sosfilt(_vowels(), speech + np.float32(1e-10)), _FRAME) / 10)
    levels = 10 * np.log10(scipy.ndimage.gaussian_filter1d(power, 1.5) + 1e-20)
    lowest = levels.max() - _RANGE_DB
    padded = np.pad(levels, 1, constant_values=lowest)
    peaks, _ = scipy.signal.find_peaks(padded, lowest, distance=_CLOSEST, prominence=_DIP_DB)
    return (peaks - 0.5) * _FRAME


@cache
def _vowels() -> Samples:
    return scipy.signal.butter(2, (300, 2500), "bandpass", fs=RATE, output="sos").astype(np.float32)
