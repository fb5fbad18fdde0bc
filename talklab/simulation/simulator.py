"""Random recordings from a pool of readers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from talkbase.errors import InputError
from talkbase.formats import read_diarizations
from talklab.dump import Storage
from talklab.simulation.conversation import Cue, converse, mingle
from talklab.simulation.readers import Reader, speaking_readers
from talklab.simulation.settings import Simulation
from talklab.simulation.studio import Mixture, Studio
from talklab.simulation.style import Style, log_uniform


@dataclass(frozen=True)
class Simulator:
    """The same generator state gives the same recording."""

    settings: Simulation
    readers: Sequence[Reader]
    studio: Studio
    measured: Style | None = None

    @classmethod
    def of(cls, settings: Simulation, speech: Path, storage: Storage, seed: int) -> "Simulator":
        """`speech` is a data directory whose utterances each have one speaker. `seed` decides the rooms."""
        rttm, most = settings.turns.rttm, max(settings.speakers)
        try:
            measured = Style.measured(read_diarizations(rttm).values()) if rttm else None
        except ValueError as error:
            raise InputError(f"{rttm}: {error}") from error
        readers = speaking_readers(speech, storage, most, settings.voices.words)
        return cls(settings, readers, Studio.of(settings, most, storage, seed), measured)

    def recording(self, rng: np.random.Generator) -> Mixture:
        """A whole conversation or mixture."""
        return self.studio.record(self.script(self.cast(rng), log_uniform(self.settings.seconds, rng), rng), rng)

    def excerpt(self, seconds: float, rng: np.random.Generator) -> Mixture:
        """That many seconds from within one."""
        cues = self.script(self.cast(rng), 1.5 * seconds, rng)
        return self.studio.record(cues, rng, rng.uniform(0, max(max(cue.end for cue in cues) - seconds, 0)), seconds)

    def cast(self, rng: np.random.Generator) -> list[Reader]:
        size = self.settings.speakers[rng.integers(len(self.settings.speakers))]
        return [self.readers[index] for index in rng.choice(len(self.readers), size, replace=False)]

    def script(self, cast: Sequence[Reader], seconds: float, rng: np.random.Generator) -> list[Cue]:
        turns, voices = self.settings.turns, {reader.name: self.studio.voice(reader, rng) for reader in cast}
        if turns.kind == "mixture":
            return mingle(voices, turns.utterances, turns.silences[min(len(cast), len(turns.silences)) - 1], rng)
        return converse(voices, seconds, self.measured or Style.drawn(turns, rng), rng)
