"""Transcripts from formats that hold only segments, or only words."""

from collections.abc import Iterable
from pathlib import Path

from talkbase.formats.script import join_text
from talkbase.formats.table import recording_of
from talkbase.transcript import Segment, Transcript, Word

_PAUSE_BETWEEN_SEGMENTS = 1.0


def transcript_of(recording: str, segments: Iterable[Segment]) -> Transcript:
    """A transcript that lasts until its last segment ends."""
    kept = tuple(segments)
    return Transcript(recording, max((segment.end for segment in kept), default=0.0), kept)


def by_recording(path: Path, records: Iterable[tuple[str, Segment | None]]) -> dict[str, Transcript]:
    """None stands for a stretch with no speech. A file with no records is the silent recording it is named after."""
    segments: dict[str, list[Segment]] = {}
    for recording, segment in records:
        segments.setdefault(recording, []).extend([segment] if segment else [])
    return {name: transcript_of(name, found) for name, found in (segments or {recording_of(path): []}).items()}


def segments_of(speaker: str, words: Iterable[Word]) -> list[Segment]:
    """One speaker's words, cut at the pauses."""
    runs: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.start):
        if not runs or word.start - runs[-1][-1].end > _PAUSE_BETWEEN_SEGMENTS:
            runs.append([])
        runs[-1].append(word)
    return [
        Segment(speaker, run[0].start, max(word.end for word in run), join_text(word.text for word in run), tuple(run))
        for run in runs
    ]
