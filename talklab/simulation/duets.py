"""Short stretches in which a target talks together with a rival."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from talkbase.errors import OptionError
from talkbase.signal import RATE, Samples
from talkbase.turns import Turn
from talklab.activity import own_and_others
from talklab.dump import Storage
from talklab.settings import Chance, Count, Settings
from talklab.simulation.conversation import Cue, hold_forth
from talklab.simulation.readers import Reader, shares, speaking_readers
from talklab.simulation.settings import Noise, Sound, Voices
from talklab.simulation.studio import Mixture, Studio
from talklab.speakers.encoder import Vectors, unit
from talklab.speakers.ge2e import Ge2e

_MOST = 3  # talkers
_NEAR = 0.4  # the share of the readers who count as alike
_BRIEFEST = 0.5  # seconds
_THIRD, _ALONE, _LATE = 0.2, 0.06, 0.5  # shares of the duets in which not both talk throughout


class Duet(NamedTuple):
    """`cast` has the target, the rival, and at times a third who follows the rival."""

    mixture: Mixture
    cast: list[Reader]
    speed: float
    """The target's."""

    @property
    def name(self) -> str:
        return f"a mixture of {' and '.join(reader.name for reader in self.cast)}"

    def parts(self, signals: dict[str, Samples]) -> Samples:
        """(2, sample): the target's part of the mixture's `heard` or `dry` signals, and that of the others."""
        parts = np.zeros((2, self.mixture.samples.shape[1]), np.float32)
        for speaker, signal in signals.items():
            parts[int(speaker != self.cast[0].name)] += np.atleast_2d(signal)[0]
        return parts

    @property
    def turns(self) -> list[list[Turn]]:
        """The target's, and the others'."""
        return own_and_others(self.mixture.turns, self.cast[0].name)

    @property
    def texts(self) -> list[str]:
        """The target's, and the others'."""
        said = sorted(self.mixture.segments, key=lambda segment: segment.start)
        return [
            " ".join(s.text for s in said if s.text and (s.speaker == self.cast[0].name) == own)
            for own in (True, False)
        ]


@dataclass(frozen=True)
class Duets:
    """In the share `together` of them both talk throughout. In the others, either begins late or ends early.

    In the share `alike`, the rival is among the readers who sound most like the target, and is played at the same
    speed. Such pairs are a small part of random ones, and cause most errors.
    """

    readers: Sequence[Reader]
    studio: Studio
    seconds: float
    together: float
    alike: float
    shares: NDArray[np.float64]
    voices: Vectors
    """(reader, dimension) embeddings."""

    @classmethod
    def of(cls, readers: Sequence[Reader], studio: Studio, seconds: float, together: float, alike: float) -> "Duets":
        rng, encoder = np.random.default_rng(0), Ge2e.load()
        clips = (np.concatenate([p.samples() for p in islice(r.phrases(rng), 3)])[: 3 * RATE] for r in readers)
        voices = np.array([encoder.describe([clip])[0, Ge2e.voice] for clip in clips] if alike else [])
        return cls(readers, studio, seconds, together, alike, shares(readers), unit(voices))

    def __call__(self, rng: np.random.Generator) -> Duet:
        spans = self._spans(rng)[: len(self.readers)]
        chosen = rng.choice(len(self.readers), len(spans), replace=False, p=self.shares)
        speeds = rng.choice(self.studio.settings.voices.speeds, len(spans)).tolist()
        if len(spans) == 2 and self.alike and rng.random() < self.alike:
            order = np.argsort(-self.voices @ self.voices[chosen[0]])
            near = order[order != chosen[0]][: 1 + int(_NEAR * len(order))]
            chosen[1], speeds[1] = rng.choice(near, p=self.shares[near] / self.shares[near].sum()), speeds[0]
        cast, cues = [self.readers[index] for index in chosen], list[Cue]()
        for reader, speed, span in zip(cast, speeds, spans, strict=True):
            cues += hold_forth(reader.name, self.studio.voice(reader, rng, speed), *span, rng)
        return Duet(self.studio.record(cues, rng, seconds=self.seconds), cast, speeds[0])

    def _spans(self, rng: np.random.Generator) -> list[tuple[float, float]]:
        whole = (0.0, self.seconds)
        if rng.random() < self.together:
            return [whole, whole]
        early, late = sorted(rng.uniform(_BRIEFEST, self.seconds - _BRIEFEST, 2).tolist())
        kind = rng.random()
        if kind < _ALONE:
            return [whole]
        if kind < _ALONE + _THIRD:
            return [whole, (0.0, early), (late, self.seconds)]
        if kind < _ALONE + _THIRD + _LATE:
            spans = [(0.0, self.seconds if rng.random() < 0.3 else late + _BRIEFEST), (early, self.seconds)]
        else:
            spans = [whole, (early - _BRIEFEST * rng.random(), late + _BRIEFEST)]
        return spans[:: rng.choice([1, -1])]


class DuetData(Settings):
    speech: Path | None = None
    """A data directory of single speakers, to mix as training goes."""
    valid: Path | None = None
    """One of other speakers."""
    valid_mixtures: Count = 64
    voices: Annotated[int, Field(ge=2)] | None = None
    """Learn from only this many of the speakers, drawn at random."""
    utterances: Count | None = None
    """The most to take of each speaker."""
    seconds: Annotated[float, Field(ge=1, le=28)] = 4.0
    together: Chance = 0.6
    """The share of mixtures in which both talk throughout."""
    alike: Chance = 0.55
    """The share in which they have like voices."""
    turns_chance: Chance = 0.45
    """That the model is told who talks when."""

    def duets(
        self, sound: Sound, storage: Storage, seed: int, prepare: Callable[[list[Reader]], list[Reader]] = list
    ) -> tuple[Duets, Duets | None]:
        """Those to learn from, and those to validate on: of two voices as they were recorded, throughout."""
        if self.speech is None:
            raise OptionError("there is nothing to train on: set data.speech")
        readers = prepare(self._readers(self.speech, storage, self.voices or 2))
        chosen = [readers[i] for i in sorted(np.random.default_rng(0).permutation(len(readers))[: self.voices])]
        training = Duets.of(chosen, Studio.of(sound, _MOST, storage, seed), self.seconds, self.together, self.alike)
        if self.valid is None:
            return training, None
        plain = Sound(voices=Voices(repeat=True, words=sound.voices.words), noise=Noise(chance=0))
        if sound.rooms.microphones > 1:
            plain = plain.model_copy(update={"rooms": sound.rooms})
        others = prepare(self._readers(self.valid, storage, 2))
        return training, Duets.of(others, Studio.of(plain, _MOST, storage, seed + 1), self.seconds, 1, 0)

    def _readers(self, folder: Path, storage: Storage, least: int) -> list[Reader]:
        readers = speaking_readers(folder, storage, least)
        return [replace(reader, utterances=reader.utterances[: self.utterances]) for reader in readers]
