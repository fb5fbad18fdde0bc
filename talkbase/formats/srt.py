"""SubRip subtitles. Each cue's text starts with its speaker's name."""

import re
from dataclasses import replace
from pathlib import Path

from talkbase.formats import subtitles
from talkbase.formats.assemble import by_recording
from talkbase.formats.cues import cues_of
from talkbase.formats.script import join_text
from talkbase.formats.source import line_error, read_text
from talkbase.formats.table import recording_of
from talkbase.transcript import Segment, Transcript

# SubRip has no escapes. An invisible word joiner keeps players from taking text for markup or for a timing line.
_JOINER = "\u2060"
_BEFORE_JOINER = re.compile(r"[<{\\]|-(?=>)|&(?=#?\w+;)|(?<=\d):(?=\d+:\d+[.,]\d)")
_MARKUP = re.compile(r"</?(?:[bius]|font)(?:\s[^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE)


def read(path: Path) -> dict[str, Transcript]:
    cues: list[tuple[float, float, list[str]]] = []
    blocks = list(subtitles.blocks(read_text(path)))
    for index, block in enumerate(blocks):
        lines = [line for _, line in block]
        at = next((at for at, line in enumerate(lines) if subtitles.is_timing(line)), None)
        if at is None and lines[0].isdecimal():
            following = blocks[index + 1][0][1] if index + 1 < len(blocks) else ""
            if len(lines) == 1 and subtitles.is_timing(following):
                continue
            at = min(1, len(lines) - 1)
        if at is not None:
            if cues:
                cues[-1][2].extend(line for line in lines[:at] if not line.isdecimal())
            cues.append((*subtitles.parse_timing(path, *block[at]), lines[at + 1 :]))
        elif cues:
            cues[-1][2].extend(lines)
    if blocks and not cues:
        raise line_error(path, blocks[0][0][0], "not SubRip: no line gives a cue's times")
    texts = ((start, end, join_text(_MARKUP.sub("", line) for line in lines)) for start, end, lines in cues)
    segments = subtitles.with_labelled_speakers(
        [Segment(subtitles.UNKNOWN_SPEAKER, start, end, text) for start, end, text in texts if text]
    )
    plain = (replace(s, speaker=s.speaker.replace(_JOINER, ""), text=s.text.replace(_JOINER, "")) for s in segments)
    return by_recording(path, ((recording_of(path), segment) for segment in plain))


def render(transcript: Transcript) -> str:
    blocks = []
    for number, cue in enumerate(cues_of(transcript, label_in_text=True), 1):
        text = subtitles.label(_as_text(cue.speaker)) + _as_text("\n".join(cue.lines))
        blocks.append(f"{number}\n{subtitles.timing(cue, ',')}\n{text}\n\n")
    return "".join(blocks)


def _as_text(text: str) -> str:
    return _BEFORE_JOINER.sub(rf"\g<0>{_JOINER}", text)
