"""Backgrounds and brief sounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import signal

from talkbase.signal import RATE, Samples, to_samples
from talklab.dump import Dump
from talklab.simulation import acoustics
from talklab.simulation.music import tune
from talklab.simulation.settings import Noise

_STEADY_KINDS, _TUNES = 24, 40
_TUNE_SHARE = 0.2  # of the events


@cache
def _steady(number: int) -> Samples:
    rng = np.random.default_rng(number)
    noise = signal.lfilter([1], [1, -(rng.uniform(0, 1) ** 0.3) * 0.995], rng.standard_normal(to_samples(30)))
    return acoustics.filtered(noise.astype(np.float32), acoustics.colouring(6, rng))


@cache
def _tune(number: int) -> Samples:
    return tune(4, np.random.default_rng(number))


def _power(samples: Samples) -> float:
    return float(np.einsum("i,i", samples, samples)) / max(len(samples), 1)


def _at_level(samples: Samples, power: float, snr_db: float) -> Samples:
    return samples * np.float32(np.sqrt(power / (_power(samples) + 1e-20)) * 10 ** (-snr_db / 20))


def _looped(sound: np.ndarray, length: int, rng: np.random.Generator) -> Samples:
    """`length` samples, going round from a random place."""
    head = sound[rng.integers(len(sound)) :][:length]
    rounds, rest = divmod(length - len(head), len(sound))
    return np.concatenate([head, *[sound] * rounds, sound[:rest]], dtype=np.float32)


@dataclass(frozen=True)
class Noises:
    settings: Noise
    clips: Dump | None

    def add(self, mixture: Samples, power: float, rng: np.random.Generator, places: Iterable[Samples] = ()) -> None:
        """Add noise to (channel, sample) speech of that `power`.

        It comes from `places`, which are (channel, tap) responses. With none, channels hear different stretches of it.
        """
        length, places = mixture.shape[1], list(places)
        steady = _steady(int(rng.integers(_STEADY_KINDS)))
        backgrounds = [(steady, self.settings.hiss)] if self.settings.hiss else []
        if rng.random() < self.settings.chance:
            for responses in places:
                sound = _at_level(_looped(self.clip(rng), length, rng), power, rng.uniform(*self.settings.snr))
                mixture += acoustics.reverberate(sound, responses)[:, :length] / len(places) ** 0.5
            backgrounds += [] if places else [(self.clip(rng), self.settings.snr)]
        for sound, bounds in backgrounds:
            snr = rng.uniform(*bounds)
            for channel in mixture:
                channel += _at_level(_looped(sound, length, rng), power, snr)
        for _ in range(rng.poisson(self.settings.events * length / RATE / 60)):
            place = mixture[:, rng.integers(length) :]
            event = _at_level(self.event(rng), power, rng.uniform(*self.settings.snr))[: place.shape[1]]
            place[:, : len(event)] += event

    def clip(self, rng: np.random.Generator) -> np.ndarray:
        """A recorded noise, or a steady one where there are none, at any level."""
        if self.clips is None:
            return _steady(int(rng.integers(_STEADY_KINDS)))
        return self.clips.stored(self._names[rng.integers(len(self._names))])

    def event(self, rng: np.random.Generator, seconds: float | None = None) -> Samples:
        """A stretch of a noise or a tune, at another speed and colour. By default it is brief, and dies away."""
        sound = _tune(int(rng.integers(_TUNES))) if rng.random() < _TUNE_SHARE else self.clip(rng)
        length = min(to_samples(seconds or np.exp(rng.uniform(np.log(0.05), np.log(4)))), len(sound))
        # Of a few stretches the loudest is taken, since many clips are mostly silence.
        stretches = (sound[first : first + length] for first in rng.integers(len(sound) - length + 1, size=3))
        event = max((stretch.astype(np.float32) for stretch in stretches), key=_power)
        event = acoustics.filtered(acoustics.change_speed(event, rng.uniform(0.75, 1.25)), acoustics.colouring(6, rng))
        return event if seconds else event * np.linspace(1, 0, len(event), dtype=np.float32) ** rng.uniform(0, 2)

    @cached_property
    def _names(self) -> list[str]:
        return list(self.clips.places) if self.clips else []
