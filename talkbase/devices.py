"""Several devices' files as the channels of one recording."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from talkbase.audio import MAX_CHANNELS, Recording
from talkbase.decoding import Block
from talkbase.errors import InputError
from talkbase.signal import RATE, Samples, Spool, frame_levels, to_samples

log = logging.getLogger(__name__)

_FRAME = 0.01  # seconds
_COMPARED, _FURTHEST = 600, 120  # seconds: of the beginnings, and between them
_IN_STEP = 3  # frames; sound may take this long to cross a room
_CLEAR = 8.0  # standard deviations, by which the best lag must stand out
_UNEQUAL = 1.0  # seconds
_BLOCK = 10 * RATE


@dataclass(frozen=True)
class Devices(Recording):
    """Times, and the rate of what is written, are the first device's. It lasts until the last device stops."""

    parts: tuple[Recording, ...] = ()

    @classmethod
    def join(cls, parts: Sequence[Recording], id: str) -> Recording:
        if not 0 < len(parts) <= MAX_CHANNELS:
            raise InputError(f"{id}: {len(parts)} files to join; a recording has 1 to {MAX_CHANNELS} channels")
        return cls(id, id, parts[0]._content, tuple(parts))

    def digest(self) -> str:
        return hashlib.sha256(" ".join(part.digest() for part in self.parts).encode()).hexdigest()

    def extent(self, spool: Spool) -> tuple[int, int]:
        first = self.parts[0].load()
        rate, length = self.parts[0].extent(first)
        return rate, length + to_samples(spool.duration - first.duration, rate)

    def _decode(self) -> Iterator[Block]:
        spools: list[Spool] = []
        for part in self.parts:
            spools.append(part.load())
            if sum(spool.channels for spool in spools) > MAX_CHANNELS:
                raise InputError(f"{part.source}: takes {self.id} past the limit of {MAX_CHANNELS} channels")
        clock = _onsets(spools[0])
        starts = [0, *(_start(clock, _onsets(spool)) for spool in spools[1:])]
        end = max(start + spool.length for start, spool in zip(starts, spools, strict=True))
        for part, start, spool in zip(self.parts, starts, spools, strict=True):
            if start > 0:
                log.warning("%s: began %.2f s after the first file, and is moved to fit", part.source, start / RATE)
            elif start < 0:
                message = "%s: began %.2f s before the first file, and is used from there; name it first to keep all"
                log.warning(message, part.source, -start / RATE)
            if (early := (end - start - spool.length) / RATE) > _UNEQUAL:
                log.warning("%s: ends %.2f s before another file, and is silent from there", part.source, early)
        for first in range(0, end, _BLOCK):
            parts = zip(starts, spools, strict=True)
            yield Block(np.concatenate([s.padded(first - at, min(first + _BLOCK, end) - at) for at, s in parts]), RATE)


def _onsets(spool: Spool) -> Samples:
    """How the loudest channel's level changes from frame to frame, in the beginning."""
    blocks = (spool.read(start, start + 10) for start in range(0, min(int(spool.duration) + 1, _COMPARED), 10))
    levels = np.concatenate(
        [frame_levels(np.diff(block), _FRAME).max(axis=0) for block in blocks if block.shape[1] > 1]
    )
    return np.diff(levels.clip(min=levels.max() - 60), prepend=levels[0]).clip(-6, 6)


def _start(clock: Samples, onsets: Samples) -> int:
    """The sample of the first device at which another began; 0 if they are in step, or have nothing in common."""
    size, furthest = len(clock) + len(onsets), to_samples(_FURTHEST, 1 / _FRAME)
    lags = np.arange(-min(furthest, len(onsets) - 1), min(furthest, len(clock)))
    likeness = np.fft.irfft(np.fft.rfft(clock, size) * np.fft.rfft(onsets, size).conj(), size)[lags]
    lag = int(lags[likeness.argmax()])
    return to_samples(lag * _FRAME) if abs(lag) > _IN_STEP and likeness.max() > _CLEAR * likeness.std() else 0
