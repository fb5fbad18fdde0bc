"""Who said what. Times are seconds from the start of the recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from talkbase.turns import Diarization, Turn


class Alternative(NamedTuple):
    """What other readings in an N-best list have in a word's place: no word, one, or several."""

    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Word:
    """A word with its punctuation. `confidence` lies in 0..1, or is None where the source gives none."""

    text: str
    start: float
    end: float
    confidence: float | None = None
    alternatives: tuple[Alternative, ...] = ()


@dataclass(frozen=True, slots=True)
class Segment:
    """What one speaker said in one go. `words` is empty where the source has no word times."""

    speaker: str
    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript:
    """The segments of one recording, kept in order of their start.

    `turns` is the diarization that the words were assigned to, where there was one.
    `models` maps each role, such as "asr", to the model that filled it.
    """

    recording: str
    duration: float
    segments: tuple[Segment, ...] = ()
    turns: tuple[Turn, ...] = ()
    language: str | None = None
    models: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "segments", tuple(sorted(self.segments, key=lambda segment: segment.start)))

    @property
    def diarization(self) -> Diarization:
        """The turns, or the segments' extents where there are none."""
        return Diarization(self.recording, self.turns or tuple(Turn(s.start, s.end, s.speaker) for s in self.segments))

    @property
    def speakers(self) -> tuple[str, ...]:
        """The speakers, in order of first appearance."""
        return tuple(dict.fromkeys((*self.diarization.speakers, *(segment.speaker for segment in self.segments))))

    @property
    def text(self) -> str:
        """All the words, without their speakers."""
        return " ".join(segment.text for segment in self.segments)
