"""Who spoke when: local windows, pieces, embeddings, linking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eend.linking.count import SpeakerCount
from eend.linking.grouping import Grouping
from eend.linking.groups import Floats, Groups, Indices
from eend.linking.judge import Judge
from eend.models.local import LocalModel
from eend.pieces import Link, Pieces, cut
from eend.windows import slide
from talkbase.signal import Signal
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute
from talklab.speakers.model import SpeakerModel

_PAUSE = 0.4  # seconds; a speaker's turn goes on through a shorter one
_MARGIN = 0.05  # seconds; the local model clips soft beginnings and endings
_ONE_PARTY = 2.0  # log odds, beforehand, that two stretches on one party's own channel are one person
_SPEECH_ODDS = (-1.0, 4.0)  # needed where no piece sounds like noise, and where all do
_WINDOWS_SHARE = 0.75  # of the work


def judge_file(encoder: str) -> Path:
    return Path(__file__).parent / "weights" / f"judge-{encoder}.safetensors"


@dataclass(frozen=True)
class Diarizer:
    local: LocalModel
    voices: SpeakerModel
    judge: Judge
    compute: Compute

    def diarize(
        self,
        sides: Sequence[Signal],
        count: SpeakerCount = SpeakerCount(),  # noqa: B008 - immutable
        advance: Callable[[float], None] = lambda share: None,
    ) -> list[tuple[Turn, ...]]:
        """The turns on each of a recording's signals. Nobody talks on two of them.

        Speakers are `speaker1`, `speaker2` and so on, in order of appearance. `advance` is told each share of the
        work as it is done.
        """

        def judge(clues: Floats) -> Floats:
            return self.judge(clues) + (_ONE_PARTY if len(sides) > 1 else 0)

        analysed = [self._analyse(side, lambda share: advance(share / len(sides))) for side in sides]
        heard = [index for index, (pieces, _) in enumerate(analysed) if len(pieces)]
        groupings = count.enforce([Grouping.find(Groups.of(*analysed[index]), judge) for index in heard])
        found = [Diarization("")] * len(sides)
        for index, grouping in zip(heard, groupings, strict=True):
            speakers = [f"{index} {label}" for label in grouping.labels]
            found[index] = _turns(analysed[index][0], speakers, sides[index].duration)
        everyone = Diarization("", tuple(turn for side in found for turn in side.turns)).speakers
        names = {speaker: f"speaker{number}" for number, speaker in enumerate(everyone, start=1)}
        return [side.renamed(names).turns for side in found]

    def _analyse(self, signal: Signal, advance: Callable[[float], None]) -> tuple[Pieces, Floats]:
        pieces = cut(slide(self.local, signal, self.compute, lambda share: advance(share * _WINDOWS_SHARE)))
        descriptions = self.voices.encoder.describe_spans(
            signal, pieces.cores, self.compute, lambda share: advance(share * (1 - _WINDOWS_SHARE))
        )
        spoken = _spoken(pieces, self.voices.speech_odds(descriptions))
        return pieces.take(spoken), self.voices.within.embed(descriptions[spoken])


def _turns(pieces: Pieces, speakers: Sequence[str], duration: float) -> Diarization:
    spans = np.floor(np.clip(pieces.spans + np.array([-_MARGIN, _MARGIN]), 0, duration) * 1000) / 1000
    turns = (Turn(start, end, speaker) for (start, end), speaker in zip(spans.tolist(), speakers, strict=True))
    return Diarization("", tuple(turns)).merged(_PAUSE)


def _spoken(pieces: Pieces, odds: Floats) -> Indices:
    """The pieces that are speech by their own log odds and their neighbours'.

    The local model takes crying, barking, engines and melodies for speech. The more of those a recording has,
    the surer a piece must be.
    """
    seconds = np.diff(pieces.cores)[:, 0] + 1e-3
    ties = pieces.links[Link.CONTINUES] + pieces.links[Link.SAME]
    odds = (seconds * odds + ties @ (seconds * odds)) / (seconds + ties @ seconds)
    return np.flatnonzero(odds > np.interp(seconds[odds < 0].sum(), [0, seconds.sum()], _SPEECH_ODDS))
