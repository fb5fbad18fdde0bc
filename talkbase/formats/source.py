"""A user's text file: its characters, its times, and errors that say where it is wrong."""

import math
from pathlib import Path

from talkbase.errors import InputError


class OtherDocumentError(InputError):
    """A well-formed file that is no transcript. A folder of results may hold such files."""


def line_error(path: Path, line: int, cause: object) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """The file's text, with "\\n" ending its lines."""
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    # The thresholds are out of reach, so that no encoding is ruled out because the text is unlike prose.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path}: not text in a known encoding; save it as UTF-8")
    return str(match).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def seconds(field: str, name: str) -> float:
    """A time written with a decimal point or comma. Raises ValueError, calling it `name`."""
    try:
        value = math.nan if "_" in field else float(field.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"the {name} {field!r} is {'negative' if value < 0 else 'not a number of seconds'}")
    return value


def check_order(start: float, end: float) -> None:
    if end < start:
        raise ValueError(f"the end {end} is before the start {start}")
