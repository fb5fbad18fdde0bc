"""What SRT and WebVTT share: timing lines, blocks of text, and speakers named in the text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from talkbase.formats.cues import Cue
from talkbase.formats.source import check_order, line_error
from talkbase.transcript import Segment

UNKNOWN_SPEAKER = "unknown"

_TIME = r"(?:(\d{1,9}):)?([0-5]?\d):([0-5]\d)(?:[.,](\d+))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_DAMAGED_TIMING = re.compile(r"-?\d+:\d\S*\s*(-->|[-\u2013\u2014]+>?\s*\d+:\d+:\d+[.,]\d)|.*-->\s*-?\d+:\d")
_BRACKETED_LABEL = re.compile(r"\[(.+?)\]:(?: |$)")
_PLAIN_LABEL = re.compile(r"([^:]{1,40}):(?: |$)")


def timing(cue: Cue, decimal_mark: str) -> str:
    return f"{_clock(cue.start)} --> {_clock(cue.end)}".replace(".", decimal_mark)


def _clock(time: float) -> str:
    minutes, seconds = divmod(round(time, 3), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"


def is_timing(line: str) -> bool:
    """Whether the line is meant as a timing line, well-formed or not."""
    return bool(_DAMAGED_TIMING.match(line))


def parse_timing(path: Path, number: int, line: str) -> tuple[float, float]:
    match = _TIMING.fullmatch(line)
    if not match:
        raise line_error(path, number, f"expected times like 00:01:02.500 --> 00:01:04.000, found {line[:60]!r}")
    parts = match.groups("0")
    start, end = (float(f"{int(h) * 3600 + int(m) * 60 + int(s)}.{f}") for h, m, s, f in (parts[:4], parts[4:]))
    try:
        check_order(start, end)
    except ValueError as error:
        raise line_error(path, number, error) from None
    return start, end


def blocks(text: str) -> Iterator[list[tuple[int, str]]]:
    """The runs of numbered lines between empty ones. A timing line starts a run, with the cue's number if any."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*map(str.strip, text.split("\n")), ""], 1):
        if is_timing(line) and any(is_timing(earlier) for _, earlier in block):
            cut = len(block) - block[-1][1].isdecimal()
            yield block[:cut]
            block = block[cut:]
        if line:
            block.append((number, line))
        elif block:
            yield block
            block = []


def label(speaker: str) -> str:
    plain = _PLAIN_LABEL.fullmatch(f"{speaker}:") and not speaker.startswith("[")
    return f"{speaker}: " if plain else f"[{speaker}]: "


def with_labelled_speakers(segments: list[Segment]) -> list[Segment]:
    """Take "[Name]: " from the text; "Name: " only if every cue is labelled, since a sentence may start so too."""
    labels = [_BRACKETED_LABEL.match(s.text) or _PLAIN_LABEL.match(s.text) for s in segments]
    if not all(labels):
        labels = [_BRACKETED_LABEL.match(segment.text) for segment in segments]
    return [
        replace(segment, speaker=found[1].strip(), text=segment.text[found.end() :]) if found else segment
        for segment, found in zip(segments, labels, strict=True)
    ]
