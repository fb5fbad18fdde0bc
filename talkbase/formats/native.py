"""Talkover's own JSON, which keeps everything. Every release reads every earlier version."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from talkbase.formats import seglst
from talkbase.formats.documents import Schema, Seconds, checked, read_json, render_json
from talkbase.formats.source import OtherDocumentError, check_order
from talkbase.formats.table import recording_of
from talkbase.stored import check_version
from talkbase.transcript import Alternative, Segment, Transcript, Word
from talkbase.turns import Turn

VERSION = 1


class _Timed(Schema):
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_order(self.start, self.end)
        return self


class _Alternative(Schema):
    text: str
    probability: float = Field(ge=0, le=1)


class _Word(_Timed):
    text: str
    confidence: float | None = Field(None, ge=0, le=1)
    alternatives: tuple[_Alternative, ...] = Field((), max_length=100)

    def word(self) -> Word:
        alternatives = tuple(Alternative(other.text, other.probability) for other in self.alternatives)
        return Word(self.text, self.start, self.end, self.confidence, alternatives)


class _Turn(_Timed):
    speaker: str


class _Segment(_Turn):
    text: str
    words: tuple[_Word, ...] = ()


class _Transcript(Schema):
    format: int = Field(ge=1)
    recording: str
    duration: Seconds
    language: str | None = None
    models: dict[str, str] = Field(default_factory=dict)
    segments: list[_Segment]
    turns: tuple[_Turn, ...] = ()


def read(path: Path) -> dict[str, Transcript]:
    document = read_json(path)
    if isinstance(document, list):
        return seglst.from_list(path, document)
    if not isinstance(document, dict) or not (
        "segments" in document or document.get("recording") == recording_of(path)
    ):
        raise OtherDocumentError(f"{path}: neither a Talkover transcript, which has `segments`, nor a SegLST list")
    transcript = from_dict(path, document)
    return {transcript.recording: transcript}


def from_dict(path: Path, document: dict[str, Any]) -> Transcript:
    """`path` is named in errors."""
    check_version(path, document.get("format"), VERSION)
    found = checked(path, document, _Transcript)
    segments = tuple(
        Segment(s.speaker, s.start, s.end, s.text, tuple(map(_Word.word, s.words))) for s in found.segments
    )
    turns = tuple(Turn(turn.start, turn.end, turn.speaker) for turn in found.turns)
    return Transcript(found.recording, found.duration, segments, turns, found.language, found.models)


def to_dict(transcript: Transcript) -> dict[str, Any]:
    """The content of the JSON file, in plain Python types."""
    return {
        "format": VERSION,
        "recording": transcript.recording,
        "duration": float(transcript.duration),
        "language": transcript.language,
        "speakers": list(transcript.speakers),
        "models": dict(transcript.models),
        "segments": list(map(segment_dict, transcript.segments)),
        "turns": [{"speaker": turn.speaker, **_times(turn)} for turn in transcript.turns],
    }


def segment_dict(segment: Segment) -> dict[str, Any]:
    return {
        "speaker": segment.speaker,
        **_times(segment),
        "text": segment.text,
        "words": list(map(_word, segment.words)),
    }


def _word(word: Word) -> dict[str, Any]:
    return {
        "text": word.text,
        **_times(word),
        "confidence": None if word.confidence is None else float(word.confidence),
        **({"alternatives": [other._asdict() for other in word.alternatives]} if word.alternatives else {}),
    }


def _times(item: Word | Segment | Turn) -> dict[str, float]:
    return {"start": float(item.start), "end": float(item.end)}


def render(transcript: Transcript) -> str:
    return render_json(to_dict(transcript))
