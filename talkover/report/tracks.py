"""A speaker's separated track without its long silences, and the map from there back to the recording's times."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from talkbase.signal import RATE, Samples, Signal, to_samples
from talkbase.turns import Diarization

_MARGIN_SECONDS = 0.15  # silence around a turn: it parts the turns for the ear, and absorbs a late start or stop
_KEPT_PAUSE_SECONDS = 0.8  # a shorter pause is played, not skipped; longer than two margins, so spans stay apart
_BLOCK_SECONDS = 30


@dataclass(frozen=True)
class PackedTrack:
    """The `spans` of `signal` end to end. Each is a first and a one-past-last sample."""

    signal: Signal
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, signal: Signal, diarization: Diarization, speaker: str) -> "PackedTrack":
        """Keep what lies in the turns of `speaker`. The rest of `signal` is never read."""
        spans = (
            (to_samples(max(t.start - _MARGIN_SECONDS, 0)), to_samples(min(t.end + _MARGIN_SECONDS, signal.duration)))
            for t in diarization.merged(_KEPT_PAUSE_SECONDS).turns
            if t.speaker == speaker
        )
        return cls(signal, tuple((first, last) for first, last in spans if first < last))

    @property
    def stretches(self) -> list[tuple[float, float, float]]:
        """In seconds, each span's start and end in the recording, and its start in the packed audio."""
        places = accumulate((last - first for first, last in self.spans), initial=0)
        return [(first / RATE, last / RATE, at / RATE) for (first, last), at in zip(self.spans, places, strict=False)]

    def blocks(self) -> Iterator[Samples]:
        """The packed audio, in order."""
        size = to_samples(_BLOCK_SECONDS)
        for first, last in self.spans:
            for start in range(first, last, size):
                yield self.signal.read(start / RATE, min(start + size, last) / RATE)
