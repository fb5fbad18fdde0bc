"""Who spoke when. Times are seconds from the start of the recording."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate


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


def overlaps(turns: Sequence[Turn], shortest: float = 0.0) -> dict[str, list[Turn]]:
    """For each speaker who is talked over for more than `shortest` seconds: when, and by whom, in time order."""
    found: dict[str, list[Turn]] = {}
    open_turns: list[Turn] = []
    for turn in Diarization("", tuple(turns)).merged().turns:
        open_turns = [earlier for earlier in open_turns if earlier.end > turn.start]
        for earlier in open_turns:
            if (end := min(turn.end, earlier.end)) - turn.start > shortest:
                found.setdefault(turn.speaker, []).append(Turn(turn.start, end, earlier.speaker))
                found.setdefault(earlier.speaker, []).append(Turn(turn.start, end, turn.speaker))
        open_turns.append(turn)
    return found


class TurnIndex:
    """Finds the turns near a time without going through all of them."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = sorted(turns)
        self._starts = [turn.start for turn in self._turns]
        self._reach = list(accumulate((turn.end for turn in self._turns), max))

    def between(self, start: float, end: float) -> list[Turn]:
        """Those that share time with this stretch, or end where it starts."""
        near = self._turns[bisect_left(self._reach, start) : bisect_left(self._starts, end)]
        return [turn for turn in near if turn.end >= start]
