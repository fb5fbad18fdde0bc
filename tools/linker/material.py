"""Simulated conversations, cut into pieces and described, to fit a linker on."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eend.pieces import Link, Pieces
from talkbase.audio import Recording
from talkbase.signal import RATE, Samples
from talkbase.turns import Turn
from talklab.simulation import acoustics
from talklab.simulation.conversation import Style
from talklab.simulation.music import tune
from talklab.simulation.readers import Reader, split_readers
from talklab.simulation.scenes import Studio

SEATS = 10


@dataclass(frozen=True)
class Material:
    """`space_readers` fit the voice space. The others fit the judge, which must see that space on new voices."""

    studio: Studio
    space_readers: list[Reader]
    actors: list[Reader]
    long_readers: list[Reader]
    short_readers: list[Reader]

    @classmethod
    def gather(cls, corpora: Path) -> "Material":
        rng = np.random.default_rng(0)
        readers, _ = split_readers(corpora)
        short = [reader for reader in readers if len(reader.files) == 1]
        actors = defaultdict(list)
        for path in sorted((corpora / "emodb").rglob("*.opus"), key=lambda path: path.name):
            actors[f"emodb{path.name[:2]}"].append(path)
        long = [reader for reader in readers if len(reader.files) > 1]
        emotional = [Reader(name, tuple(files)) for name, files in actors.items()]
        rooms = [acoustics.room_responses(SEATS, rng.uniform(0.2, 0.7), rng) for _ in range(40)]
        noises = [Recording.from_file(path).load().read(0, 5)[0] for path in sorted((corpora / "noise").glob("*.opus"))]
        return cls(Studio(rooms, noises), [r for r in short if r not in short[::5]], emotional, long, short[::5])

    def monologues(self, seed: int, new_voices: bool) -> tuple[Samples, tuple[Turn, ...]]:
        """Six people in one setting, who never overlap. A speaker's label stands for one voice in all of them.

        They are the spaces' readers or, one time in ten, actors in changing moods. `new_voices` takes the others.
        """
        rng = np.random.default_rng([1, seed, new_voices])
        pool = self.long_readers + self.short_readers[:12] if new_voices else self.space_readers
        cast = [pool[index] for index in rng.choice(len(pool), 6, replace=False)]
        cast = cast if new_voices or seed % 10 else self.actors
        speed = 1.0 if new_voices else rng.choice([0.9, 1.0, 1.1])
        style = Style(20, 0.1, overlap_chance=0, interjection_chance=0)
        samples, turns = self.studio.record(cast, 80, style, rng, [speed])
        return samples, tuple(replace(turn, speaker=f"{turn.speaker}@{speed}") for turn in turns)

    def sounds(self, seed: int) -> tuple[Samples, tuple[Turn, ...]]:
        """Noises and tunes with no speech, each as one turn."""
        rng = np.random.default_rng([3, seed])
        noises, rooms = self.studio.noises, self.studio.rooms
        parts = []
        for _ in range(8):
            sound = tune(4, rng) if rng.random() < 0.25 else noises[rng.choice(len(noises))]
            sound = acoustics.change_speed(np.trim_zeros(sound.round(4)), rng.uniform(0.75, 1.25))
            sound = acoustics.colour(sound, 4, rng)
            if rng.random() < 0.3:
                sound = acoustics.reverberate(sound, rooms[rng.choice(len(rooms))][0])
            sound = acoustics.add_noise(sound, rng.uniform(15, 70), rng)
            parts.append(acoustics.telephone(sound) if rng.random() < 0.3 else sound)
        edges = np.cumsum([0, *map(len, parts)]) / RATE
        return np.concatenate(parts), tuple(Turn(start, end, "nobody") for start, end in pairwise(edges))

    def conversation(self, seed: int) -> tuple[Samples, tuple[Turn, ...]]:
        """One to ten people, for ten seconds to five minutes."""
        rng = np.random.default_rng([2, seed])
        size = rng.choice([1, 2, 3, 4, 5, 6, 8, SEATS], p=[0.12, 0.32, 0.16, 0.16, 0.06, 0.08, 0.05, 0.05])
        duration = np.exp(rng.uniform(np.log(8 + 6 * size), np.log(300 if size > 2 else 200)))
        short = rng.binomial(size, 0.5 if duration < 20 * size else 0.15)
        cast = [self.long_readers[i] for i in rng.choice(len(self.long_readers), size - short, replace=False)]
        cast += [self.short_readers[i] for i in rng.choice(len(self.short_readers), short, replace=False)]
        style = Style(
            turn=np.exp(rng.uniform(0, 2.2)),
            pause=np.exp(rng.uniform(-1.4, 0.7)),
            overlap=rng.uniform(0.3, 2),
            overlap_chance=rng.uniform(0, 0.8) ** 2,
            interjection_chance=rng.uniform(0, 0.3),
        )
        return self.studio.record(cast, duration, style, rng)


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
