"""The two kinds of data directory that corpora of conversations make."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from talkbase.kaldi import DataDirectory, Utterance
from talkbase.signal import to_samples
from talkbase.sphere import sphere_entry
from talkbase.turns import Turn


class Side(NamedTuple):
    """One person's channel, 1 or 2, of a telephone call."""

    speaker: str
    call: str
    path: Path
    channel: int

    @property
    def id(self) -> str:
        return f"{self.speaker}-{self.call}-{'AB'[self.channel - 1]}"


def of_sides(sides: Iterable[Side]) -> DataDirectory:
    """One recording and one utterance for each side."""
    unique = {side.id: side for side in sides}
    return DataDirectory(
        {id: sphere_entry(side.path, side.channel) for id, side in unique.items()},
        tuple(Utterance(id, id, speaker=side.speaker) for id, side in unique.items()),
    )


def of_conversations(
    entries: Mapping[str, str], durations: Mapping[str, float], turns: Mapping[str, tuple[Turn, ...]]
) -> DataDirectory:
    """One utterance for each turn, as far as it lies within the audio. Speakers' names hold across recordings."""
    utterances = {}
    for name in entries:
        for turn in turns[name]:
            end = min(turn.end, durations[name])
            id = f"{turn.speaker}-{name}-{to_samples(turn.start, 1000):08d}-{to_samples(end, 1000):08d}"
            if turn.start < end:
                utterances[id] = Utterance(id, name, turn.start, end, turn.speaker)
    return DataDirectory(entries, tuple(utterances.values()), durations, {name: turns[name] for name in entries})
