"""NIST RTTM: one speaker turn a line."""

import re
from collections import defaultdict
from pathlib import Path

from talkbase.formats.records import Layout, as_field, read_records, speaker_fields, start_and_duration
from talkbase.formats.table import recording_of
from talkbase.transcript import Transcript
from talkbase.turns import Diarization, Turn

_LAYOUT = Layout(
    ("type", "recording", "channel", "start", "duration", "word", "subtype", "speaker", "confidence", "lookahead"),
    required=8,
    other_records=re.compile(
        r'"?(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P)[\s,;|"].*\d',
        re.IGNORECASE,
    ),
)
_OPTIONAL_NUMBER = re.compile(r"<?N/?A>?|[-+\d.,e*]*", re.IGNORECASE)


def read(path: Path) -> dict[str, Diarization]:
    turns = defaultdict(list)
    for recording, turn in read_records(path, _LAYOUT, _parse):
        turns[recording].append(turn)
    return {name: Diarization(name, tuple(turns[name])) for name in list(turns) or [recording_of(path)]}


def _parse(fields: list[str], start: float, end: float) -> tuple[str, Turn]:
    if fields[0].upper() != "SPEAKER":
        raise ValueError(f"{fields[0]!r} is not an RTTM record type")
    speaker = fields[7]
    if speaker.upper() in ("", "<NA>"):
        raise ValueError("the eighth field names no speaker")
    if len(fields) > 8 and not _OPTIONAL_NUMBER.fullmatch(fields[8]):
        raise ValueError(f"the confidence {fields[8]!r} is not a number; write `_` for a blank in a speaker's name")
    return as_field(fields[1]), Turn(start, end, speaker)


def render(transcript: Transcript) -> str:
    return render_turns(transcript.diarization)


def render_turns(diarization: Diarization) -> str:
    recording, names = as_field(diarization.recording), speaker_fields(diarization.speakers)
    return "".join(
        f"SPEAKER {recording} 1 {start_and_duration(turn.start, turn.end)} <NA> <NA> {names[turn.speaker]} <NA> <NA>\n"
        for turn in diarization.turns
    )
