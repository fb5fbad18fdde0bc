"""What the methods share: a costly analysis, and then a cheap decision under thresholds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from eend.linking.count import SpeakerCount
from talkbase.signal import Signal
from talkbase.turns import Diarization, Turn

Heard = TypeVar("Heard")
Advance = Callable[[float], None]
Thresholds = Mapping[str, float]


class Method(ABC, Generic[Heard]):
    grid: ClassVar[Mapping[str, Sequence[float]]]
    """The values of each threshold that tuning tries. The first is the default."""

    longest: ClassVar[float] = float("inf")
    """The seconds of the longest recording that it takes."""

    @classmethod
    def defaults(cls) -> dict[str, float]:
        return {name: values[0] for name, values in cls.grid.items()}

    @abstractmethod
    def analyse(self, signal: Signal, advance: Advance) -> Heard:
        """Run the models. `advance` is told each share of the work as it is done."""

    @abstractmethod
    def decide(self, sides: Sequence[Heard], count: SpeakerCount, thresholds: Thresholds) -> list[Diarization]:
        """The turns on each side, under labels that no two sides share."""

    def sweep(
        self, sides: Sequence[Heard], count: SpeakerCount, points: Sequence[Thresholds]
    ) -> list[list[Diarization]]:
        """What `decide` gives at each of the points."""
        return [self.decide(sides, count, point) for point in points]

    def diarize(
        self,
        sides: Sequence[Signal],
        count: SpeakerCount = SpeakerCount(),  # noqa: B008 - immutable
        advance: Advance = lambda share: None,
        thresholds: Thresholds | None = None,
    ) -> list[tuple[Turn, ...]]:
        """The turns on each of a recording's signals. Nobody talks on two of them."""
        heard = [self.analyse(side, lambda share: advance(share / len(sides))) for side in sides]
        return numbered(self.decide(heard, count, {**self.defaults(), **(thresholds or {})}))


def numbered(sides: Sequence[Diarization]) -> list[tuple[Turn, ...]]:
    """Each side's turns, with the speakers called `speaker1`, `speaker2` and so on, in order of appearance."""
    everyone = Diarization("", tuple(turn for side in sides for turn in side.turns)).speakers
    names = {speaker: f"speaker{number}" for number, speaker in enumerate(everyone, start=1)}
    return [side.renamed(names).turns for side in sides]
