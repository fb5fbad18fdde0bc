"""The default method: a local model on windows, pieces of one voice, embeddings, and linking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from eend.linking.count import SpeakerCount
from eend.linking.grouping import Grouping
from eend.linking.groups import Floats, Groups, Indices
from eend.linking.judge import Judge
from eend.methods.method import Advance, Method, Thresholds
from eend.network import Network
from eend.pieces import Link, Pieces, cut
from eend.windows import slide
from talkbase.signal import Signal
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute
from talklab.speakers.model import SpeakerModel

_ONE_PARTY = 2.0  # log odds, beforehand, that two stretches on one party's own channel are one person
_SPEECH_ODDS = (-1.0, 4.0)  # needed where no piece sounds like noise, and where all do
_WINDOWS_SHARE = 0.75  # of the work


class Voiced(NamedTuple):
    pieces: Pieces
    embeddings: Floats
    duration: float


@dataclass(frozen=True)
class Linked(Method[Voiced]):
    """`sameness` is added to the judge's log odds that two voices are one.

    A speaker's turn goes on through a shorter `pause`, and is lengthened by `margin` at each end, since the local
    model clips soft beginnings and endings. Both are seconds.
    """

    local: Network
    voices: SpeakerModel
    judge: Judge
    compute: Compute
    grid: ClassVar = {"sameness": (0.0, -1.0, 1.0), "pause": (0.4, 0.1, 0.8), "margin": (0.05, 0.0)}

    def analyse(self, signal: Signal, advance: Advance) -> Voiced:
        pieces = cut(slide(self.local, signal, self.compute, lambda share: advance(share * _WINDOWS_SHARE)))
        descriptions = self.voices.encoder.describe_spans(
            signal, pieces.cores, self.compute, lambda share: advance(share * (1 - _WINDOWS_SHARE))
        )
        kept = spoken(pieces, self.voices.speech_odds(descriptions))
        return Voiced(pieces.take(kept), self.voices.within.embed(descriptions[kept]), signal.duration)

    def group(self, pieces: Pieces, embeddings: Floats, party: bool, sameness: float = 0.0) -> Grouping:
        """`party` says that the pieces are from one party's own channel."""
        prior = sameness + (_ONE_PARTY if party else 0)
        return Grouping.find(Groups.of(pieces, embeddings), lambda clues: self.judge(clues) + prior)

    def decide(self, sides: Sequence[Voiced], count: SpeakerCount, thresholds: Thresholds) -> list[Diarization]:
        return self.sweep(sides, count, [thresholds])[0]

    def sweep(
        self, sides: Sequence[Voiced], count: SpeakerCount, points: Sequence[Thresholds]
    ) -> list[list[Diarization]]:
        """Grouping takes the time, and depends on `sameness` alone."""
        heard = {index: side for index, side in enumerate(sides) if len(side.pieces)}
        groupings = {
            sameness: count.enforce(
                [self.group(s.pieces, s.embeddings, len(sides) > 1, sameness) for s in heard.values()]
            )
            for sameness in {point["sameness"] for point in points}
        }
        found = [[Diarization("")] * len(sides) for _ in points]
        for turns, point in zip(found, points, strict=True):
            for (index, side), grouping in zip(heard.items(), groupings[point["sameness"]], strict=True):
                turns[index] = _turns(side, [f"{index} {label}" for label in grouping.labels], point)
        return found


def _turns(side: Voiced, speakers: Sequence[str], thresholds: Thresholds) -> Diarization:
    spans = side.pieces.spans + np.array([-1, 1]) * thresholds["margin"]
    spans = np.floor(np.clip(spans, 0, side.duration) * 1000) / 1000
    turns = (Turn(start, end, speaker) for (start, end), speaker in zip(spans.tolist(), speakers, strict=True))
    return Diarization("", tuple(turn for turn in turns if turn.duration > 0)).merged(thresholds["pause"])


def spoken(pieces: Pieces, odds: Floats) -> Indices:
    """The pieces that are speech by their own log odds and their neighbours'.

    The local model takes crying, barking, engines and melodies for speech. The more of those a recording has,
    the surer a piece must be.
    """
    seconds = np.diff(pieces.cores)[:, 0] + 1e-3
    ties = pieces.links[Link.CONTINUES] + pieces.links[Link.SAME]
    odds = (seconds * odds + ties @ (seconds * odds)) / (seconds + ties @ seconds)
    return np.flatnonzero(odds > np.interp(seconds[odds < 0].sum(), [0, seconds.sum()], _SPEECH_ODDS))
