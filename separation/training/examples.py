"""Mixtures with the two parts that they are made of."""

from dataclasses import dataclass

import numpy as np

from talkbase.signal import to_samples
from talklab.activity import FRAME_RATE, as_diarized
from talklab.simulation.duets import Duets
from talklab.training.task import Example


@dataclass(frozen=True)
class Examples:
    duets: Duets
    turns_chance: float

    def __call__(self, rng: np.random.Generator) -> Example:
        duet, frames = self.duets(rng), to_samples(self.duets.seconds, FRAME_RATE) + 1
        return {
            "name": duet.name,
            "mixture": duet.mixture.samples[0],
            "parts": duet.parts(duet.mixture.heard),
            "activity": as_diarized(duet.turns, frames, self.turns_chance, rng),
        }
