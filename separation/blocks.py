"""A recording's frames in blocks of bounded length, and the work on one block shared among the cores."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from separation import stft
from talkbase.signal import Spool
from talklab.compute import Compute

Result = TypeVar("Result")

GROUP = 3  # neighbouring frequencies, which no band parts

_BAND = 30 * 1250 * 6  # the values in a band of frequencies that a CPU's cache can work on
_GPU_FACTOR = 256
_SILENT = 1e-10  # of the block's mean power; rounding leaves less than this of a constant
_STEADY = 0.98  # a channel that is there for a smaller share of the sounding frames has dropped out
_SHARED = 0.6  # the correlation of levels at which a steady channel hears what such a one does, and can stand in for it


def even_parts(frames: range, longest: float) -> list[range]:
    count = max(math.ceil(len(frames) / longest), 1)
    return [range(*pair) for pair in pairwise(np.linspace(frames.start, frames.stop, count + 1).astype(int).tolist())]


def widened(frames: range, margin: int, within: range) -> range:
    return range(max(frames.start - margin, within.start), min(frames.stop + margin, within.stop))


class Stretch(NamedTuple):
    core: range
    frames: range
    """The core and its context."""

    @property
    def inner(self) -> slice:
        """The core among the frames."""
        return slice(self.core.start - self.frames.start, self.core.stop - self.frames.start)


def stretches(spool: Spool, longest: float, context: float, advance: Callable[[float], None]) -> Iterator[Stretch]:
    """The recording in even parts of up to so many seconds. Each is reported to `advance` when it is done with."""
    everything = stft.frames_of(spool)
    for core in even_parts(everything, stft.frames_in(longest)):
        yield Stretch(core, widened(core, stft.frames_in(context), everything))
        advance(len(core) / len(everything))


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
        levels = (
            torch.stack([band.square().sum(0) for band in torch.view_as_real(spectra.mT).split(30)]).sum(0).sum(2).T
        )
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

    @cached_property
    def working_spectra(self) -> Tensor:
        """`spectra` itself, if all channels are working."""
        return self.spectra if len(self.working) == self.spectra.shape[1] else self.spectra[:, self.working]

    def map(
        self, function: Callable[[Tensor], Result], compute: Compute, bins: range = range(stft.BINS)
    ) -> list[Result]:
        """Call `function` with the working spectra of each band of the `bins`."""
        spectra = self.working_spectra
        width = _BAND * (1 if compute.device.type == "cpu" else _GPU_FACTOR) / spectra[0].numel()
        groups = even_parts(range(bins.start // GROUP, bins.stop // GROUP), max(width / GROUP, 2))
        return compute.map(function, [spectra[GROUP * part.start : GROUP * part.stop] for part in groups])


def _has_own_sound(levels: Tensor) -> bool:
    """Whether the first of these (channel, frame) powers rises and falls unlike all the others, as a gated one may."""
    if len(levels) < 2 or levels.shape[1] < 2:
        return levels.shape[1] > 1
    return not (torch.corrcoef((levels + 1e-4 * levels.mean(1, keepdim=True)).log())[0, 1:] > _SHARED).any()
