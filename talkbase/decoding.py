"""From the bytes of a media file to samples on the file's own time line."""

import logging
import os
import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import IO, NamedTuple

import av
import numpy as np

from talkbase.errors import InputError
from talkbase.signal import Samples, to_samples

log = logging.getLogger(__name__)

MAX_CHANNELS = 64
RATES = range(1_000, 768_001)
_BLOCK = 1 << 16
_SHORTEST_GAP, _LONGEST_GAP = 0.1, 3600.0  # seconds; smaller jumps are jitter, and larger ones a reset clock
_DOUBTFUL_GAP = 2.0  # seconds; from here on it is a damaged time stamp, unless the next one agrees
_UNKNOWN_RIFF_SIZE = 0x7F00_0000  # programs that write to a pipe state a size of this or more
_MOST_CHUNKS = 100
_OGG_HEADER, _LONGEST_OGG_PAGE, _ENDS_OGG_STREAM = 27, 65_307, 4
_PADDING = 0.3  # seconds that an encoder may add to the length that it states
_LENGTH_IS_GUESSED = {"aac", "ac3", "amr", "eac3", "mpeg", "mpegts"}


class Block(NamedTuple):
    """(channel, sample) audio at the rate of its source."""

    samples: Samples
    rate: int


def check_limits(source: str, channels: int, rate: int) -> None:
    if channels > MAX_CHANNELS or rate not in RATES:
        limits = f"{MAX_CHANNELS} channels and {RATES[0]} to {RATES[-1]} Hz"
        raise InputError(f"{source}: {channels} channels at {rate} Hz; the limits are {limits}")


def decode(file: IO[bytes], source: str) -> Iterator[Block]:
    """All that decodes of the file's main audio stream. Damage is logged with its time."""
    surplus, unfinished = _bytes_past_stated_end(file), _is_unfinished_ogg(file)
    # With no protocol allowed, a playlist cannot open other files or addresses.
    options = {"protocol_whitelist": "none", "ignore_length": str(int(surplus > 0))}
    options["fflags"] = "+ignidx"  # or one damaged fragment of an MP4 keeps the whole file from opening
    if source.lower().endswith((".ul", ".al")):  # bare telephone samples, which ffmpeg would play at 44.1 kHz
        options["sample_rate"] = "8000"
    try:
        with av.open(file, "r", container_options=options, metadata_errors="replace") as container:
            stream = container.streams.best("audio")
            if not isinstance(stream, av.AudioStream):
                raise InputError(f"{source}: has no audio stream")
            faults: list[float] = []
            seconds = 0.0
            for block in _uniform(_frames(container, stream, faults), source):
                seconds += block.samples.shape[1] / block.rate
                yield block
            stated = _stated_duration(container, stream)
    except av.FFmpegError as error:
        raise InputError(f"{source}: not audio that can be decoded ({error.strerror})") from error
    if not seconds:
        return
    if inner := [time for time in faults if time < seconds - 1]:
        log.warning("%s: %d damaged packets were skipped, the first at %.2f s", source, len(inner), inner[0])
    if surplus < 0 or unfinished or len(faults) > len(inner):
        log.warning("%s: the file is cut off or damaged at %.2f s; everything before that is used", source, seconds)
    elif stated > seconds + _PADDING:
        log.warning("%s: ends at %.2f s, not %.2f s as its header implies; it may be cut off", source, seconds, stated)


