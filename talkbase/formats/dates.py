"""Dates and times, as people and their spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import datetime

from dateutil import parser

_UNORDERED = re.compile(r"(?<![\d:./-])(\d\d?)([-/])(\d\d?)\2\d\d")
_DOTTED = re.compile(r"(?<![\d:.])\d\d?\.\d\d?\.\d\d")


def day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates such as 03/04/2026 begin with the day; None if none of them shows it."""
    pairs = [(int(found[1]), int(found[3])) for found in map(_UNORDERED.search, texts) if found]
    first, second = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    return first if first != second else None


def parse_moment(text: str, first: bool | None = None) -> datetime:
    """`first` is from `day_first`. Raises ValueError."""
    if re.search(r"(?<![\d:./-])\d\d-\d\d-\d\d(?!\d)", text):
        raise ValueError(f"the date {text!r} may begin or end with the year; write it as 2026-12-31 14:05")
    # dateutil reads GMT+1 as POSIX does, one hour behind, and 9.05 after a date not as a time.
    text = re.sub(r"(?i) ?(GMT|UTC)(?=[+-])", " ", text)
    text = re.sub(
        r"(?<=\d[ T])(\d\d?)\.(\d\d)(?:\.(\d\d))?$", lambda found: ":".join(filter(None, found.groups())), text
    )
    unordered = _UNORDERED.search(text)
    if unordered and first is None and int(unordered[1]) != int(unordered[3]):
        raise ValueError(f"the date {text!r} may begin with the day or the month; write it as 2026-12-31 14:05")
    try:
        dayfirst = bool(first if unordered else _DOTTED.search(text))
        one, other = (parser.parse(text, default=datetime(n, n, n), dayfirst=dayfirst) for n in (1, 2))
    except (ValueError, ArithmeticError):
        one, other = datetime.min, datetime.max
    if one != other:
        raise ValueError(f"{text!r} is not a whole date; write it as 2026-12-31 14:05")
    return one
