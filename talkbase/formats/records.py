"""Files with one timed record a line (RTTM, UEM, STM, CTM), as programs and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from talkbase.formats.source import CONTROL, check_order, line_error, read_text, seconds
from talkbase.formats.table import recording_of

Record = TypeVar("Record")

_MOST_HEADING_LINES = 4
_NOT_PLAIN = re.compile(r'[\t,;|"]')
_DELIMITER = re.compile(r"[ ,;|]")
_EMPTY_ROW = ' \t\xa0,;|"'
_COMMENT = (";", "#", '";', '"#')
_SPLIT_DECIMALS = re.compile(r"([^,\s]+,){3}\d+,\d+,\d+(,|$)")
_NUMBER_LIKE = re.compile(r"[-+]?([.,]?\d(\d{0,2}(\s\d{3})+)?[\d.,:]*(e[-+]?\d+|\w{0,2})|nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The columns of a format. `start` is followed by `end` or `duration`, and `text` takes the rest of the line."""

    columns: tuple[str, ...]
    required: int
    other_records: re.Pattern[str] | None = None

    def holds(self, count: int) -> bool:
        return count >= self.required and (count <= len(self.columns) or self.columns[-1] == "text")

    def fits(self, fields: list[str]) -> bool:
        at = self.columns.index("start")
        return self.holds(len(fields)) and all(_NUMBER_LIKE.fullmatch(field) for field in fields[at : at + 2])


def read_records(path: Path, layout: Layout, parse: Callable[[list[str], float, float], Record]) -> list[Record]:
    """Call `parse(fields, start, end)` for each record. A ValueError from it is reported with file and line."""
    at = layout.columns.index("start")
    second = layout.columns[at + 1]
    records = []
    points = commas = False
    for number, fields in _rows(path, layout):
        try:
            if not layout.holds(len(fields)):
                raise ValueError(f"found {len(fields)} fields, expected: {' '.join(layout.columns)}")
            if not all(fields[:at]):
                raise ValueError(f"the {layout.columns[fields.index('')]} is missing")
            start, end = seconds(fields[at], "start"), seconds(fields[at + 1], second)
            times = fields[at] + fields[at + 1]
            points, commas = points or "." in times, commas or "," in times
            if points and commas:
                raise ValueError("the times mix points and commas, and either may mark thousands; use decimal points")
            if second == "duration":
                end = round(start + end, 9)
            check_order(start, end)
            records.append(parse(fields, start, end))
        except ValueError as error:
            raise line_error(path, number, error) from None
    return records


def _rows(path: Path, layout: Layout) -> list[tuple[int, list[str]]]:
    """Line numbers and fields, without comments, empty rows, other records and the heading."""
    own_id = f"{recording_of(path)} "
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.strip()
        if not line.strip(_EMPTY_ROW) or (line.startswith(_COMMENT) and not line.startswith(own_id)):
            continue
        if layout.other_records and layout.other_records.match(line):
            continue
        if layout.columns[-1] == "text" and _SPLIT_DECIMALS.match(line):
            raise line_error(path, number, "commas both separate the fields and mark decimals; use decimal points")
        rows.append((number, _split(line, layout) if _NOT_PLAIN.search(line) else line.split()))
    for index, (_, fields) in enumerate(rows[: _MOST_HEADING_LINES + 1]):
        if layout.fits(fields) or _is_damaged_record(fields, rows[index + 1 : index + 2], layout):
            if index:
                _check_header(path, *rows[index - 1], layout)
            return rows[index:]
    return rows


def _is_damaged_record(fields: list[str], following: list[tuple[int, list[str]]], layout: Layout) -> bool:
    """A title or header has no number where a record has its channel and times, and starts unlike the next record."""
    if any(layout.fits(other) and other[:1] == fields[:1] for _, other in following):
        return True
    places = (index for index, column in enumerate(layout.columns) if column in ("channel", "start", "end", "duration"))
    return any(_NUMBER_LIKE.fullmatch(fields[index]) for index in places if index < len(fields))


def _check_header(path: Path, number: int, fields: list[str], layout: Layout) -> None:
    """Refuse a header that promises other columns than the format has."""
    names = [field.lower().removesuffix("time").rstrip("_ ") for field in fields]
    known = {*layout.columns, "end", "duration"}
    if len(known.intersection(names)) < 3:
        return
    misplaced = any(name in known and name != column for name, column in zip(names, layout.columns, strict=False))
    if misplaced or "text" in names[:-1]:
        raise line_error(path, number, f"the header's columns are not the format's: {' '.join(layout.columns)}")


def _split(line: str, layout: Layout) -> list[str]:
    """The first reading of the line that is a record; failing that, the likeliest one, for the error message."""
    failed = []
    for fields in _readings(line):
        if len(fields) == 1 and len(fields[0]) < len(line):
            fields = _split(fields[0], layout)
        if layout.fits(fields):
            return fields
        failed.append(fields)
    return next((fields for fields in failed if len(fields) >= layout.required), failed[-1])


def _readings(line: str) -> Iterator[list[str]]:
    """The line's fields under each delimiter in it: tabs, then the others as they first occur, then any blank."""
    for delimiter in dict.fromkeys(["\t"] * ("\t" in line) + _DELIMITER.findall(line)):
        if delimiter == " " and not line.startswith('"'):
            yield line.split()
        try:
            (row,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        except csv.Error:
            continue
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells
    yield line.split()


def as_field(name: str) -> str:
    """The name with `_` for its blanks."""
    return "_".join(CONTROL.sub(" ", name).split()) or "_"


def speaker_fields(speakers: Iterable[str]) -> dict[str, str]:
    """A field for each speaker, distinct even for "A B" and "A_B"."""
    owners: dict[str, str] = {}
    for speaker in sorted(set(speakers), key=lambda speaker: (as_field(speaker) != speaker, speaker)):
        field = as_field(speaker)
        while field in owners or field.upper() == "<NA>":
            field += "_"
        owners[field] = speaker
    return {speaker: field for field, speaker in owners.items()}


def start_and_duration(start: float, end: float) -> str:
    """Two fields that add up to the rounded end, so that touching turns still touch."""
    return f"{start:.3f} {round(end, 3) - round(start, 3):.3f}"
