"""One talker's separated audio."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soxr

from talkbase.atomic import replacing
from talkbase.signal import RATE, Samples, Signal
from talkbase.turns import Turn

_FULL_SCALE = 1 << 23


@dataclass(frozen=True)
class Track:
    """It is aligned with its recording, has that `rate` and `length` in samples, and is silent between the `turns`."""

    speaker: str
    turns: tuple[Turn, ...]
    signal: Signal
    rate: int
    length: int

    def blocks(self) -> Iterator[Samples]:
        """The samples, in order."""
        resampler, left = soxr.ResampleStream(RATE, self.rate, 1), self.length
        for block in chain(self.signal.blocks(), [None]):
            samples = resampler.resample_chunk(np.zeros(RATE, np.float32) if block is None else block, block is None)
            yield samples[:left]
            left = max(left - len(samples), 0)

    def samples(self) -> Samples:
        return np.concatenate(list(self.blocks()))

    def write(self, path: Path) -> None:
        """As FLAC of 24 bits, turned down if it would clip."""
        peak = max(float(np.abs(block).max(initial=0)) for block in self.blocks())
        with replacing(path) as partial, partial.open("wb") as file, av.open(file, "w", "flac") as container:
            stream = container.add_stream("flac", rate=self.rate, layout="mono", format="s32")
            for block in filter(len, self.blocks()):
                steps = np.round(block * ((_FULL_SCALE - 2) / max(peak, 1))).astype(np.int32) << 8
                frame = av.AudioFrame.from_ndarray(steps[None], format="s32", layout="mono")
                frame.sample_rate = self.rate
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
