"""The stretches of one channel in which voices overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from talkbase.signal import Remainder
from talkbase.turns import Diarization, Turn, overlaps

SHORTEST = 0.3
"""The seconds of the shortest overlap that is taken apart."""
CONTEXT = 2.0
"""The seconds on each side of an overlap, from which a separator learns who is who."""
_FAINTEST = 0.02  # the power of a second voice against the first
_LONGEST = 60.0  # seconds, which bounds memory


@dataclass(frozen=True)
class Episode:
    """From `start` to `end`, `speaker` is talked over by the `rivals` in these `spans`, and near them."""

    start: float
    end: float
    speaker: str
    rivals: frozenset[str]
    spans: tuple[tuple[float, float], ...]

    def mirrors(self, other: "Episode") -> bool:
        """Whether it is the same overlap, seen by the other of its two talkers."""
        return self.spans == other.spans and (self.rivals, other.rivals) == ({other.speaker}, {self.speaker})


def episodes(turns: Sequence[Turn]) -> Iterator[Episode]:
    """Each speaker's, in time order."""
    for speaker, shared in overlaps(turns, SHORTEST).items():
        anyone = Diarization("", tuple(Turn(turn.start, turn.end, "") for turn in shared))
        starts, ends = np.array([(turn.start, turn.end) for turn in shared]).T
        for run in anyone.merged(2 * CONTEXT).turns:
            edges = np.linspace(run.start, run.end, 2 + int(run.duration / _LONGEST)).tolist()
            for start, end in pairwise(edges):
                within = [shared[index] for index in np.flatnonzero((starts < end) & (ends > start))]
                spans = tuple((max(turn.start, start), min(turn.end, end)) for turn in within)
                yield Episode(start, end, speaker, frozenset(turn.speaker for turn in within), spans)


def confirmed(shared: Sequence[Turn], track: Remainder) -> list[Turn]:
    """Those of a talker's overlaps in which the separator, too, found two voices."""

    def two(turn: Turn) -> bool:
        end = min(turn.end, turn.start + _LONGEST)
        weak, strong = sorted(np.square(signal.read(turn.start, end)).sum() for signal in (track, track.taken))
        return bool(weak > _FAINTEST * strong)

    return list(filter(two, shared))
