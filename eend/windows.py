"""A local model's view of a whole recording, through half-overlapping windows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from eend.network import Network
from talkbase.signal import Signal, to_samples
from talklab.compute import Compute

_BATCH = 16  # windows at once on a CPU


@dataclass(frozen=True)
class Windows:
    """Each window's speaker activity on one grid of frames.

    A window's speakers are put in the order that continues the window before. One position in that order is a
    stream: it follows a voice while that voice keeps talking, and may pass to another after a pause.
    """

    starts: NDArray[np.intp]
    """(window,): the first frame of each."""
    activity: NDArray[np.float32]
    """(window, frame, stream)."""
    frame_step: float
    frame_offset: float
    duration: float

    def times(self, boundaries: NDArray[np.intp]) -> NDArray[np.float64]:
        """The times at which these frames begin, within the recording."""
        times = self.frame_offset + (boundaries - 0.5) * self.frame_step
        return np.where(boundaries > 0, np.clip(times, 0, self.duration), 0.0)

    def streams(self) -> NDArray[np.float32]:
        """(frame, stream): the windows' mean activity, each trusted most in its middle."""
        _, width, streams = self.activity.shape
        trust = np.sin(np.pi * (np.arange(width, dtype=np.float32) + 0.5) / width)[:, None]
        total = np.zeros((self.starts[-1] + width, streams), np.float32)
        weight = np.zeros((len(total), 1), np.float32)
        for start, activity in zip(self.starts, self.activity, strict=True):
            total[start : start + width] += trust * activity
            weight[start : start + width] += trust
        total /= weight
        return total[: max(math.ceil((self.duration - self.frame_offset) / self.frame_step), 0)]


def slide(model: Network, signal: Signal, compute: Compute, advance: Callable[[float], None]) -> Windows:
    """Run `model` over `signal`. `advance` is told each share of the work as it is done."""
    beyond = max(signal.duration - model.window, 0)
    count = 1 + math.ceil(2 * beyond / model.window)
    starts = np.linspace(0, math.ceil(beyond / model.frame_step), count).round().astype(np.intp)

    def run(batch: NDArray[np.intp]) -> NDArray[np.float32]:
        waveforms = np.zeros((len(batch), to_samples(model.window)), np.float32)
        for waveform, start in zip(waveforms, batch * model.frame_step, strict=True):
            samples = signal.read(start, start + model.window)[: len(waveform)]
            waveform[: len(samples)] = samples
        sounding = np.ptp(waveforms, axis=1) > 0
        heard = np.flatnonzero(sounding) if sounding.any() else [0]  # one window tells the shape
        found = model.activity(torch.from_numpy(waveforms[heard]).to(compute.device)).float().cpu().numpy()
        activity = np.zeros((len(batch), *found.shape[1:]), np.float32)
        activity[sounding] = found[: sounding.sum()]
        advance(len(batch) / count)
        return activity

    batches = compute.map(run, compute.batches(starts, _BATCH))
    streams = max(1, *(batch.shape[2] for batch in batches))
    activity = np.concatenate([np.pad(batch, ((0, 0), (0, 0), (0, streams - batch.shape[2]))) for batch in batches])
    for index, shift in enumerate(np.diff(starts), start=1):
        shared = activity[index - 1, shift:]
        _, order = linear_sum_assignment(shared.T @ activity[index, : len(shared)], maximize=True)
        activity[index] = activity[index][:, order]
    return Windows(starts, activity, model.frame_step, model.frame_offset, signal.duration)
