"""The telephone band, and codecs."""

import io
from typing import Literal, NamedTuple

import av
import numpy as np
import soxr

from talkbase.signal import RATE, Samples
from talklab.simulation import acoustics

Codec = Literal["band", "mulaw", "alaw", "g726", "g722", "opus8", "opus", "mp3"]

NARROW = 8000


class _Format(NamedTuple):
    rate: int
    encoder: str
    container: str
    bit_rate: int = 0
    delay: int = 0
    """Samples that the container does not account for."""


_FORMATS = {
    "band": _Format(NARROW, "", ""),
    "mulaw": _Format(NARROW, "pcm_mulaw", "wav"),
    "alaw": _Format(NARROW, "pcm_alaw", "wav"),
    "g726": _Format(NARROW, "g726", "wav", 24_000),
    "g722": _Format(RATE, "g722", "wav", delay=22),
    "opus8": _Format(NARROW, "libopus", "ogg", 10_000),
    "opus": _Format(RATE, "libopus", "ogg", 16_000),
    "mp3": _Format(RATE, "libmp3lame", "mp3", 24_000),
}


def is_narrow(codec: Codec) -> bool:
    return _FORMATS[codec].rate == NARROW


def by_telephone(samples: Samples, lowest: float = 300) -> Samples:
    """From `lowest` Hz up, in mu-law."""
    return transmit(acoustics.filtered(samples, acoustics.high_pass(lowest)), "mulaw")


def transmit(samples: Samples, codec: Codec) -> Samples:
    """Encode and decode one channel, keeping its length, timing and level. `band` only drops all above 4 kHz."""
    format = _FORMATS[codec]
    sent, rate = soxr.resample(samples, RATE, format.rate), format.rate
    if format.encoder:
        gain = np.float32(0.9 / max(np.abs(sent).max(initial=0), 0.3))
        sent, rate = _decode(_encode(sent * gain, format))
        sent = sent[format.delay :] / gain
    heard = soxr.resample(sent, rate, RATE)[: len(samples)]
    return np.pad(heard, (0, len(samples) - len(heard)))


def _encode(samples: Samples, format: _Format) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format=format.container) as container:
        stream = container.add_stream(format.encoder, format.rate, {"compression_level": "3"}, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = format.bit_rate
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.rate, frame.pts = format.rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def _decode(encoded: bytes) -> tuple[Samples, int]:
    fifo = av.AudioFifo()
    with av.open(io.BytesIO(encoded), "r") as container:
        for frame in container.decode(audio=0):
            frame.pts = None
            fifo.write(frame)
    whole = fifo.read()
    assert whole is not None
    (converted,) = av.AudioResampler("fltp").resample(whole)
    return converted.to_ndarray()[0].astype(np.float32), whole.rate
