"""The formats. Each is the module of its name, with `render(transcript) -> str` and `read(path)`."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Format:
    """`concatenates` says that the files of many recordings, one after another, are a valid file."""

    module_name: str
    suffix: str
    has_text: bool = True
    readable: bool = True
    concatenates: bool = False

    @property
    def module(self) -> ModuleType:
        return import_module(f"talkbase.formats.{self.module_name}")


# Most faithful first: a folder's recording is read from the first format that has it.
FORMATS = {
    "json": Format("native", ".json"),
    "rttm": Format("rttm", ".rttm", has_text=False, concatenates=True),
    "seglst": Format("seglst", ".seglst.json"),
    "stm": Format("stm", ".stm", concatenates=True),
    "textgrid": Format("textgrid", ".TextGrid"),
    "vtt": Format("vtt", ".vtt"),
    "srt": Format("srt", ".srt"),
    "ctm": Format("ctm", ".ctm", concatenates=True),
    "txt": Format("txt", ".txt", readable=False),
}

SUFFIXES = {name: format.suffix for name, format in FORMATS.items()}


def format_of(path: Path) -> Format | None:
    """The format with the longest suffix that ends the file's name, in any letter case. Kaldi's `rttm` is one too."""
    matches = (format for format in FORMATS.values() if f".{path.name.lower()}".endswith(format.suffix.lower()))
    return max(matches, key=lambda format: len(format.suffix), default=None)


def recording_of(path: Path) -> str:
    """The id of the recording that a file is named after."""
    format = format_of(path)
    stem = path.name[: -len(format.suffix)] if format else path.stem
    return "_".join(stem.split())
