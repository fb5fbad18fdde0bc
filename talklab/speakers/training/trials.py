"""Speaker verification on clips of two seconds, as recorded, at 8 kHz and in simulated rooms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from talkbase.signal import Samples, to_samples
from talklab.dump import Storage
from talklab.simulation import acoustics, lines
from talklab.simulation.noise import Noises
from talklab.simulation.readers import LEVEL, Reader
from talklab.simulation.rooms import Building
from talklab.simulation.settings import Noise, Rooms
from talklab.speakers.encoder import Vectors, unit

_CLIP = to_samples(2)
_CLIPS_EACH = 6
_ROOMS, _SEATS, _SEED = Rooms(count=20, rt60=(0.3, 0.7)), 4, 2**31


def equal_error_rate(scores: NDArray[np.floating], same: NDArray[np.bool_]) -> float:
    """In percent, at the threshold where the shares of misses and of false accepts are closest."""
    order = np.argsort(scores)
    cuts = np.flatnonzero(np.diff(scores[order], append=np.inf))
    missed, accepted = np.cumsum(same[order])[cuts] / same.sum(), 1 - np.cumsum(~same[order])[cuts] / (~same).sum()
    closest = np.abs(missed - accepted).argmin()
    return float(50 * (missed[closest] + accepted[closest]))


@dataclass(frozen=True)
class Trials:
    """Every pair of clips is a trial. No two clips share speech, and each has a seat of its own in some room."""

    conditions: dict[str, list[Samples]]
    speakers: NDArray[np.str_]

    @classmethod
    def of(cls, readers: Sequence[Reader], storage: Storage, seed: int = 0) -> "Trials":
        rng, clips, speakers = np.random.default_rng(seed), [], []
        for reader in readers:
            speech = np.concatenate([phrase.samples() for phrase in islice(reader.phrases(rng), 30)])
            count = len(speech) // _CLIP
            chosen = speech[: count * _CLIP].reshape(count, _CLIP)[rng.permutation(count)[:_CLIPS_EACH]]
            clips += list(chosen)
            speakers += [reader.name] * len(chosen)
        building, noises = Building(_ROOMS, _SEATS, _SEED, storage.dump), Noises(Noise(snr=(20, 20)), None)
        rooms = [acoustics.reverberate(clip, building.enter(rng).seats[0])[:, :_CLIP] for clip in clips]
        for clip in rooms:
            noises.add(clip, LEVEL**2, rng)
        narrow = [lines.transmit(clip, "band") for clip in clips]
        return cls({"clean": clips, "8khz": narrow, "rooms": [clip[0] for clip in rooms]}, np.array(speakers))

    def error_rates(self, embed: Callable[[Sequence[Samples]], Vectors]) -> dict[str, float]:
        """The equal error rate of the embeddings' cosine in each condition."""
        pairs = np.triu_indices(len(self.speakers), 1)
        same, rates = (self.speakers[:, None] == self.speakers)[pairs], {}
        for name, clips in self.conditions.items():
            vectors = unit(np.concatenate([embed(clips[first : first + 32]) for first in range(0, len(clips), 32)]))
            rates[name] = equal_error_rate((vectors @ vectors.T)[pairs], same)
        return rates
