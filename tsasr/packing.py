"""Speech packed end to end into a recognizer's windows, and times mapped back."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from talkbase.signal import RATE, Samples, Signal, frame_levels, to_samples

GAP = 0.3  # seconds of silence between stretches
_SEARCH = 4.0  # seconds within which the best place to end a window is sought
_FRAME = 0.02  # seconds


@dataclass(frozen=True, order=True)
class Stretch:
    """Speech with no long pause in it, on one of a recording's signals."""

    start: float
    end: float
    side: int = 0

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Pack:
    """The stretches of one window."""

    stretches: tuple[Stretch, ...]

    @property
    def offsets(self) -> np.ndarray:
        """Where each stretch begins in the window, and then where another would."""
        return np.cumsum([0, *(stretch.duration + GAP for stretch in self.stretches)])

    def samples(self, signals: Sequence[Signal] | Mapping[int, Signal]) -> Samples:
        offsets = self.offsets
        window = np.zeros(to_samples(offsets[-1]), np.float32)
        for stretch, offset in zip(self.stretches, offsets, strict=False):
            samples = signals[stretch.side].read(stretch.start, stretch.end)
            window[to_samples(offset) :][: len(samples)] = samples
        return window


def pack(stretches: Sequence[Stretch], signals: Sequence[Signal], window: float) -> Iterator[Pack]:
    """Fill as few windows as will do, about equally, in the order given. Windows end at pauses."""
    waiting = deque(stretches)
    remaining = sum(stretch.duration + GAP for stretch in stretches)
    while waiting:
        windows = 1 if remaining <= window else math.ceil(remaining / (window - _SEARCH / 4))
        room = min(window, remaining / windows + _SEARCH / 2)
        taken: list[Stretch] = []
        while waiting and waiting[0].duration + GAP <= room:
            taken.append(waiting.popleft())
            room -= taken[-1].duration + GAP
        if waiting and room > _SEARCH:
            long = waiting.popleft()
            latest = min(long.start + room - GAP, long.end - 1)
            at = quietest(signals[long.side], max(latest - _SEARCH, long.start + 1), latest)
            taken.append(replace(long, end=at))
            waiting.appendleft(replace(long, start=at))
            remaining += GAP
        remaining -= sum(stretch.duration + GAP for stretch in taken)
        yield Pack(tuple(taken))


def quietest(signal: Signal, start: float, end: float) -> float:
    """The middle of the quietest quarter second between two times."""
    samples = signal.read(start, end)
    levels = np.convolve(frame_levels(samples, _FRAME), np.hanning(13), mode="valid")
    return start + min((levels.argmin() + 6.5) * _FRAME, len(samples) / RATE)