def _bytes_past_stated_end(file: IO[bytes]) -> int:
    """How far a WAV file's samples run past the size in its header, which a crashed recorder leaves out of date.

    ffmpeg says nothing either way: it drops the surplus, and takes a shortfall for the end.
    """
    length, surplus = file.seek(0, os.SEEK_END), 0
    file.seek(0)
    position = 12 if file.read(4) == b"RIFF" else length
    for _ in range(_MOST_CHUNKS):
        file.seek(position)
        name, size = file.read(4), int.from_bytes(file.read(4), "little")
        position += 8 + size + size % 2
        if name == b"data" and size < _UNKNOWN_RIFF_SIZE:
            file.seek(position)
            after = file.read(8)
            is_chunk = re.match(rb"[ -~]{4}", after) and int.from_bytes(after[4:], "little") <= length - position
            surplus = 0 if is_chunk or after.startswith((b"ID3", b"TAG")) else length - position
        if name in (b"data", b""):
            break
    file.seek(0)
    return surplus if abs(surplus) > 64 else 0  # some writers miscount their own header


def _is_unfinished_ogg(file: IO[bytes]) -> bool:
    """Ogg states no length, but its last page is whole and marked as the last. ffmpeg looks at neither."""
    is_ogg = file.read(4) == b"OggS"
    file.seek(max(file.seek(0, os.SEEK_END) - 2 * _LONGEST_OGG_PAGE, 0))
    tail = file.read() if is_ogg else b""
    file.seek(0)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :].ljust(_OGG_HEADER, b"\0")
    sizes = page[_OGG_HEADER:][: page[_OGG_HEADER - 1]]
    return is_ogg and not (page[5] & _ENDS_OGG_STREAM and len(page) >= _OGG_HEADER + len(sizes) + sum(sizes))


def _stated_duration(container: av.container.InputContainer, stream: av.AudioStream) -> float:
    if container.format.name in _LENGTH_IS_GUESSED:
        return 0.0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def _frames(
    container: av.container.InputContainer, stream: av.AudioStream, faults: list[float]
) -> Iterator[av.AudioFrame]:
    """The stream's frames, with silence where time stamps skip. The time of each fault is added to `faults`."""
    origin, seconds = (container.start_time or 0) / av.time_base, 0.0
    for frame, following in pairwise(chain(_decoded(container, stream), [None])):
        if frame is None:
            faults.append(seconds)
            continue
        gap = 0.0 if frame.time is None else frame.time - origin - seconds
        if abs(gap) >= _LONGEST_GAP:
            origin += gap
        elif gap > _SHORTEST_GAP and (gap < _DOUBTFUL_GAP or not seconds or _runs_on(frame, following)):
            if container.format.name == "ogg":  # whose damaged pages ffmpeg drops without an error
                faults.append(seconds)
            yield from _silence(to_samples(gap, frame.rate), frame)
            seconds += gap
        seconds += frame.samples / frame.rate
        yield frame


def _decoded(container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame | None]:
    """None stands for a fault."""
    begun = False
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
                begun = True
            except av.FFmpegError:
                yield None
    except av.FFmpegError:
        if not begun:
            raise
        yield None


def _runs_on(frame: av.AudioFrame, following: av.AudioFrame | None) -> bool:
    if frame.time is None or following is None or following.time is None:
        return False
    return abs(following.time - frame.time - frame.samples / frame.rate) < _SHORTEST_GAP


def _silence(samples: int, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
    for first in range(0, samples, _BLOCK):
        zeros = np.zeros((1, min(_BLOCK, samples - first) * like.layout.nb_channels), np.float32)
        frame = av.AudioFrame.from_ndarray(zeros, format="flt", layout=like.layout)
        frame.rate = like.rate
        yield frame


def _uniform(frames: Iterator[av.AudioFrame], source: str) -> Iterator[Block]:
    """Large float blocks with the first frame's rate and channels, also where joined files change them."""
    first = next(frames, None)
    if first is None:
        return
    for (*_, rate), run in groupby(chain([first], frames), lambda f: (f.format.name, f.layout.name, f.rate)):
        check_limits(source, first.layout.nb_channels, rate)  # at a rate of a few Hz, the converter never returns
        converter = av.AudioResampler("flt", first.layout, first.rate, frame_size=_BLOCK)
        for frame in chain(run, [None]):
            for block in converter.resample(frame):
                yield Block(np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1).T, first.rate)
