"""WebVTT subtitles. Each cue names its speaker in a voice tag."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from talkbase.formats import subtitles
from talkbase.formats.assemble import by_recording
from talkbase.formats.cues import cues_of
from talkbase.formats.script import join_text, one_line
from talkbase.formats.source import line_error, read_text
from talkbase.formats.table import recording_of
from talkbase.transcript import Segment, Transcript

_SIGNATURE = re.compile(r"WEBVTT(\s|$)", re.IGNORECASE)
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>", re.IGNORECASE)
_TAG = re.compile(r"</?\w[^<>]*>")


def read(path: Path) -> dict[str, Transcript]:
    blocks = list(subtitles.blocks(read_text(path)))
    if not blocks or not _SIGNATURE.match(blocks[0][0][1]):
        raise line_error(path, 1, "not WebVTT: the file does not start with WEBVTT")
    segments: list[Segment] = []
    for block in blocks:
        at = next((at for at, (_, line) in enumerate(block) if subtitles.is_timing(line)), None)
        if _NOT_A_CUE.match(block[0][1]) and (at is None or block[0][1].startswith("NOTE")):
            continue
        if at is None:
            at = min(1, len(block) - 1)
        start, end = subtitles.parse_timing(path, *block[at])
        payload = "\n".join(line for _, line in block[at + 1 :])
        try:
            segments.extend(Segment(speaker, start, end, text) for speaker, text in _voices(payload))
        except ValueError:
            raise line_error(path, block[at][0], "the cue has a character's number that is too long") from None
    if not any(_VOICE.search(line) for block in blocks for _, line in block):
        segments = subtitles.with_labelled_speakers(segments)
    return by_recording(path, ((recording_of(path), segment) for segment in segments))


def _voices(payload: str) -> Iterator[tuple[str, str]]:
    parts = [subtitles.UNKNOWN_SPEAKER, *_VOICE.split(payload)]
    for speaker, marked_up in zip(parts[::2], parts[1::2], strict=True):
        if text := join_text(html.unescape(_TAG.sub("", marked_up)).split("\n")):
            yield one_line(html.unescape(speaker)), text


def render(transcript: Transcript) -> str:
    blocks = ["WEBVTT\n"]
    for cue in cues_of(transcript, label_in_text=False):
        speaker, text = (html.escape(text, quote=False) for text in (cue.speaker, "\n".join(cue.lines)))
        blocks.append(f"{subtitles.timing(cue, '.')}\n<v {speaker}>{text}</v>\n")
    return "\n".join(blocks) + "\n"
