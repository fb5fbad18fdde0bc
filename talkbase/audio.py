"""Recordings: audio or video files, commands' output and arrays, decoded in blocks."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from talkbase.decoding import Block, check_limits, decode
from talkbase.errors import InputError
from talkbase.signal import RATE, Samples, Spool
from talkbase.sphere import uncompressed

MAX_HOURS = 48
_ARRAY_BLOCK = 1 << 18


def recording_id(path: Path) -> str:
    """The file's stem with blanks made `_`. Bytes that the locale could not read are taken as UTF-8."""
    stem = path.stem.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return "".join("_" if character.isspace() else character for character in stem)


@dataclass(frozen=True)
class Recording:
    """Audio that is read only when asked for. `source` names it in messages, and decoding stops at `most_hours`."""

    id: str
    source: str
    _content: Block | Callable[[], AbstractContextManager[BufferedReader]]
    most_hours: float = field(default=MAX_HOURS, kw_only=True)
    trusted: bool = field(default=True, kw_only=True)
    """Compressed SPHERE is expanded whole in memory, so not where a stranger may have sent it."""

    @classmethod
    def from_file(cls, path: str | Path, id: str | None = None) -> "Recording":
        return cls(id or recording_id(Path(path)), str(path), partial(_opened, Path(path)))

    @classmethod
    def from_command(cls, command: str, id: str) -> "Recording":
        """The audio that a shell command writes, as in a Kaldi `wav.scp`. Each reading runs the command."""
        return cls(id, id, partial(_output_of, command, id))

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: int, id: str = "audio") -> "Recording":
        """Samples of any level, mono or with channels along the shorter of two axes."""
        array = np.asarray(samples)
        if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
            raise InputError(f"{id}: expected real samples along one or two axes, got {array.dtype} {array.shape}")
        array = np.atleast_2d(array)
        return cls(id, id, Block(array.T if array.shape[0] > array.shape[1] else array, rate))

    def digest(self) -> str:
        """A hash that changes whenever the audio does."""
        if isinstance(self._content, Block):
            samples, rate = self._content
            return hashlib.sha256(f"{samples.shape} {samples.dtype} {rate}".encode() + samples.tobytes()).hexdigest()
        with self._content() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _decode(self) -> Iterator[Block]:
        if isinstance(self._content, Block):
            samples, rate = self._content
            for first in range(0, samples.shape[1] if samples.size else 0, _ARRAY_BLOCK):
                yield Block(samples[:, first : first + _ARRAY_BLOCK].astype(np.float32), rate)
        else:
            with self._content() as file:
                yield from decode(uncompressed(file, self.source) if self.trusted else file, self.source)

    def blocks(self, rate: int = RATE) -> Iterator[Samples]:
        """The audio at `rate`, in (channel, sample) blocks."""
        decoded = self._decode()
        first = next(decoded, None)
        if first is None:
            raise InputError(f"{self.source}: holds no audio")
        channels = len(first.samples)
        check_limits(self.source, channels, first.rate)
        resampler = soxr.ResampleStream(first.rate, rate, channels)
        seconds = 0.0
        for samples, _ in chain([first], decoded):
            if not np.isfinite(samples).all():
                time = seconds + np.isfinite(samples).all(axis=0).argmin() / first.rate
                raise InputError(f"{self.source}: a sample at {time:.2f} s is NaN or infinite")
            seconds += samples.shape[1] / first.rate
            if seconds > self.most_hours * 3600:
                raise InputError(f"{self.source}: longer than the limit of {self.most_hours:g} hours")
            yield resampler.resample_chunk(np.ascontiguousarray(samples.T)).T
        yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True).T

    def extent(self, spool: Spool) -> tuple[int, int]:
        """Its own rate, and its samples at that rate. `spool` is what `load` gave."""
        decoded = self._decode()
        samples, rate = next(decoded)
        return rate, spool.length if rate == RATE else samples.shape[1] + sum(b.samples.shape[1] for b in decoded)

    def load(self) -> Spool:
        """Decode everything once, for reading by time."""
        spool = Spool(self.blocks())
        return spool if spool.length else Spool([np.zeros((spool.channels, 1), np.float32)])


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise InputError(f"{path}: is a pipe; save the audio to a file first")
            yield file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def _output_of(command: str, id: str) -> Iterator[BufferedReader]:
    with tempfile.NamedTemporaryFile() as output:
        shell = ["bash", "-o", "pipefail", "-c", command]
        repeatable = {"SOX_OPTS": "-R"} | dict(os.environ)  # or sox's random dither makes each run's audio new
        done = subprocess.run(
            shell, env=repeatable, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, check=False
        )
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip()[-2000:]
            raise InputError(f"{id}: `{command}` failed with status {done.returncode}: {complaint}")
        with _opened(Path(output.name)) as file:
            yield file
