"""Turns corrected by what the array hears from each talker's place."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from separation import stft
from separation.blocks import Block, stretches
from separation.cacgmm import Mixture, guidance
from separation.places import TELLING
from separation.timetable import Timetable
from talkbase.signal import Spool, runs
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute

_BLOCK, _CONTEXT = 50.0, 8.0  # seconds
_ITERATIONS = 5
_SMOOTHING = 0.5  # seconds
_ENOUGH = 0.25  # seconds, for a median or for a turn
_PRESENT, _ABSENT = 0.27, 0.12  # of a talker's usual share of the frequencies, above what others' speech gives them


@torch.inference_mode()
def corrected_turns(
    array: Spool, turns: Sequence[Turn], pause: float, compute: Compute, advance: Callable[[float], None]
) -> tuple[Turn, ...]:
    """Fit the mixture under the turns, and then ask it with no guidance. A turn goes on through a shorter `pause`."""
    timetable, found = Timetable.of(turns, 0), list[Turn]()
    for stretch in stretches(array, _BLOCK, _CONTEXT, advance):
        if active := timetable.during(stretch.frames):
            block, talking = Block.read(array, stretch.frames, compute.device), np.stack(list(active.values()))
            if len(block.working) > 1:
                spectra = block.working_spectra[TELLING]
                sums = compute.map(partial(_shares, guidance(list(talking), block.sounding)), spectra.split(16))
                talking = _decided(talking, (torch.stack(sums).sum(0) * block.sounding)[:-1].cpu().numpy())
            for speaker, own in zip(active, talking[:, stretch.inner], strict=True):
                times = (runs(own) + stretch.core.start - 0.5) / stft.FRAME_RATE
                found += [Turn(start, end, speaker) for start, end in times.tolist()]
    last = np.floor(array.duration * 1000).item() / 1000
    whole = (
        Turn(max(t.start, 0.0), min(t.end, last), t.speaker) for t in Diarization("", tuple(found)).merged(pause).turns
    )
    return tuple(turn for turn in whole if turn.duration >= _ENOUGH) or tuple(turns)


def _shares(activity: Tensor, spectra: Tensor) -> Tensor:
    return Mixture.fit(spectra, activity, _ITERATIONS).masks(torch.ones_like(activity)).sum(0)


def _decided(talking: NDArray[np.bool_], shares: NDArray[np.float32]) -> NDArray[np.bool_]:
    """(talker, T) anew. Speech may pass to another talker, but is never taken from all: its talker may have moved."""
    decided, enough = talking.copy(), stft.frames_in(_ENOUGH)
    for now, own, share in zip(decided, talking, uniform_filter1d(shares, stft.frames_in(_SMOOTHING)), strict=True):
        if min(own.sum(), (~own).sum()) > enough:
            floor = np.full(len(own), np.median(share[~own]))
            for other in talking:
                if (other & ~own).sum() > enough:
                    floor[other] = floor[other].clip(min=np.median(share[other & ~own]))
            now[:] = share - floor > np.where(own, _ABSENT, _PRESENT) * np.median(share[own])
    return decided | (talking & ~decided.any(axis=0))
