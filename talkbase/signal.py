"""Decoded audio at the models' rate, read by time in bounded memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
_BYTES_IN_MEMORY = 64 << 20


def to_samples(seconds: float, rate: float = RATE) -> int:
    """The one rule that turns a time into a sample or frame number."""
    return round(seconds * rate)


class Spool:
    """All channels of a recording at `RATE`. Long ones live in a temporary file that has no name."""

    def __init__(self, blocks: Iterable[Samples]) -> None:
        """Store `blocks`, each (channel, sample)."""
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - closed with this object
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self.channels, self.length = 1, 0
        for block in blocks:
            self._file.write(block.T.astype(np.float32, copy=False).tobytes())
            self.channels = len(block)
            self.length += block.shape[1]

    @property
    def duration(self) -> float:
        return self.length / RATE

    def read(self, start: float, end: float) -> Samples:
        """The (channel, sample) audio between two times, cut to the recording."""
        first, last = (min(max(to_samples(time), 0), self.length) for time in (start, end))
        frames = np.empty((max(last - first, 0), self.channels), np.float32)
        with self._lock:
            self._file.seek(first * self.channels * frames.itemsize)
            self._file.readinto(frames)
        return frames.T


@dataclass(frozen=True, eq=False)
class Signal:
    """One channel made from a spool's: their sum under `weights`, less `offset`."""

    spool: Spool
    weights: Samples
    offset: float = 0.0

    @classmethod
    def of(cls, samples: Samples) -> "Signal":
        """Wrap mono samples that are already at `RATE`."""
        return cls(Spool([samples[None]]), np.ones(1, np.float32))

    @property
    def duration(self) -> float:
        return self.spool.duration

    def read(self, start: float, end: float) -> Samples:
        """The samples between two times, cut to the recording."""
        return np.einsum("c,cs->s", self.weights, self.spool.read(start, end)) - np.float32(self.offset)

    def blocks(self, seconds: int = 30) -> Iterator[Samples]:
        """The whole signal, in order."""
        for start in range(0, int(np.ceil(self.duration)), seconds):
            yield self.read(start, start + seconds)
