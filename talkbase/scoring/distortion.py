"""Signal-to-distortion ratios in dB: BSS-eval's SDR (Vincent et al., 2006) and SI-SDR (Le Roux et al., 2019).

Both split an estimate e into a target, its projection on the reference s delayed by 0 to L - 1 samples, and the rest.
L is `TAPS` for SDR and 1 for SI-SDR. With r[k] = sum s[n] s[n + k] and c[k] = sum s[n] e[n + k]:

    |target|^2 = c' toeplitz(r)^-1 c        ratio = |target|^2 / (|e|^2 - |target|^2)

So only 2 L + 1 sums are needed, and these add up over blocks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft, linalg

from talkbase.errors import InputError

TAPS = 512
LIMIT_DB = 80.0
_BLOCK = (1 << 16) - TAPS
_LOADING = 1e-12  # keeps the filter solvable for tones and band-limited references

Floats = NDArray[np.float64]
Reader = Callable[[int, int], NDArray[np.floating]]
"""The samples from one index up to another. Those past the signal's end are left out, and count as zeros."""


def sdr(reference: ArrayLike, estimate: ArrayLike) -> float:
    """The SDR of 1-D signals, within ±`LIMIT_DB`. The shorter is filled with zeros; a silent reference is an error."""
    return _of_arrays(reference, estimate, TAPS)


def si_sdr(reference: ArrayLike, estimate: ArrayLike) -> float:
    """The scale-invariant SDR, under the same rules. Means are not removed."""
    return _of_arrays(reference, estimate, 1)


@dataclass(frozen=True, eq=False)
class Correlations:
    """`own` is r, (lag,). `cross` is c, (estimate, lag). `energies` is |e|^2, (estimate,)."""

    own: Floats
    cross: Floats
    energies: Floats

    @classmethod
    def of(cls, reference: Reader, estimates: Sequence[Reader], first: int, last: int) -> "Correlations":
        """The sums over the samples from `first` up to `last`, with every signal taken as zero elsewhere."""
        sums, energies = np.zeros((1 + len(estimates), TAPS)), np.zeros(1 + len(estimates))
        for start in range(first, last, _BLOCK):
            length = min(_BLOCK, last - start)
            size = fft.next_fast_len(length + TAPS, real=True)
            delayed = fft.rfft(_filled(reference(start, start + length), size)).conj()
            for row, read in enumerate((reference, *estimates)):
                samples = _filled(read(start, min(start + length + TAPS, last)), size)
                sums[row] += fft.irfft(delayed * fft.rfft(samples), size)[:TAPS]
                energies[row] += np.square(samples[:length]).sum()
        return cls(sums[0], sums[1:], energies[1:])

    @property
    def silent(self) -> bool:
        """Whether the reference is all zeros, which leaves the ratios undefined."""
        return not self.own[0] > 0

    def decibels(self, taps: int) -> Floats:
        """Each estimate's ratio, when it may differ from the reference by a filter of `taps`. Silence is lowest."""
        covariance = linalg.toeplitz(self.own[:taps] / self.own[0]) + _LOADING * np.eye(taps)
        cross = self.cross[:, :taps].T / np.sqrt(self.own[0])
        target = np.square(linalg.solve_triangular(linalg.cholesky(covariance, lower=True), cross, lower=True)).sum(0)
        share = np.divide(target, self.energies, out=np.zeros_like(target), where=self.energies > 0).clip(0, 1)
        with np.errstate(divide="ignore"):
            return (10 * np.log10(share / (1 - share))).clip(-LIMIT_DB, LIMIT_DB)


def _of_arrays(reference: ArrayLike, estimate: ArrayLike, taps: int) -> float:
    clean, found = _checked(reference, "reference"), _checked(estimate, "estimate")
    sums = Correlations.of(lambda a, b: clean[a:b], [lambda a, b: found[a:b]], 0, max(len(clean), len(found)))
    if sums.silent:
        raise InputError("the reference is silent, so nothing can be measured against it")
    return float(sums.decibels(taps)[0])


def _checked(samples: ArrayLike, name: str) -> NDArray[np.floating]:
    array = np.asarray(samples)
    if array.ndim != 1 or array.dtype.kind not in "fiu":
        raise InputError(f"the {name} must be real samples along one axis, not {array.dtype} {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"the {name} has a sample that is NaN or infinite")
    return array


def _filled(samples: NDArray[np.floating], size: int) -> Floats:
    filled = np.zeros(size)
    filled[: len(samples)] = samples
    return filled
