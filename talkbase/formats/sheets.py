"""CSV files, as spreadsheets save them and as they open them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from talkbase.errors import InputError
from talkbase.formats.source import line_error, read_text

Value = TypeVar("Value")
Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headings that stand for it, best first."""

MAX_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_END = "\x01"  # no text has it, and a quote that is left open takes it in
_HEADER_WITHIN = 30  # rows


class NoHeaderError(InputError):
    """A file in which the wanted columns are not found."""


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]
    """Under each of the wanted columns that the file has."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def parsed(self, column: str, parse: Callable[[str], Value]) -> Value | None:
        """None for an empty cell. `parse` raises ValueError."""
        try:
            return parse(self[column]) if self[column] else None
        except ValueError as error:
            raise self.error(error) from None

    def error(self, cause: object) -> InputError:
        return line_error(self.path, self.line, cause)


def read_sheet(path: Path, columns: Columns) -> list[Row]:
    """The rows under the header, which is the row near the top that names most of the `columns`, and the first."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MB")
    text, key = read_text(path), next(iter(columns))
    headers = [
        (places, len(cells), line, separator)
        for separator in _SEPARATORS
        for line, cells in _top(text, separator)
        if key in (places := _places(cells, columns))
    ]
    if not headers:
        names = ", ".join(dict.fromkeys([key, *columns[key][:4]]))
        raise NoHeaderError(f"{path}: found no header row; it needs a column called one of {names}")
    places, width, header, separator = max(headers, key=lambda found: (len(found[0]), found[1]))
    rows, key_cell = [], slice(places[key], places[key] + 1)
    key_headings = set(map(_plain, (key, *columns[key])))
    for line, cells in _rows(path, text, separator):
        repeats_header = _plain("".join(cells[key_cell])) in key_headings and _places(cells, columns) == places
        if line <= header or not any(cells) or repeats_header:
            continue
        if any(cells[width:]):
            cause = f"has {len(cells)} cells under {width} headings; a cell with {separator!r} in it needs quotes"
            raise line_error(path, line, cause)
        rows.append(Row(path, line, {name: "".join(cells[at : at + 1]) for name, at in places.items()}))
    return rows


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is never closed")
            yield line, [cell.replace("\xa0", " ").strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise line_error(path, line, error) from None


def _top(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The first rows, as far as they can be read with this separator."""
    try:
        yield from islice(((n, cells) for n, cells in _rows(Path(), text, separator) if any(cells)), _HEADER_WITHIN)
    except InputError:
        return


def _places(cells: Sequence[str], columns: Columns) -> dict[str, int]:
    headings = [_plain(cell) for cell in cells]
    found = {name: [h for h in map(_plain, (name, *others)) if h in headings] for name, others in columns.items()}
    return {name: headings.index(matches[0]) for name, matches in found.items() if matches}


def _plain(heading: str) -> str:
    """Without case, blanks, signs, or the unit of seconds. Other remarks in brackets may change the meaning."""
    return re.sub(r"\((s|secs?|seconds)\)|[\W_]", "", heading.casefold())


def render_sheet(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The lines of a CSV file. Its mark tells Excel that it is UTF-8, and no text in it can be taken for a formula."""
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, row))
        yield line.getvalue()


def _inert(cell: object) -> object:
    """An apostrophe goes before each sign that could begin a formula, whichever separator the reader assumes."""
    if not isinstance(cell, str):
        return "" if cell is None else cell
    return re.sub(r"""(^|[,;\t\r\n|])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""", r"\1'", cell)
