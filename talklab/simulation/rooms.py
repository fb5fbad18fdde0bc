"""Shoebox rooms, by the image method."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from talkbase.signal import RATE, Samples, to_samples
from talklab.cache import cached_folder
from talklab.simulation.settings import Rooms

_LEAD = 16  # samples kept before the direct sound
_HIGHEST_ORDER = 40


def room_responses(seats: int, settings: Rooms, rng: np.random.Generator) -> Samples:
    """(seat, microphone, tap) in a random room. Each seat's direct sound comes first, and its mean energy is 1."""
    import pyroomacoustics

    size, rt60 = rng.uniform([4, 3.5, 2.5], [9, 7, 3.3]), rng.uniform(*settings.rt60)
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    room = pyroomacoustics.ShoeBox(
        size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, _HIGHEST_ORDER)
    )
    centre = np.append(size[:2] * rng.uniform(0.4, 0.6, 2), 0.8)
    angles = np.linspace(0, 2 * np.pi, settings.microphones, endpoint=False)
    room.add_microphone_array((centre + settings.radius * np.c_[np.cos(angles), np.sin(angles), 0 * angles]).T)
    for angle, distance in zip(rng.uniform(0, 2 * np.pi, seats), rng.uniform(*settings.distance, seats), strict=True):
        place = centre + np.array([distance * np.cos(angle), distance * np.sin(angle), rng.uniform(0.3, 0.8)])
        room.add_source(np.clip(place, 0.3, size - 0.3))
    room.compute_rir()
    responses = np.zeros((seats, settings.microphones, to_samples(rt60)), np.float32)
    for seat, heard in enumerate(zip(*room.rir, strict=True)):
        first = max(min(int(np.argmax(np.abs(taps) > 0.3 * np.abs(taps).max())) for taps in heard) - _LEAD, 0)
        for response, taps in zip(responses[seat], heard, strict=True):
            response[: len(taps) - first] = taps[first : first + len(response)]
    return responses / np.sqrt(np.square(responses).sum(axis=2, keepdims=True).mean(axis=1, keepdims=True))


@dataclass(frozen=True)
class Building:
    """Rooms that are made when first entered, and kept in `cache`."""

    settings: Rooms
    seats: int
    seed: int
    cache: Path

    def enter(self, rng: np.random.Generator) -> Samples:
        """A random room's (seat, microphone, tap) responses, with the seats in random order."""
        number = int(rng.integers(self.settings.count))

        def build(folder: Path) -> None:
            responses = room_responses(self.seats, self.settings, np.random.default_rng([self.seed, number]))
            np.save(folder / "responses.npy", responses)

        identity = (self.settings.model_dump(exclude={"chance", "count"}), self.seats, self.seed, number)
        return rng.permutation(np.load(cached_folder(self.cache / "rooms", "room", identity, build) / "responses.npy"))
