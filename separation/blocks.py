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
_STEADY = 0.98  # a channel that is there for a smaller share of the sounding frames has dropped out
_SHARED = 0.6  # the correlation of levels at which a steady channel hears what such a one does, and can stand in for it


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
    """The channels that sound throughout, and the others that hear something of their own."""
    heard: Tensor
    """(working channel, T): where each is not silent."""

    @classmethod
    def read(cls, spool: Spool, frames: range, device: torch.device) -> "Block":
        spectra = stft.analyse(spool, frames, device)
        levels = torch.stack([power(band).sum(0) for band in spectra.split(16)]).sum(0)
        sounding = levels > _SILENT * levels.mean()
        if not sounding.all():
            spectra *= sounding
        steady = np.flatnonzero((sounding.sum(1) > _STEADY * sounding.any(0).sum()).cpu().numpy())
        needed = [c in steady or _has_own_sound(levels[[c, *steady]][:, own]) for c, own in enumerate(sounding)]
        working = np.flatnonzero(needed)
        return cls(spectra, working, sounding[working])

    @property
    def sounding(self) -> Tensor:
        """(T,): where any working channel is not silent."""
        return self.heard.any(0)

    def map(
        self, function: Callable[[slice, Tensor], Result], numbers: float, compute: Compute, bins: range | None = None
    ) -> list[Result]:
        """Call `function` with each band of the `bins` and its working channels. It holds `numbers` floats a bin."""
        width = _CACHE * (1 if compute.device.type == "cpu" else _GPU_FACTOR) / (4 * numbers * self.spectra.shape[2])
        bands = [slice(band.start, band.stop) for band in even_parts(bins or range(len(self.spectra)), max(width, 1))]
        return compute.map(lambda band: function(band, self.spectra[band][:, self.working]), bands)


def _has_own_sound(levels: Tensor) -> bool:
    """Whether the first of these (channel, frame) powers rises and falls unlike all the others, as a gated one may."""
    if len(levels) < 2 or levels.shape[1] < 2:
        return levels.shape[1] > 1
    return not (torch.corrcoef((levels + 1e-4 * levels.mean(1, keepdim=True)).log())[0, 1:] > _SHARED).any()
