"""A recording's frames in blocks of bounded length, and the work on one block shared among the cores."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from separation import stft
from separation.hermitian import power
from talkbase.signal import Spool
from talklab.compute import Compute

Result = TypeVar("Result")

_CACHE = 1 << 21  # bytes of a CPU core's cache that a band of frequencies may fill
_GPU_FACTOR = 256
_SILENT = 1e-10  # of the block's mean power; rounding leaves less than this of a constant
_WORKING = 0.98  # a channel that sounds in a smaller share of the frames than this, against the best, has dropped out


def even_parts(frames: range, longest: float) -> list[range]:
    count = max(math.ceil(len(frames) / longest), 1)
    return [range(*pair) for pair in pairwise(np.linspace(frames.start, frames.stop, count + 1).astype(int).tolist())]


def widened(frames: range, margin: int, within: range) -> range:
    return range(max(frames.start - margin, within.start), min(frames.stop + margin, within.stop))


@dataclass(frozen=True)
class Block:
    spectra: Tensor
    """(F, D, T) of all channels, with zeros where a channel is silent or constant."""
    working: NDArray[np.intp]
    """The channels that sound throughout, or all that sound at all if none does."""
    sounding: Tensor
    """(T,): whether any of those does."""

    @classmethod
    def read(cls, spool: Spool, frames: range, device: torch.device) -> "Block":
        spectra = stft.analyse(spool, frames, device)
        levels = torch.stack([power(band).sum(0) for band in spectra.split(16)]).sum(0)
        sounding = levels > _SILENT * levels.mean()
        if not sounding.all():
            spectra *= sounding
        counts = sounding.sum(1).cpu().numpy()
        steady = counts >= _WORKING * int(sounding.any(0).sum())
        working = np.flatnonzero(steady if steady.any() else counts)
        return cls(spectra, working, sounding[working].any(0))

    def map(self, function: Callable[[slice, Tensor], Result], numbers: float, compute: Compute) -> list[Result]:
        """Call `function` with each band of frequencies and its working channels. It holds `numbers` floats a bin."""
        bins, _, frames = self.spectra.shape
        width = _CACHE * (1 if compute.device.type == "cpu" else _GPU_FACTOR) / (4 * numbers * frames)
        bands = [slice(band.start, band.stop) for band in even_parts(range(bins), max(width, 1))]
        return compute.map(lambda band: function(band, self.spectra[band][:, self.working]), bands)
