"""Switchboard-2 phases 1 to 3 and Switchboard Cellular parts 1 and 2, one side of a call at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from talkbase.corpora._copy import Copy, warn_left_out
from talkbase.corpora._directories import Side, of_sides
from talkbase.errors import InputError
from talkbase.formats.source import line_error, read_text
from talkbase.kaldi import DataDirectory

WHERE = (
    "any of LDC98S75, LDC99S79, LDC2002S06 (Switchboard-2), LDC2001S13 and LDC2004S07 (Cellular) "
    "from https://catalog.ldc.upenn.edu, each with its doc or docs folder"
)
_BAD_AUDIO = {"sw_40019", "sw_40022", "sw_45024"}  # as Kaldi's recipes list them

_Row = tuple[int, list[str]]


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    copy = Copy(sources)
    audio = {path.stem.lower(): path for path in copy.required(r"sw_\d+\.sph", "calls such as sw_10001.sph")}
    tables = copy.required(r"(callstat|swb_callstats)\.tbl", "table callstat.tbl or swb_callstats.tbl")
    callers = {call: pins for table in tables for call, pins in _callers(table, copy) if call in audio}
    if not callers:
        raise InputError(f"{tables[0]}: lists none of the calls found, such as {min(audio)}")
    warn_left_out(audio.keys() - callers.keys(), "calls that no table lists")
    sides = [
        Side(f"sw_{pin}", call, audio[call], channel)
        for call, pins in callers.items()
        for channel, pin in enumerate(pins, 1)
        if call not in _BAD_AUDIO
    ]
    if not sides:
        raise copy.lacks("calls but those known to be damaged")
    return {"": of_sides(sides)}


def _callers(table: Path, copy: Copy) -> Iterator[tuple[str, list[str]]]:
    """Each call's name and the numbers of its two speakers. The table's shape tells which release it is of."""
    rows = _rows(table)
    names = [fields[0] for _, fields in rows]
    if table.name.lower() == "swb_callstats.tbl":
        column = 1
    elif any(fields[4:5] in (["m"], ["f"]) for _, fields in rows):  # phase 2 has the sexes one column earlier
        column, names = 2, _phase2_names(table, len(rows), copy)
    else:  # phase 1 names files, and phase 3 numbers calls
        column = 2 if any(name.startswith("sw_") for name in names) else 3
    for name, (number, fields) in zip(names, rows, strict=True):
        pins = fields[column : column + 2]
        if len(pins) < 2 or not all(pin.isalnum() for pin in pins):
            raise line_error(table, number, f"expected two speakers' numbers in fields {column + 1} and {column + 2}")
        yield "sw_" + name.removeprefix("sw_").removesuffix(".sph"), pins


def _phase2_names(table: Path, calls: int, copy: Copy) -> list[str]:
    """Phase 2 names its files in a second table, which has a row for each side, in the same order."""
    info = next((path for path in copy.named(r"callinfo\.tbl") if path.parent == table.parent), None)
    if info is None:
        raise InputError(f"found no callinfo.tbl beside {table}")
    names = [fields[0] for _, fields in _rows(info)]
    if len(names) < 2 * calls:
        raise InputError(f"{info}: has {len(names)} rows; expected two for each of the {calls} in {table.name}")
    return names[1::2][:calls]


def _rows(table: Path) -> list[_Row]:
    """The numbered lines that hold a digit, which blank lines and headings do not."""
    lines = enumerate(read_text(table).lower().split("\n"), 1)
    return [
        (number, [field.strip(' \t"') for field in line.split(",")])
        for number, line in lines
        if any(map(str.isdigit, line))
    ]
