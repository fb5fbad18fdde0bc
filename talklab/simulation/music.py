"""Synthetic tunes, which stand in for hold music and ring tones."""

import numpy as np

from talkbase.signal import RATE, Samples, to_samples

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12])


def tune(seconds: float, rng: np.random.Generator) -> Samples:
    """One to four instruments of random timbre, at times with a drum."""
    times = np.arange(to_samples(seconds)) / RATE
    beat, key = rng.uniform(0.15, 0.6), 110 * 2 ** rng.random()
    music = rng.choice([0, 0.5]) * rng.standard_normal(len(times)) * np.exp(-30 * (times % (2 * beat)))
    for _ in range(rng.integers(1, 5)):
        length = beat * rng.choice([1, 1, 2, 4])
        notes = key * 2 ** (rng.integers(-1, 3) + rng.choice(_SCALE, int(seconds / length) + 1) / 12)
        vibrato = 1 + rng.choice([0, 0.005, 0.015]) * np.sin(2 * np.pi * rng.uniform(4, 7) * times)
        phase = 2 * np.pi * np.cumsum(notes[(times / length).astype(int)] * vibrato) / RATE
        harmonics = np.arange(1, 1 + min(int(rng.integers(1, 16)), int(RATE / 2 / notes.max())))
        strengths = rng.uniform(0.3, 1, len(harmonics)) / harmonics ** rng.uniform(0.5, 2)
        envelope = np.exp(-rng.uniform(0, 6) * (times % length)) * np.minimum(times % length / 0.01, 1)
        music += envelope * (strengths @ np.sin(np.outer(harmonics, phase).astype(np.float32)))
    return (0.05 * music / music.std()).astype(np.float32)
