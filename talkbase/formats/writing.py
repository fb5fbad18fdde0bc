"""Writing results: in UTF-8, whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

from talkbase.atomic import open_atomic
from talkbase.errors import OptionError
from talkbase.formats import rttm
from talkbase.formats.table import FORMATS
from talkbase.transcript import Transcript
from talkbase.turns import Diarization


def write_transcript(transcript: Transcript, path: Path, format: str) -> None:
    """Write in one of the formats that `SUFFIXES` names."""
    if format not in FORMATS:
        raise OptionError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    with open_atomic(path) as file:
        file.write(FORMATS[format].module.render(transcript))


def write_transcripts(transcripts: Iterable[Transcript], path: Path, format: str) -> None:
    """Write many recordings into one RTTM, STM or CTM file, sorted by id as NIST's scorers expect."""
    choices = [name for name in FORMATS if FORMATS[name].concatenates]
    if format not in choices:
        raise OptionError(f"cannot write many recordings as {format!r}; choose from {', '.join(choices)}")
    with open_atomic(path) as file:
        file.writelines(map(FORMATS[format].module.render, sorted(transcripts, key=lambda item: item.recording)))


def write_diarization(diarization: Diarization, path: Path) -> None:
    """Write RTTM."""
    write_diarizations([diarization], path)


def write_diarizations(diarizations: Iterable[Diarization], path: Path) -> None:
    """Write many recordings into one RTTM file, sorted by id."""
    with open_atomic(path) as file:
        file.writelines(map(rttm.render_turns, sorted(diarizations, key=lambda item: item.recording)))
