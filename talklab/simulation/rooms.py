"""Shoebox rooms, by the image method."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkbase.signal import RATE, Samples, to_samples
from talklab.cache import cached_folder
from talklab.simulation.acoustics import reverberate
from talklab.simulation.settings import Rooms

_LEAD = 16  # samples kept before the direct sound
_HIGHEST_ORDER = 40
_STEP = 0.1  # metres between the places of a walk, whose sounds are faded into each other
_PACE = 0.1  # metres a second


class Room(NamedTuple):
    """(place, microphone, tap) responses. Each place's direct sound comes first, and its mean energy is 1."""

    seats: Samples
    path: Samples
    """Along a walk."""
    noises: Samples


def room_responses(seats: int, settings: Rooms, rng: np.random.Generator) -> Room:
    """Those of a random room."""
    import pyroomacoustics

    size, rt60 = rng.uniform([4, 3.5, 2.5], [9, 7, 3.3]), rng.uniform(*settings.rt60)
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    room = pyroomacoustics.ShoeBox(
        size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, _HIGHEST_ORDER)
    )
    centre = np.append(size[:2] * rng.uniform(0.4, 0.6, 2), 0.8)
    angles = np.linspace(0, 2 * np.pi, settings.microphones, endpoint=False)
    room.add_microphone_array((centre + settings.radius * np.c_[np.cos(angles), np.sin(angles), 0 * angles]).T)

    def places(count: int, arc: float) -> NDArray[np.float64]:
        angles, distances = rng.uniform(0, np.radians(arc), count), rng.uniform(*settings.distance, count)
        return np.c_[distances * np.cos(angles), distances * np.sin(angles), rng.uniform(0.3, 0.8, count)]

    sources = [places(seats, settings.arc), np.zeros((0, 3)), places(settings.noise_sources, 360)]
    if settings.walk:
        (middle,) = places(1, settings.arc)
        across = np.array([-middle[1], middle[0], 0]) / np.hypot(*middle[:2])
        sources[1] = middle + np.linspace(-0.5, 0.5, 2 + int(settings.walk / _STEP))[:, None] * settings.walk * across
    for place in np.concatenate(sources):
        room.add_source(np.clip(centre + place, 0.3, size - 0.3))
    room.compute_rir()
    responses = np.zeros((len(room.sources), settings.microphones, to_samples(rt60)), np.float32)
    for seat, heard in enumerate(zip(*room.rir, strict=True)):
        first = max(min(int(np.argmax(np.abs(taps) > 0.3 * np.abs(taps).max())) for taps in heard) - _LEAD, 0)
        for response, taps in zip(responses[seat], heard, strict=True):
            response[: len(taps) - first] = taps[first : first + len(response)]
    responses /= np.sqrt(np.square(responses).sum(axis=2, keepdims=True).mean(axis=1, keepdims=True))
    return Room(*np.split(responses, [seats, seats + len(sources[1])]))


def along_path(samples: Samples, start: float, path: Samples, metres: float) -> Samples:
    """(sample,) that begins at the time `start`, as (channel, sample) from one who walks a `path` to and fro."""
    laps = (start + np.arange(len(samples)) / RATE) * _PACE / metres
    place = np.abs(laps % 2 - 1) * (len(path) - 1)
    shares = ((1 - np.abs(place - step)).clip(min=0).astype(np.float32) for step in range(len(path)))
    parts = zip(shares, path, strict=True)
    return np.sum([reverberate(samples * share, responses) for share, responses in parts if share.any()], axis=0)


@dataclass(frozen=True)
class Building:
    """Rooms that are made when first entered, and kept in `cache`."""

    settings: Rooms
    seats: int
    seed: int
    cache: Path

    def enter(self, rng: np.random.Generator) -> Room:
        """A random room, with the seats in random order."""
        number = int(rng.integers(self.settings.count))

        def build(folder: Path) -> None:
            room = room_responses(self.seats, self.settings, np.random.default_rng([self.seed, number]))
            for name, responses in room._asdict().items():
                np.save(folder / f"{name}.npy", responses)

        identity = (self.settings.model_dump(exclude={"chance", "count"}), self.seats, self.seed, number)
        folder = cached_folder(self.cache / "rooms", "room", identity, build)
        room = Room(*(np.load(folder / f"{name}.npy") for name in Room._fields))
        return room._replace(seats=rng.permutation(room.seats))
