"""A folder's calls as a ranked table."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from callscope.patterns import Templates
from callscope.ranking import judge
from callscope.results import Analysis, Details
from talkbase.errors import InputError, OptionError
from talkbase.folders import files_below

log = logging.getLogger(__name__)

SUFFIX = ".analysis.json"
COLUMNS = {
    "call": "recording",
    "concern": "verdict.concern",
    "why": "verdict.why",
    "dsat": "tone.call.dsat",
    "level": "tone.call.level",
    **{name: f"details.{name}" for name in Details.model_fields},
    "duration": "duration",
    "roles_by": "tone.roles.by",
    **{name: f"verdict.{name}" for name in ("valence_trend", "arousal_trend", "pattern_distance")},
    **{f"agent_{name}": f"agent.{name}" for name in ("talk_share", "response_delay", "syllables_per_second")},
    "customer_syllables_per_second": "customer.syllables_per_second",
    **{name: f"metrics.{name}" for name in ("cross_over_seconds", "interruptions", "silence_seconds", "hold_seconds")},
    **{f"script_{name}": f"script.{name}" for name in ("left_out", "departed")},
}
"""Where each is found. A list is shown as its length."""


def row_of(analysis: Analysis, templates: Templates) -> dict[str, Any]:
    """What a table shows of a call."""
    parties = analysis.metrics.parties if analysis.roles.by else {}
    parts = dict(analysis) | {role: parties.get(role) for role in ("agent", "customer")}
    parts["verdict"] = judge(analysis, templates)
    return {name: _cell(parts, *place.split(".")) for name, place in COLUMNS.items()}


def _cell(parts: Mapping[str, Any], part: str, *attributes: str) -> Any:
    value = reduce(lambda whole, name: whole and getattr(whole, name), attributes, parts[part])
    if isinstance(value, float):
        return round(value, 3)
    return len(value) if isinstance(value, list) else to_jsonable_python(value)


def ranked(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """The worst first, and those with no speech last."""
    ordered = sorted(rows, key=lambda row: (row["concern"] is None, -(row["concern"] or 0), row["call"]))
    return [{"rank": number, **row} for number, row in enumerate(ordered, 1)]


def analyses(folder: Path, fail: Callable[[InputError], None]) -> Iterator[Analysis]:
    """Those in a folder and below it, one at a time. `fail` is told of each that cannot be read."""
    files = [file for file in files_below(folder) if file.name.endswith(SUFFIX)] if folder.is_dir() else []
    if not files:
        raise InputError(f"{folder}: holds no {SUFFIX} files; `talkover analyze` writes them")
    for file in files:
        try:
            yield Analysis.read(file)
        except InputError as error:
            fail(error)


def of_day(calls: Iterable[Analysis], day: str) -> Iterator[Analysis]:
    """Those that began on a day of this machine's clock: yesterday, today or an ISO date."""
    back = {"today": 0, "yesterday": 1}.get(day.lower())
    try:
        wanted = date.fromisoformat(day) if back is None else date.today() - timedelta(back)
    except ValueError:
        raise OptionError(f"--day takes yesterday, today or a date such as 2026-12-31, not {day!r}") from None
    days: set[date] = set()
    undated = 0
    for call in calls:
        if not (start := call.details.start):
            undated += 1
            continue
        days.add(began := (start.astimezone() if start.tzinfo else start).date())
        if began == wanted:
            yield call
    if undated:
        log.warning("Calls with no start time are left out: %d. `analyze` reads it from a list of calls", undated)
    if wanted not in days:
        span = f"; the first is of {min(days)}, and the last of {max(days)}" if days else ""
        raise InputError(f"no call began on {wanted}{span}")
