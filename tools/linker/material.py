"""Simulated conversations, cut into pieces and described, to fit a linker on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eend.pieces import Link, Pieces
from talkbase.signal import RATE, Samples
from talkbase.turns import Turn
from talklab.dump import Storage
from talklab.simulation import acoustics, lines
from talklab.simulation.conversation import converse
from talklab.simulation.readers import LEVEL, Reader, speaking_readers
from talklab.simulation.settings import Line, Noise, Rooms, Sound, Turns, Voices
from talklab.simulation.studio import Studio
from talklab.simulation.style import Style, log_uniform

SEATS = 10

_TURNS = Turns(turn=(1.5, 12), pause=(0.25, 2), overlap=(0.3, 2), overlap_chance=(0, 0.5), interjection_chance=(0, 0.3))
_VOICES = Voices(speeds=(0.9, 0.95, 1, 1, 1, 1.05, 1.1), level_db=3, colour_db=1.5, liveliness=(0, 1), margin=0.3)


@dataclass(frozen=True)
class Material:
    """`known` and `actors` fit the voice spaces. The others fit the judge, which must see them on new voices."""

    studio: Studio
    known: list[Reader]
    actors: list[Reader]
    long_readers: list[Reader]
    short_readers: list[Reader]

    @classmethod
    def gather(cls, known: Path, new: Path, noise: Path | None, rooms: int, storage: Storage) -> "Material":
        """Each path is a data directory."""
        noises = Noise(data=noise, chance=0.2, snr=(10, 45), hiss=(15, 55), events=1)
        sound = Sound(voices=_VOICES, rooms=Rooms(chance=0.4, count=rooms), noise=noises, line=Line(chance=0.35))
        readers, others = speaking_readers(known, storage, 6), speaking_readers(new, storage, SEATS)
        actors = [reader for reader in readers if reader.name.startswith("emodb")]
        long = sorted(others, key=lambda reader: -len(reader.utterances))[: max(len(others) // 4, SEATS)]
        short = [reader for reader in others if reader not in long]
        return cls(Studio.of(sound, SEATS, storage, 1), [r for r in readers if r not in actors], actors, long, short)

    def monologues(self, seed: int, new_voices: bool) -> tuple[Samples, tuple[Turn, ...]]:
        """Six people in one setting, who never overlap. A speaker's label stands for one voice in all of them.

        They are known readers or, one time in ten, actors in changing moods. `new_voices` takes the others.
        """
        rng = np.random.default_rng([1, seed, new_voices])
        cast = _choose(self.long_readers + self.short_readers[:12] if new_voices else self.known, 6, rng)
        cast = cast if new_voices or seed % 10 else self.actors[:SEATS] or cast
        speed = 1.0 if new_voices else rng.choice([0.9, 1.0, 1.1])
        voices = {f"{reader.name}@{speed}": self.studio.voice(reader, rng, speed) for reader in cast}
        mixture = self.studio.record(converse(voices, 14 * len(cast) - 14, Style([14.0], 0.1, 0.0, 0, 0), rng), rng)
        return mixture.samples[0], mixture.turns

    def sounds(self, seed: int) -> tuple[Samples, tuple[Turn, ...]]:
        """Noises and tunes with no speech, each as one turn."""
        rng, parts = np.random.default_rng([3, seed]), []
        hiss = replace(self.studio.noises, settings=Noise(chance=0, hiss=(15, 70)))
        for _ in range(8):
            sound = self.studio.noises.event(rng, seconds=rng.uniform(2, 4))[None]
            if rng.random() < 0.3:
                sound = acoustics.reverberate(sound[0], self.studio.building.enter(rng).seats[0])[:, : sound.shape[1]]
            sound *= LEVEL / (sound.std() + 1e-9)
            hiss.add(sound, LEVEL**2, rng)
            parts.append(lines.transmit(sound[0], "mulaw") if rng.random() < 0.3 else sound[0])
        edges = np.cumsum([0, *map(len, parts)]) / RATE
        return np.concatenate(parts), tuple(Turn(start, end, "nobody") for start, end in pairwise(edges))

    def conversation(self, seed: int) -> tuple[Samples, tuple[Turn, ...]]:
        """One to ten people, for ten seconds to five minutes."""
        rng = np.random.default_rng([2, seed])
        size = rng.choice([1, 2, 3, 4, 5, 6, 8, SEATS], p=[0.12, 0.32, 0.16, 0.16, 0.06, 0.08, 0.05, 0.05])
        duration = log_uniform((8 + 6 * size, 300 if size > 2 else 200), rng)
        cast = _choose(self.short_readers, rng.binomial(size, 0.5 if duration < 20 * size else 0.15), rng)
        cast += _choose(self.long_readers, size - len(cast), rng)
        voices = {reader.name: self.studio.voice(reader, rng) for reader in cast}
        mixture = self.studio.record(converse(voices, duration, Style.drawn(_TURNS, rng), rng), rng)
        return mixture.samples[0], mixture.turns


def _choose(readers: Sequence[Reader], count: int, rng: np.random.Generator) -> list[Reader]:
    return [readers[index] for index in rng.permutation(len(readers))[:count]]


def seconds_by_speaker(spans: NDArray[np.float64], turns: tuple[Turn, ...]) -> NDArray[np.float64]:
    """(span, speaker): how long each speaker talks within each span."""
    speakers = sorted({turn.speaker for turn in turns})
    seconds = np.zeros((len(spans), len(speakers)))
    for turn in turns:
        shared = np.minimum(spans[:, 1], turn.end) - np.maximum(spans[:, 0], turn.start)
        seconds[:, speakers.index(turn.speaker)] += np.maximum(shared, 0)
    return seconds


def true_speakers(pieces: Pieces, turns: tuple[Turn, ...]) -> NDArray[np.float64]:
    """(piece, speaker): the seconds of each piece, under its true speaker.

    Of the people talking in an overlapped piece, that is the one whose lone pieces the local model ties it to.
    """
    seconds = seconds_by_speaker(pieces.spans, turns)
    most = seconds.max(axis=1, keepdims=True)
    lone = seconds * pieces.alone[:, None] / (seconds.sum(axis=1, keepdims=True) + 1e-9)
    ties = (pieces.links[Link.CONTINUES] / 2 + pieces.links[Link.SAME]) @ lone
    rivals = pieces.links[Link.SIMULTANEOUS] @ ties / (np.diff(pieces.spans) + 0.1)
    claims = np.where(seconds > most / 2, ties - pieces.links[Link.DIFFERENT] @ lone - rivals / 2, -np.inf)
    speakers = np.where(pieces.alone, seconds.argmax(axis=1), claims.argmax(axis=1))
    return np.eye(seconds.shape[1])[speakers] * (most + 1e-3)
