"""Reading a file of any format, or a folder of them."""

from pathlib import Path
from typing import Any

from talkbase.errors import InputError
from talkbase.formats.source import OtherDocumentError
from talkbase.formats.table import FORMATS, Format, format_of, recording_of
from talkbase.transcript import Transcript
from talkbase.turns import Diarization

_WITH_TURNS = [format for format in FORMATS.values() if format.readable]
_WITH_TEXT = [format for format in _WITH_TURNS if format.has_text]


def read_diarizations(path: Path) -> dict[str, Diarization]:
    """The turns in a file or folder, by recording id. Every transcript format gives turns too."""
    found = _read(path, _WITH_TURNS)
    return {name: item.diarization if isinstance(item, Transcript) else item for name, item in found.items()}


def read_transcripts(path: Path) -> dict[str, Transcript]:
    """The transcripts in a file or folder, by recording id."""
    return _read(path, _WITH_TEXT)


def read_unscored(path: Path) -> dict[str, list[tuple[float, float]]]:
    """The (start, end) stretches that an STM file, or those in a folder, mark `ignore_time_segment_in_scoring`."""
    stm = FORMATS["stm"]
    files = [file for file in (_visible_files(path) if path.is_dir() else [path]) if format_of(file) == stm]
    return {name: stretches for file in files for name, stretches in stm.module.read_unscored(file).items()}


def _read(path: Path, formats: list[Format]) -> dict[str, Any]:
    suffixes = ", ".join(format.suffix for format in formats)
    if path.is_dir():
        if found := _read_folder(path, formats):
            return found
        raise InputError(f"{path}: the folder holds no results ({suffixes})")
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    format = format_of(path)
    if format is None or format not in formats:
        cause = "holds no words" if format in _WITH_TURNS else "cannot tell the format from the name"
        raise InputError(f"{path}: {cause}; expected one of {suffixes}")
    return format.module.read(path)


def _read_folder(folder: Path, formats: list[Format]) -> dict[str, Any]:
    files = [(file, format_of(file)) for file in _visible_files(folder)]
    found: dict[str, Any] = {}
    for format in formats:
        settled = set(found)
        sources: dict[str, Path] = {}
        for file in (file for file, own in files if own == format and recording_of(file) not in settled):
            try:
                content = format.module.read(file)
            except OtherDocumentError:
                continue
            for recording in (name for name in content if name not in settled):
                if sources.setdefault(recording, file) != file:
                    raise InputError(f"{sources[recording]} and {file} both hold {recording!r}; name one of the files")
                found[recording] = content[recording]
    return dict(sorted(found.items()))


def _visible_files(folder: Path) -> list[Path]:
    try:
        return sorted(file for file in folder.iterdir() if not file.name.startswith(".") and not file.is_dir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
