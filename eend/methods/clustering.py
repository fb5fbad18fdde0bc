"""The classic baseline: speech detection, embeddings of sliding clips, and agglomerative clustering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from eend.linking.count import SpeakerCount
from eend.methods.method import Advance, Method, Thresholds
from eend.network import Network
from eend.windows import slide
from talkbase.signal import Signal, runs, to_samples
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute
from talklab.speakers.model import SpeakerModel

_CLIP, _STEP = 1.5, 0.75  # seconds
_BLIP = 0.15  # seconds; shorter speech, and shorter pauses, are ignored


class Tree(NamedTuple):
    spans: NDArray[np.float64]
    """(clip, 2): the time that each clip's label holds for."""
    merges: NDArray[np.float64]
    """As scipy's `linkage` gives them."""


@dataclass(frozen=True)
class Clustering(Method[Tree]):
    """It finds no overlap, and asks `local` only where there is speech.

    Clusters merge while the mean cosine of their clips exceeds `similarity`.
    """

    local: Network
    voices: SpeakerModel
    compute: Compute
    grid: ClassVar = {"similarity": (0.3, 0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7)}
    longest = 7200.0  # every two clips are compared

    def analyse(self, signal: Signal, advance: Advance) -> Tree:
        windows = slide(self.local, signal, self.compute, lambda share: advance(share / 2))
        frames = runs(windows.streams().sum(axis=1) > 0.5, bridge=to_samples(_BLIP, 1 / windows.frame_step))
        clips: list[tuple[float, float]] = []
        spans: list[tuple[float, float]] = []
        for start, end in windows.times(frames):
            if end - start >= _BLIP:
                length = min(_CLIP, end - start)
                starts = np.linspace(start, end - length, 1 + round((end - start - length) / _STEP))
                middles = (starts[1:] + starts[:-1] + length) / 2
                clips += zip(starts, starts + length, strict=True)
                spans += zip([start, *middles], [*middles, end], strict=True)
        described = self.voices.encoder.describe_spans(
            signal, np.reshape(clips, (-1, 2)), self.compute, lambda share: advance(share / 2)
        )
        merges = (
            scipy.cluster.hierarchy.linkage(self.voices.within.embed(described), "average", "cosine")
            if len(clips) > 1
            else np.zeros((0, 4))
        )
        return Tree(np.reshape(spans, (-1, 2)), merges)

    def decide(self, sides: Sequence[Tree], count: SpeakerCount, thresholds: Thresholds) -> list[Diarization]:
        ((spans, merges),) = sides
        speakers = np.clip(1 + np.sum(merges[:, 2] > 1 - thresholds["similarity"]), count.least, count.most)
        labels = (
            scipy.cluster.hierarchy.fcluster(merges, speakers, "maxclust") if len(merges) else np.ones(len(spans), int)
        )
        turns = (Turn(start, end, str(label)) for (start, end), label in zip(spans.tolist(), labels, strict=True))
        return [Diarization("", tuple(turns)).merged()]
