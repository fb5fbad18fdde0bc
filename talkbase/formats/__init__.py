"""Reading and writing diarizations and transcripts as text files."""

from talkbase.formats.reading import read_diarizations, read_transcripts, read_unscored
from talkbase.formats.table import SUFFIXES
from talkbase.formats.uem import read_uem, write_uem
from talkbase.formats.writing import write_diarization, write_diarizations, write_transcript, write_transcripts

__all__ = [
    "SUFFIXES",
    "read_diarizations",
    "read_transcripts",
    "read_uem",
    "read_unscored",
    "write_diarization",
    "write_diarizations",
    "write_transcript",
    "write_transcripts",
    "write_uem",
]
