"""Rates derived from counts, and their bootstrap intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
CONFIDENCE = 95


class Ratio(NamedTuple):
    """A rate before its division, so that recordings can be pooled. `scale` is 100 for percent."""

    errors: float
    size: float
    scale: float = 100.0

    @property
    def value(self) -> float | None:
        """None where there are errors but no reference to measure them against."""
        if self.size:
            return self.scale * (self.errors / self.size)
        return None if self.errors else 0.0


def bootstrap_interval(recordings: Sequence[Ratio], seed: int = 0) -> tuple[float, float] | None:
    """The percentile interval of the pooled rate, over recordings drawn with replacement.

    Draws with no reference have no rate and are left out. Fewer than two recordings give no interval.
    """
    if len(recordings) < 2:
        return None
    errors, sizes, _ = np.array(recordings, dtype=np.float64).T
    random = np.random.default_rng(seed)
    draws = (random.integers(len(recordings), size=len(recordings)) for _ in range(RESAMPLES))
    rates = sorted(errors[draw].sum() / size for draw in draws if (size := sizes[draw].sum()))
    if not rates:
        return None
    tail = len(rates) * (100 - CONFIDENCE) // 200
    return recordings[0].scale * float(rates[tail]), recordings[0].scale * float(rates[-1 - tail])
