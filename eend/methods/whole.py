"""EEND as in the papers: one pass over the whole recording, a threshold and a median filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from eend.linking.count import SpeakerCount
from eend.methods.method import Advance, Method, Thresholds
from eend.network import Network
from talkbase.signal import Signal, runs, to_samples
from talkbase.turns import Diarization, Turn

_SHORTEST = 1.0  # seconds; less is padded


class Activity(NamedTuple):
    chances: NDArray[np.float32]
    """(frame, speaker)."""
    duration: float


@dataclass(frozen=True)
class Whole(Method[Activity]):
    """`activity` is the probability above which a speaker talks, and `median` the filter's length in seconds.

    The network alone says how many people talk. Beyond the most that are allowed, those who talk least are dropped.
    """

    network: Network
    grid: ClassVar = {"activity": (0.5, 0.3, 0.4, 0.6, 0.7), "median": (0.5, 0.0, 0.3, 0.7, 1.1)}
    longest = 7200.0  # self-attention's work grows with the square of the length

    def analyse(self, signal: Signal, advance: Advance = lambda share: None) -> Activity:
        samples = signal.read(0, signal.duration)
        waveforms = torch.from_numpy(np.pad(samples, (0, max(to_samples(_SHORTEST) - len(samples), 0))))[None]
        with torch.inference_mode():
            chances = self.network.activity(waveforms.to(next(self.network.parameters()).device))[0]
        advance(1)
        return Activity(chances.float().cpu().numpy() * np.float32(np.ptp(samples) > 0), signal.duration)

    def decide(self, sides: Sequence[Activity], count: SpeakerCount, thresholds: Thresholds) -> list[Diarization]:
        ((chances, duration),), step = sides, self.network.frame_step
        size = 2 * int(thresholds["median"] / step / 2) + 1
        active = median_filter(chances > thresholds["activity"], (size, 1), mode="nearest")
        turns = []
        for speaker in np.argsort(-active.sum(axis=0))[: count.most]:
            spans = (self.network.frame_offset + (runs(active[:, speaker]) - 0.5) * step).clip(0, duration)
            turns += [Turn(start, end, str(speaker)) for start, end in spans.tolist() if end > start]
        return [Diarization("", tuple(turns))]
