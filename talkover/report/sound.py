"""What a page holds of the audio: its outline to draw, and a compressed copy to play."""

from collections.abc import Iterable, Iterator

import av
import numpy as np
from numpy.typing import NDArray

from talkbase.signal import RATE, Samples, Signal, to_samples

PEAKS_PER_SECOND = 50
MP3_DELAY = 1105 / RATE  # of LAME and the decoder together

_HEADROOM = 0.9
_SHORTEST_SECONDS = 0.5  # browsers recognise MP3 by several frames in a row

# At a constant bit rate with no reservoir, each frame's place follows from its time and it needs no bytes of
# another, so a seek lands within a frame. The stream has no Xing header: with one, Chromium's seeks drift by
# 100 ms from start to end. LAME's quality level 7 is as fast as any.
_MP3_OPTIONS = {"b": "32000", "reservoir": "0", "compression_level": "7"}


def measure_peaks(signal: Signal) -> Samples:
    """The largest magnitude in each `1 / PEAKS_PER_SECOND` of a second."""
    step = to_samples(1 / PEAKS_PER_SECOND)
    peaks = [np.maximum.reduceat(np.abs(block), np.arange(0, len(block), step)) for block in signal.blocks()]
    return np.concatenate(peaks) if peaks else np.zeros(1, np.float32)


def outline(peaks: Samples) -> NDArray[np.uint8]:
    """Peaks as heights in 0..255, with quiet speech lifted to stay visible beside loud speech."""
    return (255 * np.minimum(peaks / max(_loudest(peaks), 1e-3), 1) ** 0.7).astype(np.uint8)


def playback_gain(peaks: Samples) -> float:
    """The factor, at most 1, that keeps speech from clipping."""
    return _HEADROOM / max(_loudest(peaks), _HEADROOM)


def encode_mp3(blocks: Iterable[Samples], gain: float) -> Iterator[bytes]:
    """The blocks as one MP3 stream, in pieces. It plays `MP3_DELAY` seconds late."""
    encoder = av.CodecContext.create("libmp3lame", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format, encoder.options = RATE, "mono", "fltp", dict(_MP3_OPTIONS)
    for block in filter(len, _padded(blocks)):
        frame = av.AudioFrame.from_ndarray(np.clip(block * gain, -1, 1)[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        yield b"".join(map(bytes, encoder.encode(frame)))
    yield b"".join(map(bytes, encoder.encode(None)))


def _padded(blocks: Iterable[Samples]) -> Iterator[Samples]:
    missing = to_samples(_SHORTEST_SECONDS)
    for block in blocks:
        missing -= len(block)
        yield block
    yield np.zeros(max(missing, 0), np.float32)


def _loudest(peaks: Samples) -> float:
    """The level of the loudest speech. A rare bang does not count."""
    return float(np.quantile(peaks, 0.999))
