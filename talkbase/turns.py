"""Who spoke when. Times are seconds from the start of the recording."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True, order=True)
class Turn:
    """One stretch of one person's speech."""

    start: float
    end: float
    speaker: str

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Diarization:
    """The turns of one recording, kept in time order. Turns may overlap."""

    recording: str
    turns: tuple[Turn, ...] = ()

    def __post_init__(self) -> None:
        ordered = sorted(self.turns, key=lambda turn: (turn.start, turn.end, turn.speaker))
        object.__setattr__(self, "turns", tuple(ordered))

    @property
    def speakers(self) -> tuple[str, ...]:
        """The speakers, in order of first appearance."""
        return tuple(dict.fromkeys(turn.speaker for turn in self.turns))

    def merged(self, gap: float = 0.0) -> "Diarization":
        """Join a speaker's own turns where they overlap or lie at most `gap` apart."""
        turns: list[Turn] = []
        latest: dict[str, int] = {}
        for turn in self.turns:
            index = latest.get(turn.speaker)
            if index is not None and turn.start <= turns[index].end + gap:
                turns[index] = Turn(turns[index].start, max(turns[index].end, turn.end), turn.speaker)
            else:
                latest[turn.speaker] = len(turns)
                turns.append(turn)
        return Diarization(self.recording, tuple(turns))

    def renamed(self, names: Mapping[str, str]) -> "Diarization":
        """Relabel the speakers that `names` lists."""
        return replace(self, turns=tuple(replace(t, speaker=names.get(t.speaker, t.speaker)) for t in self.turns))
