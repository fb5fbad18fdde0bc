"""Turns on the grid of frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from separation.stft import frames_in
from talkbase.turns import Turn


@dataclass(frozen=True)
class Timetable:
    speakers: Sequence[str]
    spans: NDArray[np.intp]
    """(turn, 2): the first frame, and one past the last."""

    @classmethod
    def of(cls, turns: Sequence[Turn], margin: float) -> "Timetable":
        """Each turn is `margin` seconds longer at each end."""
        spans = [(frames_in(turn.start - margin), frames_in(turn.end + margin) + 1) for turn in turns]
        return cls([turn.speaker for turn in turns], np.array(spans, np.intp).reshape(-1, 2))

    def during(self, frames: range) -> dict[str, NDArray[np.bool_]]:
        """Those who talk in these frames, and in which of them."""
        active: dict[str, NDArray[np.bool_]] = {}
        for turn in np.flatnonzero((self.spans[:, 0] < frames.stop) & (self.spans[:, 1] > frames.start)).tolist():
            first, last = (self.spans[turn] - frames.start).clip(min=0)
            active.setdefault(self.speakers[turn], np.zeros(len(frames), bool))[first:last] = True
        return active
