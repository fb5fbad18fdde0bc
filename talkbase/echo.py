"""What one channel's waveform has of another's."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from talkbase.crosstalk import FRAME, LONGEST_ECHO
from talkbase.signal import RATE, Samples, Signal, runs, to_samples

_TAPS = 64  # on each side of the strongest path
_CLIP = 4.0  # seconds
_MOST_CLIPS = 6
_LEAST_SAMPLES = 8000
_LEAST_SHARE = 0.2  # of our channel's energy while they talk, that an echo must explain


def _clips(frames: NDArray[np.bool_]) -> NDArray[np.float64]:
    """(clip, 2): the times of the longest stretches of the chosen frames."""
    spans = runs(frames).astype(np.float64) * FRAME
    spans[:, 1] = np.minimum(spans[:, 1], spans[:, 0] + _CLIP)
    return spans[np.argsort(spans[:, 0] - spans[:, 1])[:_MOST_CLIPS]]


def _padded(signal: Signal, span: Iterable[float], before: int, after: int) -> Samples:
    """The samples between two times and some more on each side, with zeros outside the recording."""
    start, end = span
    first, last = to_samples(start) - before, to_samples(min(end, signal.duration)) + after
    samples, padded = signal.read(first / RATE, last / RATE), np.zeros(last - first, np.float32)
    padded[max(-first, 0) :][: len(samples)] = samples
    return padded


@dataclass(frozen=True)
class Echo:
    """A short filter on `source`, centred `lag` samples late."""

    source: Signal
    lag: int
    taps: Samples

    @classmethod
    def find(cls, ours: Signal, theirs: Signal, frames: NDArray[np.bool_]) -> "Echo | None":
        """The least-squares path from their channel to ours, in `frames`, where only they talk."""
        clips = _clips(frames)
        heard = [ours.read(*clip) for clip in clips]
        if sum(map(len, heard)) < _LEAST_SAMPLES:
            return None
        longest, size = to_samples(LONGEST_ECHO), fft.next_fast_len(to_samples(_CLIP + 2 * LONGEST_ECHO))
        cross = sum(
            fft.rfft(_padded(theirs, clip, longest, 0), size) * fft.rfft(part, size).conj()
            for clip, part in zip(clips, heard, strict=True)
        )
        whitened = fft.irfft(cross / (np.abs(cross) + np.abs(cross).mean() + 1e-30), size)
        lag = longest - int(np.abs(whitened[: longest + 1]).argmax())
        gram, products = np.zeros((2 * _TAPS + 1,) * 2), np.zeros(2 * _TAPS + 1)
        for clip, part in zip(clips, heard, strict=True):
            source = _padded(theirs, clip, lag + _TAPS, _TAPS - lag)
            rows = np.lib.stride_tricks.sliding_window_view(source, 2 * _TAPS + 1)[::4].astype(np.float64)
            gram, products = gram + rows.T @ rows, products + part[::4] @ rows
        taps = np.linalg.solve(gram + (1e-6 * gram.diagonal().mean() + 1e-30) * np.eye(len(gram)), products)
        energy = sum(float(part[::4] @ part[::4]) for part in heard)
        return cls(theirs, lag, taps.astype(np.float32)) if taps @ products > _LEAST_SHARE * energy else None

    def read(self, start: float, end: float) -> Samples:
        return np.correlate(_padded(self.source, (start, end), self.lag + _TAPS, _TAPS - self.lag), self.taps)


def shared_seconds(ours: Signal, theirs: Signal, frames: NDArray[np.bool_]) -> float:
    """About how many seconds of `frames` hold the same waveform on both channels. Double talk does not."""
    clips = _clips(frames)
    same = [np.square(a @ b) > 0.64 * (a @ a) * (b @ b) for a, b in ((ours.read(*c), theirs.read(*c)) for c in clips)]
    return float(frames.sum() * FRAME * np.average(same, weights=np.diff(clips)[:, 0])) if same else 0.0
