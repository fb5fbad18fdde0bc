"""NIST CTM: one word a line. Only the eight-column form names speakers; otherwise the channel stands for one."""

from collections import defaultdict
from pathlib import Path

from talkbase.formats.assemble import by_recording, segments_of
from talkbase.formats.records import Layout, as_field, read_records, start_and_duration
from talkbase.formats.script import one_line, spread
from talkbase.transcript import Transcript, Word

_LAYOUT = Layout(("recording", "channel", "start", "duration", "word", "confidence", "type", "speaker"), required=5)
_ABSENT = ("", "NA", "<NA>", "NULL")


def read(path: Path) -> dict[str, Transcript]:
    words = defaultdict(list)
    for recording, speaker, word in read_records(path, _LAYOUT, _parse):
        words[recording, speaker].append(word)
    return by_recording(
        path, ((name, segment) for (name, speaker), said in words.items() for segment in segments_of(speaker, said))
    )


def _parse(fields: list[str], start: float, end: float) -> tuple[str, str, Word]:
    recording, channel, _, _, text, confidence, _, speaker = fields + [""] * (len(_LAYOUT.columns) - len(fields))
    if not text:
        raise ValueError("the word is missing")
    word = Word(text, start, end, _confidence(confidence))
    return as_field(recording), channel if speaker.upper() in _ABSENT else speaker, word


def _confidence(field: str) -> float | None:
    """None also for a score that is no probability, such as a log-likelihood."""
    if field.upper() in _ABSENT:
        return None
    try:
        value = float(field.replace(",", "."))
    except ValueError:
        raise ValueError(f"the confidence {field!r} is not a number; a line holds one word") from None
    return value if 0 <= value <= 1 else None


def render(transcript: Transcript) -> str:
    words = [
        word
        for segment in transcript.segments
        for word in segment.words or spread(segment.text.split(), segment.start, segment.end)
    ]
    lines = []
    for word in sorted(words, key=lambda word: word.start):
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        for part in spread(one_line(word.text).split(), word.start, word.end):
            times = start_and_duration(part.start, part.end)
            lines.append(f"{as_field(transcript.recording)} 1 {times} {part.text}{confidence}\n")
    return "".join(lines)
