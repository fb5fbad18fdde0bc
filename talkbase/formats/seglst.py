"""SegLST, the JSON list of segments that meeteval and the CHiME challenges use."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from talkbase.formats.assemble import by_recording
from talkbase.formats.documents import Schema, Seconds, checked, read_json, render_json
from talkbase.formats.source import check_order
from talkbase.transcript import Segment, Transcript


class _Entry(Schema):
    session_id: str
    speaker: str
    start_time: Seconds
    end_time: Seconds
    words: str

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_order(self.start_time, self.end_time)
        return self


def read(path: Path) -> dict[str, Transcript]:
    return from_list(path, read_json(path))


def from_list(path: Path, document: Any) -> dict[str, Transcript]:
    entries = checked(path, document, list[_Entry])
    return by_recording(path, ((e.session_id, Segment(e.speaker, e.start_time, e.end_time, e.words)) for e in entries))


def render(transcript: Transcript) -> str:
    return render_json(
        [
            {
                "session_id": transcript.recording,
                "speaker": segment.speaker,
                "start_time": round(float(segment.start), 3),
                "end_time": round(float(segment.end), 3),
                "words": segment.text,
            }
            for segment in transcript.segments
        ]
    )
