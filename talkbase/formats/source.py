"""A user's text file: its characters, its times, and errors that say where it is wrong."""

import math
import re
from pathlib import Path

from talkbase.errors import InputError

CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")


class OtherDocumentError(InputError):
    """A well-formed file that is no transcript. A folder of results may hold such files."""


def line_error(path: Path, line: int, cause: object) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """The file's text, with "\\n" ending its lines."""
    from ftfy import guess_bytes

    try:
        text, _ = guess_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: damaged {error.encoding} text at byte {error.start}") from error
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if control := CONTROL.search(text):
        cause = f"found the control character {control[0]!r}; the file must be plain text, best in UTF-8"
        raise line_error(path, text.count("\n", 0, control.start()) + 1, cause)
    return text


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
