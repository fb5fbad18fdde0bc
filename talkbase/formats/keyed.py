"""Kaldi's text tables: on each line an id, a blank, and the id's value."""

from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from talkbase.atomic import open_atomic
from talkbase.formats.source import line_error, read_text

Value = TypeVar("Value")


def read_beside(path: Path, ids: Mapping[str, object], listing: str, parse: Callable[[str], Value]) -> dict[str, Value]:
    """An optional table that has a line for each of the ids in the file `listing`."""
    if not path.exists():
        return {}
    table = read_table(path, parse)
    if table.keys() - ids.keys():
        number, name = next((number, name) for number, name, _ in numbered_rows(path) if name not in ids)
        raise line_error(path, number, f"{name!r} is not in {listing}")
    check_complete(path, table, ids, listing)
    return table


def check_complete(path: Path, table: Container[str], ids: Iterable[str], listing: str) -> None:
    if missing := next((name for name in ids if name not in table), None):
        number = next(number for number, name, _ in numbered_rows(path.with_name(listing)) if name == missing)
        raise line_error(path.with_name(listing), number, f"{missing!r} is not in {path.name}")


def read_table(path: Path, parse: Callable[[str], Value]) -> dict[str, Value]:
    table = {}
    for number, name, rest in numbered_rows(path):
        if name in table:
            raise line_error(path, number, f"{name!r} is listed twice")
        try:
            table[name] = parse(rest)
        except ValueError as error:
            raise line_error(path, number, error) from None
    return table


def numbered_rows(path: Path) -> list[tuple[int, str, str]]:
    """Each line's number, its id and the rest."""
    rows = ((number, line.strip().split(maxsplit=1)) for number, line in enumerate(read_text(path).split("\n"), 1))
    return [(number, row[0], "".join(row[1:])) for number, row in rows if row]


def write_table(path: Path, table: Mapping[str, str]) -> None:
    with open_atomic(path) as file:
        file.writelines(f"{name} {table[name]}".rstrip() + "\n" for name in sorted(table))
