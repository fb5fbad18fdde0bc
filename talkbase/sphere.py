"""NIST SPHERE files, and the `sph2pipe` commands by which a wav.scp names them.

Such a command is understood and never run, so it needs neither the program nor the user's permission.
"""

import re
import shlex
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO

import numpy as np

from talkbase.decoding import decode
from talkbase.errors import InputError

_COMMAND = re.compile(
    r"(?:[\w./-]*/)?sph2pipe(?:\s+(?:-f\s+wav|-p|-c\s+(?P<channel>[12])))*"
    r"""\s+(?P<path>(?!-)(?:[\w@%+=:,./-]|'[^']*'|"'")+)\s*\|"""
)
_HEADER_BYTES = 1024


def sphere_entry(path: Path, channel: int | None = None) -> str:
    """The wav.scp entry of a whole file, or of its channel 1 or 2."""
    choice = f"-c {channel} " if channel else ""
    return f"sph2pipe -f wav -p {choice}{shlex.quote(str(path))} |"


def parse_sphere_entry(entry: str) -> tuple[Path, int | None] | None:
    """The file and channel of an entry that does no more than name them."""
    match = _COMMAND.fullmatch(entry)
    if match is None:
        return None
    return Path(shlex.split(match["path"])[0]), int(match["channel"]) if match["channel"] else None


def sphere_duration(path: Path) -> float:
    """The seconds that the header states."""
    with path.open("rb") as file:
        fields = dict(
            re.findall(rb"^(sample_count|sample_rate) +-[ir] +([1-9]\d{0,17})\b", file.read(_HEADER_BYTES), re.M)
        )
    if len(fields) < 2:
        raise InputError(f"{path}: has no SPHERE header with a sample_count and a sample_rate")
    return int(fields[b"sample_count"]) / int(fields[b"sample_rate"])


@contextmanager
def opened_as_wav(path: Path, channel: int | None) -> Iterator[BufferedReader]:
    """What `sph2pipe -f wav -p` would write."""
    try:
        with path.open("rb") as packed:
            blocks = list(decode(uncompressed(packed, str(path)), str(path)))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not blocks:
        raise InputError(f"{path}: holds no audio")
    samples = np.concatenate([block.samples for block in blocks], axis=1)
    if channel and channel > len(samples):
        raise InputError(f"{path}: has one channel, and channel {channel} is asked for")
    samples = samples[channel - 1 : channel] if channel else samples
    content = BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((len(samples), 2, blocks[0].rate, samples.shape[1], "NONE", ""))
        file.writeframes((samples.T * 2**15).round().clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes())
    content.seek(0)
    yield BufferedReader(content)


def uncompressed(file: IO[bytes], source: str) -> IO[bytes]:
    """The file in a form that ffmpeg reads, which shorten-compressed mu-law is not."""
    header = file.read(_HEADER_BYTES)
    file.seek(0)
    if not (header.startswith(b"NIST_1A") and b"law,embedded-shorten" in header):
        return file
    import desphere

    try:
        return BytesIO(desphere.transcode_bytes(file.read()))
    except desphere.DesphereError as error:
        raise InputError(f"{source}: {error}") from error
