"""Who talks in each frame, as seen from one talker, the target (Polok and others, 2025)."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from talkbase.signal import to_samples
from talkbase.turns import Turn

FRAME_RATE = 50

Classes = NDArray[np.int64]

_SLIP = 0.12  # seconds; the standard deviation of a diarizer's boundaries
_MISSED = 0.05  # the share of the others' turns that it leaves out


class Activity(IntEnum):
    SILENCE = 0
    TARGET = 1
    OTHER = 2
    BOTH = 3
    UNKNOWN = 4


SWAPPED = [Activity.SILENCE, Activity.OTHER, Activity.TARGET, Activity.BOTH, Activity.UNKNOWN]
"""What each class is to the other talker."""


def talking(turns: Iterable[Turn], frames: int, start: float = 0.0) -> NDArray[np.bool_]:
    """(frame,): whether any turn holds it. Frame 0 is at the time `start`."""
    found = np.zeros(frames, np.bool_)
    for turn in turns:
        first, last = (to_samples(max(time - start, 0), FRAME_RATE) for time in (turn.start, turn.end))
        found[first:last] = True
    return found


def own_and_others(turns: Sequence[Turn], speaker: str) -> list[list[Turn]]:
    return [[turn for turn in turns if (turn.speaker == speaker) == own] for own in (True, False)]


def classes(own: Iterable[Turn], others: Iterable[Turn], frames: int, start: float = 0.0) -> Classes:
    return Activity.TARGET * talking(own, frames, start) + Activity.OTHER * talking(others, frames, start)


def as_diarized(turns: Sequence[Sequence[Turn]], frames: int, chance: float, rng: np.random.Generator) -> Classes:
    """With that `chance`, the target's and the others' turns with a diarizer's errors. Otherwise unknown."""
    if rng.random() >= chance:
        return np.full(frames, Activity.UNKNOWN)
    reach = rng.uniform(0, 0.25)  # which closes short pauses

    def slipped(turn: Turn) -> Turn:
        start = max(turn.start - reach + rng.normal(0, _SLIP), 0)
        return Turn(start, max(turn.end + reach + rng.normal(0, _SLIP), start + 0.1), turn.speaker)

    own, others = turns
    return classes(map(slipped, own), [slipped(turn) for turn in others if rng.random() > _MISSED], frames)
