"""Stretches of recordings, real or simulated, with who talks in each frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from talkbase.kaldi import read_conversations
from talkbase.signal import Samples
from talkbase.turns import Diarization, Turn
from talklab.dump import Dump, Storage
from talklab.simulation.simulator import Simulator
from talklab.training.task import Example

_COLUMNS = 16  # the most talkers that an example's labels hold


@dataclass(frozen=True)
class Chunk:
    name: str
    samples: Samples
    turns: Sequence[Turn]


@dataclass(frozen=True)
class Recordings:
    """Recordings with their turns."""

    dump: Dump
    turns: dict[str, Diarization]

    @classmethod
    def open(cls, folder: Path, storage: Storage) -> "Recordings":
        turns = read_conversations(folder).diarizations()
        return cls(storage.open(folder), turns)

    def chunk(self, recording: str, start: float, seconds: float) -> Chunk:
        turns = [
            Turn(max(turn.start - start, 0), min(turn.end - start, seconds), turn.speaker)
            for turn in self.turns[recording].turns
            if turn.end > start and turn.start < start + seconds
        ]
        return Chunk(f"{recording} from {start:.2f} s", self.dump.read(recording, start, seconds), turns)

    def draw(self, seconds: float, rng: np.random.Generator) -> Chunk:
        names, ends = self._timeline
        recording = names[np.searchsorted(ends, rng.uniform(0, ends[-1]))]
        return self.chunk(recording, rng.uniform(0, max(self.dump.duration(recording) - seconds, 0)), seconds)

    def spread(self, seconds: float, most: int) -> list[Chunk]:
        """The recordings cut into even chunks of about that length; of more than `most`, a regular choice."""
        places = []
        for name in self.dump.places:
            parts = max(round(self.dump.duration(name) / seconds), 1)
            length = self.dump.duration(name) / parts
            places += [(name, part * length, length) for part in range(parts)]
        return [self.chunk(*place) for place in places[:: -(-len(places) // most)]]

    @cached_property
    def _timeline(self) -> tuple[list[str], NDArray[np.float64]]:
        return list(self.dump.places), np.cumsum([self.dump.duration(name) for name in self.dump.places])


def frame_labels(turns: Sequence[Turn], times: NDArray[np.float64]) -> NDArray[np.float32]:
    """(frame, speaker), 1 where the speaker talks at the frame's time. Those who talk most come first."""
    columns = {speaker: column for column, speaker in enumerate(dict.fromkeys(turn.speaker for turn in turns))}
    labels = np.zeros((len(times), max(len(columns), _COLUMNS)), np.float32)
    for turn in turns:
        labels[slice(*np.searchsorted(times, [turn.start, turn.end])), columns[turn.speaker]] = 1
    return labels[:, np.argsort(-labels.sum(axis=0), kind="stable")[:_COLUMNS]]


@dataclass(frozen=True)
class Examples:
    """Examples of `seconds`, labelled at `times`. With both sources, `share` of them are simulated."""

    simulator: Simulator | None
    recordings: Recordings | None
    share: float
    seconds: float
    times: NDArray[np.float64]

    def __call__(self, rng: np.random.Generator) -> Example:
        if self.simulator and (not self.recordings or rng.random() < self.share):
            mixture = self.simulator.excerpt(self.seconds, rng)
            chunk = Chunk(f"a simulation of {', '.join(mixture.dry) or 'silence'}", mixture.samples[0], mixture.turns)
        else:
            assert self.recordings
            chunk = self.recordings.draw(self.seconds, rng)
        return {"name": chunk.name, "waveforms": chunk.samples, "labels": frame_labels(chunk.turns, self.times)}
