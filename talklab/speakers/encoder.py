"""What every speaker encoder offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from talkbase.signal import Samples, Signal
from talklab.compute import Compute

Vectors = NDArray[np.float32]

_BATCH = 8  # clips at once on a CPU
_CLIP, _SHORTEST_CLIP = 1.5, 0.5  # seconds


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def clip_spans(start: float, end: float) -> list[tuple[float, float]]:
    """A stretch of one voice cut into even clips of the length that encoders know best; none if it is too short."""
    parts = max(round((end - start) / _CLIP), 1) if end - start >= _SHORTEST_CLIP else 0
    return list(pairwise(np.linspace(start, end, parts + 1).tolist()))


class SpeakerEncoder(ABC):
    """Describes the voice in a clip by `dimension` numbers. A `VoiceSpace` makes descriptions comparable."""

    name: str
    dimension: int
    voice = slice(None)
    """The part of a description that is meant to stay the same from one recording to another."""
    setting = slice(0)
    """The part that tells mostly of the microphone and the seat."""

    @abstractmethod
    def describe(self, clips: Sequence[Samples]) -> Vectors:
        """(clip, dimension), for clips at 16 kHz of any level and of up to a few seconds."""

    def describe_spans(
        self,
        signal: Signal,
        spans: NDArray[np.float64],
        compute: Compute,
        advance: Callable[[float], None] = lambda share: None,
    ) -> Vectors:
        """(span, dimension), for the (span, 2) times in `signal`. Clips of like length share a batch."""
        descriptions = np.zeros((len(spans), self.dimension), np.float32)

        def run(batch: NDArray[np.intp]) -> None:
            descriptions[batch] = self.describe([signal.read(start, end) for start, end in spans[batch]])
            advance(len(batch) / len(spans))

        compute.map(run, compute.batches(np.argsort(spans[:, 0] - spans[:, 1]), _BATCH))
        return descriptions
