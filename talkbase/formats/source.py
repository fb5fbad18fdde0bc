"""A user's text file: its characters, its times, and errors that say where it is wrong."""

import codecs
import math
import os
import re
from pathlib import Path

from talkbase.errors import InputError, OptionError

CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")
_OTHER_ENCODING = "TALKOVER_ENCODING"


class OtherDocumentError(InputError):
    """A well-formed file that is no transcript. A folder of results may hold such files."""


def line_error(path: Path | str, line: int, cause: object) -> InputError:
    """A very long cause, which quotes a damaged field, loses its middle."""
    text = str(cause)
    return InputError(f"{path}, line {line}: {text if len(text) < 500 else f'{text[:200]} ... {text[-200:]}'}")


def read_text(path: Path) -> str:
    """The file's text, with "\\n" ending its lines."""
    try:
        return decode_text(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decode_text(content: bytes, path: Path | str) -> str:
    """Unicode, or else the encoding that the user names: a short file does not show its code page."""
    marked = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if marked else ["utf-8", *os.environ.get(_OTHER_ENCODING, "").split()]:
        try:
            return _plain(content.decode(encoding), path)
        except LookupError:
            raise OptionError(f"{_OTHER_ENCODING}={encoding}: there is no such encoding") from None
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
    advice = f'save it as UTF-8 ("CSV UTF-8" in Excel), or name its encoding, as in {_OTHER_ENCODING}=windows-1252'
    raise line_error(path, line, "damaged UTF-16 text" if marked else f"not {encoding.upper()} text; {advice}")


def _plain(text: str, path: Path | str) -> str:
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
