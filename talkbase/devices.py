"""Several devices' files as the channels of one recording."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from talkbase.audio import Recording
from talkbase.decoding import MAX_CHANNELS, Block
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
        starts = self._starts(list(map(_onsets, spools)))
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

    def _starts(self, onsets: Sequence[Samples]) -> list[int]:
        """The sample at which each device began, on the clock of the first that has any sound."""
        clock = next((index for index, own in enumerate(onsets) if own.any()), 0)
        lags = [0 if index <= clock else _lag(onsets[clock], own) for index, own in enumerate(onsets)]
        for part, lag, own in zip(self.parts, lags, onsets, strict=True):
            if lag is None and own.any():
                message = "%s: no sound in common with %s was found; the two are taken to begin together"
                log.warning(message, part.source, self.parts[clock].source)
        return [to_samples(lag * _FRAME) if lag and abs(lag) > _IN_STEP else 0 for lag in lags]


def _onsets(spool: Spool) -> Samples:
    """How the loudest channel's level changes from frame to frame, in the beginning."""
    blocks = (spool.read(start, start + 10) for start in range(0, min(int(spool.duration) + 1, _COMPARED), 10))
    changes = (np.diff(block, prepend=block[:, :1]) for block in blocks if block.size)
    levels = np.concatenate([frame_levels(block, _FRAME).max(axis=0) for block in changes])
    levels = levels.clip(min=levels.max() - 60)
    return np.diff(levels, prepend=levels[0]).clip(-6, 6)


def _lag(clock: Samples, onsets: Samples) -> int | None:
    """The frame of the `clock` at which the `onsets` begin, if that is clear."""
    size, furthest = len(clock) + len(onsets), to_samples(_FURTHEST, 1 / _FRAME)
    lags = np.arange(-min(furthest, len(onsets) - 1), min(furthest, len(clock)))
    likeness = np.fft.irfft(np.fft.rfft(clock, size) * np.fft.rfft(onsets, size).conj(), size)[lags]
    return int(lags[likeness.argmax()]) if likeness.max() > _CLEAR * likeness.std() else None
