"""NIST STM: one segment a line, with an optional <label> before its text."""

import re
from pathlib import Path

from talkbase.formats.assemble import by_recording
from talkbase.formats.records import Layout, as_field, read_records, speaker_fields
from talkbase.formats.script import one_line
from talkbase.transcript import Segment, Transcript

_LAYOUT = Layout(("recording", "channel", "speaker", "start", "end", "text"), required=5)
_LABEL = re.compile(r"<[^<>\s]*>(\s|$)")
_UNSCORED = "ignore_time_segment_in_scoring"
_NOBODY = ("inter_segment_gap", "intersegment_gap", "excluded_region")


def read(path: Path) -> dict[str, Transcript]:
    records = read_records(path, _LAYOUT, _parse)
    return by_recording(path, ((name, segment if _is_speech(segment) else None) for name, segment in records))


def read_unscored(path: Path) -> dict[str, list[tuple[float, float]]]:
    unscored: dict[str, list[tuple[float, float]]] = {}
    for recording, segment in read_records(path, _LAYOUT, _parse):
        if segment.text.lower() == _UNSCORED:
            unscored.setdefault(recording, []).append((segment.start, segment.end))
    return unscored


def _parse(fields: list[str], start: float, end: float) -> tuple[str, Segment]:
    text = one_line(" ".join(fields[5:]))
    if label := _LABEL.match(text):
        text = text[label.end() :]
    return as_field(fields[0]), Segment(fields[2], start, end, text)


def _is_speech(segment: Segment) -> bool:
    return segment.text.lower() != _UNSCORED and bool(segment.text or segment.speaker.lower() not in _NOBODY)


def render(transcript: Transcript) -> str:
    recording, names = as_field(transcript.recording), speaker_fields(transcript.speakers)
    lines = []
    for segment in transcript.segments:
        text = one_line(segment.text)
        if text.startswith("<"):
            text = f"<o> {text}"  # or the first word would be taken for the label
        lines.append(f"{recording} 1 {names[segment.speaker]} {segment.start:.3f} {segment.end:.3f} {text}".rstrip())
    return "".join(f"{line}\n" for line in lines)
