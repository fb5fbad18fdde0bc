"""What happens to speech on its way to a recording."""

from collections.abc import Sequence

import numpy as np
import soxr
from scipy import signal

from talkbase.signal import RATE, Samples, to_samples


def room_responses(talkers: int, rt60: float, rng: np.random.Generator) -> list[Samples]:
    """Impulse responses, with the direct sound first, from talkers round one microphone in a random room."""
    import pyroomacoustics

    size = rng.uniform([4, 3.5, 2.5], [9, 7, 3.3])
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, 40))
    microphone = np.append(size[:2] * rng.uniform(0.4, 0.6, 2), 0.8)
    room.add_microphone(microphone)
    for angle, distance in rng.uniform([0, 0.6], [2 * np.pi, 2.5], (talkers, 2)):
        place = microphone + np.array([distance * np.cos(angle), distance * np.sin(angle), rng.uniform(0.3, 0.8)])
        room.add_source(np.clip(place, 0.3, size - 0.3))
    room.compute_rir()
    direct = [np.argmax(np.abs(response) > 0.3 * np.abs(response).max()) for response in room.rir[0]]
    trimmed = [response[max(first - 16, 0) :] for response, first in zip(room.rir[0], direct, strict=True)]
    return [(response / np.linalg.norm(response)).astype(np.float32) for response in trimmed]


def reverberate(samples: Samples, response: Samples) -> Samples:
    return signal.oaconvolve(samples, response)[: len(samples)]


def change_speed(samples: Samples, factor: float) -> Samples:
    """Play faster or slower, which moves pitch and formants and so makes another voice."""
    return soxr.resample(samples, RATE * factor, RATE)


def colour(samples: Samples, depth_db: float, rng: np.random.Generator) -> Samples:
    """Filter by a smooth random frequency response, as another microphone would."""
    frequencies = np.array([0, 150, 300, 600, 1200, 2400, 4800, RATE / 2])
    taps = signal.firwin2(257, frequencies, 10 ** (rng.normal(0, depth_db, len(frequencies)) / 20), fs=RATE)
    return signal.oaconvolve(samples, taps.astype(np.float32), mode="same")


def telephone(samples: Samples, lowest: float = 300.0) -> Samples:
    """Pass through the telephone band at 8 kHz and 8-bit mu-law."""
    narrow = signal.sosfilt(
        signal.butter(2, lowest, "highpass", fs=8000, output="sos"), soxr.resample(samples, RATE, 8000)
    )
    peak = np.abs(narrow).max() + 1e-9
    codes = np.round(127 * np.log1p(255 * np.abs(narrow) / peak) / np.log(256))
    narrow = np.sign(narrow) * peak * (256 ** (codes / 127) - 1) / 255
    return np.resize(soxr.resample(narrow.astype(np.float32), 8000, RATE), len(samples))


def add_noise(speech: Samples, snr_db: float, rng: np.random.Generator, clips: Sequence[Samples] = ()) -> Samples:
    """Add random `clips` end to end, or steady coloured noise, `snr_db` below the speech."""
    if clips:
        count = len(speech) // min(map(len, clips)) + 1
        noise = np.concatenate([clips[index] for index in rng.integers(len(clips), size=count)])[: len(speech)]
    else:
        noise = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.standard_normal(len(speech) + to_samples(0.1)))
        noise = noise[-len(speech) :]
    return (speech + noise * speech.std() / (noise.std() + 1e-9) * 10 ** (-snr_db / 20)).astype(np.float32)
