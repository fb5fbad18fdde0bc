"""A ranking of calls, for a terminal and for a spreadsheet."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from callscope.marks import Agreement
from talkbase.atomic import open_atomic
from talkbase.errors import InputError
from talkbase.formats.sheets import render_sheet
from talkbase.scoring.table import cell_width, printable, shown_number

_SHOWN: dict[str, Callable[[Any], str]] = {
    "rank": str,
    "call": str,
    "concern": "{:.0f}".format,
    "dsat": "{:.2f}".format,
}
_SHOWN |= {"start": lambda start: start[:16].replace("T", " "), "agent": str, "queue": str, "why": str}


def rank_table(rows: Sequence[Mapping[str, Any]], agreement: Agreement | None) -> str:
    columns = {name: show for name, show in _SHOWN.items() if any(row[name] is not None for row in rows)}
    cells = [
        [printable("-" if row[name] is None else show(row[name])) for name, show in columns.items()] for row in rows
    ]
    widths = [max(map(cell_width, column)) for column in zip(columns, *cells, strict=True)]
    padded = ((c + " " * (w - cell_width(c)) for c, w in zip(row, widths, strict=True)) for row in (columns, *cells))
    lines = ["  ".join(row).rstrip() for row in padded]
    if agreement:
        lines += [
            "",
            f"agreement with your marks on {agreement.calls} calls: Kendall's tau {shown_number(agreement.tau)}",
        ]
    return "\n".join(lines)


def write_ranks(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Only an earlier ranking is replaced, as we wrote it: a list of calls or marks may well have that name."""
    if not rows:
        return
    lines = list(render_sheet([list(rows[0]), *(list(row.values()) for row in rows)]))
    if path.exists() and (old := path.read_bytes()) and not old.startswith("".join(lines[:2]).encode()):
        raise InputError(f"{path}: exists, and is not a ranking as Talkover writes it; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path) as file:
        file.writelines(lines)
