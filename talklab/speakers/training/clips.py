"""Short clips of one voice, under random conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from talklab.simulation.conversation import Cue, hold_forth
from talklab.simulation.readers import Reader, shares
from talklab.simulation.studio import Studio
from talklab.training.task import Example

_GAP = 0.1  # seconds that speech goes on past the clip
_RIVAL_DB = (-18, -4)


@dataclass(frozen=True)
class Clips:
    """Each example has a clip as it is recorded, and its speaker's part of it as it was spoken."""

    readers: Sequence[Reader]
    studio: Studio
    seconds: float
    overlap_chance: float

    def __call__(self, rng: np.random.Generator) -> Example:
        reader, rival = (self.readers[i] for i in rng.choice(len(self.readers), 2, replace=False, p=self._shares))
        cues = self._speech(reader, 0.0, rng)
        if rng.random() < self.overlap_chance:
            gain = 10 ** (rng.uniform(*_RIVAL_DB) / 20)
            behind = self._speech(rival, max(rng.uniform(-1, self.seconds / 2), 0), rng)
            cues += [replace(cue, phrase=replace(cue.phrase, gain=cue.phrase.gain * gain)) for cue in behind]
        mixture = self.studio.record(cues, rng, seconds=self.seconds)
        return {"name": f"a clip of {reader.name}", "recorded": mixture.samples[0], "spoken": mixture.dry[reader.name]}

    @cached_property
    def _shares(self) -> NDArray[np.float64]:
        return shares(self.readers)

    def _speech(self, reader: Reader, start: float, rng: np.random.Generator) -> list[Cue]:
        return hold_forth(reader.name, self.studio.voice(reader, rng), start, self.seconds + _GAP, rng)
