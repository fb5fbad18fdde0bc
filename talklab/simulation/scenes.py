"""Whole recordings with random casts and conditions, for training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from talkbase.signal import Samples, to_samples
from talkbase.turns import Turn
from talklab.simulation import acoustics
from talklab.simulation.conversation import Style, converse
from talklab.simulation.readers import Reader

SPEEDS = (0.9, 0.95, 1.0, 1.0, 1.0, 1.05, 1.1)


@dataclass(frozen=True)
class Studio:
    """`rooms` holds each room's impulse responses, one for each seat."""

    rooms: Sequence[Sequence[Samples]]
    noises: Sequence[Samples]

    def record(
        self,
        cast: Sequence[Reader],
        duration: float,
        style: Style,
        rng: np.random.Generator,
        speeds: Sequence[float] = SPEEDS,
    ) -> tuple[Samples, tuple[Turn, ...]]:
        """A conversation recorded close up, over the telephone or in a room, each voice at one of `speeds`."""
        liveliness = rng.choice([0.0, rng.random(), rng.random()])
        voices = {reader.name: _performed(reader, speeds, liveliness, rng) for reader in cast}
        conversation = converse(voices, duration, style, rng)
        medium = rng.choice(["close", "telephone", "room"], p=[0.3, 0.3, 0.4])
        room = self.rooms[rng.choice(len(self.rooms))]
        mixture: Samples = np.zeros(1, np.float32)
        for seat, source in zip(rng.permutation(len(room)), conversation.sources.values(), strict=False):
            if medium == "room":
                source = acoustics.reverberate(source, room[seat])
            if medium == "telephone":
                source = acoustics.telephone(acoustics.colour(source, 3, rng), rng.uniform(100, 350))
            mixture = mixture + source * np.float32(10 ** (rng.normal(0, 3) / 20))
        clips = [self.noises[rng.choice(len(self.noises))]] if rng.random() < 0.2 else []
        snr = rng.uniform(10, 35) if medium == "room" else rng.uniform(15, 60)
        mixture = acoustics.add_noise(acoustics.colour(mixture, 2, rng), snr, rng, clips)
        return (acoustics.telephone(mixture, 100) if medium == "telephone" else mixture), conversation.turns


def _performed(
    reader: Reader, speeds: Sequence[float], liveliness: float, rng: np.random.Generator
) -> Iterator[Samples]:
    """A reader's phrases in a new voice. People in conversation vary more than readers, and say less at a time."""
    speed = rng.choice(speeds)
    for phrase in reader.phrases(rng):
        length = to_samples(rng.uniform(0.6, 4)) if rng.random() < liveliness else len(phrase)
        for part in np.array_split(phrase, max(round(len(phrase) / length), 1)):
            part = acoustics.change_speed(part, speed * np.exp(rng.normal(0, 0.015 * liveliness)))
            yield acoustics.colour(part, 1.5 * liveliness, rng) * np.float32(
                10 ** (rng.normal(0, 2.5 * liveliness) / 20)
            )
