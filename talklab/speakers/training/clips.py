"""Short clips of one voice, under random conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from talkbase.signal import Samples
from talklab.simulation.conversation import Cue
from talklab.simulation.readers import Reader
from talklab.simulation.studio import Studio
from talklab.training.task import Example

_GAP = 0.1  # seconds between phrases
_RIVAL_DB = (-18, -4)


@dataclass(frozen=True)
class Clips:
    """A reader at each speed is a voice of its own."""

    readers: Sequence[Reader]
    studio: Studio
    seconds: float
    overlap_chance: float

    @property
    def speeds(self) -> list[float]:
        return sorted(set(self.studio.settings.voices.speeds))

    def __call__(self, rng: np.random.Generator) -> Example:
        reader, speed = int(rng.integers(len(self.readers))), int(rng.integers(len(self.speeds)))
        name, samples = self.readers[reader].name, self._record(reader, self.speeds[speed], rng)
        return {"name": f"a clip of {name}", "waveforms": samples, "voices": reader * len(self.speeds) + speed}

    def _record(self, reader: int, speed: float, rng: np.random.Generator) -> Samples:
        cues = self._speech(self.readers[reader], speed, 0.0, rng)
        if rng.random() < self.overlap_chance:
            rival = self.readers[(reader + int(rng.integers(1, len(self.readers)))) % len(self.readers)]
            gain = 10 ** (rng.uniform(*_RIVAL_DB) / 20)
            behind = self._speech(rival, None, max(rng.uniform(-1, self.seconds / 2), 0), rng)
            cues += [replace(cue, phrase=replace(cue.phrase, gain=cue.phrase.gain * gain)) for cue in behind]
        return self.studio.record(cues, rng, seconds=self.seconds).samples[0]

    def _speech(self, reader: Reader, speed: float | None, start: float, rng: np.random.Generator) -> list[Cue]:
        """From a random place in a phrase, to the end of the clip."""
        cues: list[Cue] = []
        for phrase in self.studio.voice(reader, rng, speed):
            if not cues:
                phrase = phrase.split(rng.uniform(0, phrase.duration))[1] or phrase
            cues.append(Cue(reader.name, start, phrase.split(self.seconds - start + _GAP)[0]))
            start = cues[-1].end + _GAP
            if start >= self.seconds:
                break
        return cues
