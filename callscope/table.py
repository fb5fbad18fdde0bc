"""A folder's calls as a ranked table, and the user's own judgement of them."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from callscope.details import CALL, call_key, keyed
from callscope.patterns import MAX_TEMPLATES, Pattern, Templates
from callscope.ranking import judge
from callscope.results import Analysis, Details
from talkbase.errors import InputError, OptionError
from talkbase.folders import files_below
from talkbase.formats.sheets import read_sheet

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

_GOOD = dict.fromkeys(("good", "yes", "y", "true", "x", "1", "ok", "pass"), 1.0)
_MARKS = _GOOD | dict.fromkeys(("bad", "poor", "no", "n", "false", "0", "fail"), 0.0)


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


class Agreement(NamedTuple):
    calls: int
    tau: float | None
    """Kendall's tau-b; None where either order is all ties."""


@dataclass(frozen=True)
class Marks:
    """How good the user finds each call: the higher the better."""

    path: Path
    merits: Mapping[str, float]
    good: frozenset[str]

    @classmethod
    def read(cls, path: Path) -> "Marks":
        """From a column `mark` of good and bad, `score` with the best highest, or `rank` with the worst first."""
        kinds = {
            "mark": ("my mark", "good", "verdict"),
            "score": ("my score", "rating", "quality"),
            "rank": ("my rank",),
        }
        rows = keyed(read_sheet(path, {"file": CALL, **kinds, "concern": ()}))
        rows = {key: row for key, row in rows.items() if key not in ("total", "sum", "average", "mean")}
        if any("concern" in row.cells for row in rows.values()):  # our own ranking, with the user's column added
            del kinds["rank"]
        column = next((kind for kind in kinds if any(row[kind] for row in rows.values())), None)
        if column is None:
            raise InputError(
                f"{path}: needs a filled column mark (good or bad), score (best highest) or rank (1 worst)"
            )
        found = {key: row.parsed(column, _mark if column == "mark" else _number) for key, row in rows.items()}
        merits = {key: merit for key, merit in found.items() if merit is not None}
        bar = 1 if column == "mark" else sorted(merits.values())[len(merits) * 3 // 4]
        return cls(path, merits, frozenset(key for key, merit in merits.items() if merit >= bar))

    def learn(self, calls: Iterable[Analysis]) -> Templates:
        """From the calls marked good, or the best quarter."""
        patterns = [
            Pattern.of(a.exchanges, a.recording) for a in calls if a.exchanges and call_key(a.recording) in self.good
        ]
        if not patterns:
            raise InputError(f"{self.path}: marks no call as good that is analysed, and whose roles are known")
        return Templates(patterns=patterns[:: -(-len(patterns) // MAX_TEMPLATES)])

    def agreement(self, rows: Sequence[Mapping[str, Any]]) -> Agreement:
        from scipy.stats import kendalltau

        scored = ((self.merits.get(call_key(row["call"])), row["concern"]) for row in rows)
        pairs = [(merit, -concern) for merit, concern in scored if merit is not None and concern is not None]
        if len(pairs) < 2:
            raise InputError(f"{self.path}: names {len(pairs)} of the ranked calls; two or more are needed")
        tau = float(kendalltau(*zip(*pairs, strict=True)).statistic)
        return Agreement(len(pairs), None if tau != tau else tau)


def _mark(text: str) -> float:
    if (mark := _MARKS.get(text.lower())) is None:
        raise ValueError(f"the mark {text!r} is neither good nor bad")
    return mark


def _number(text: str) -> float:
    if not (found := re.fullmatch(r"#?(-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?)\.? *%?", text)):
        raise ValueError(f"{text!r} is not a number")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found[1]):
        raise ValueError(f"{text!r} may have thousands or decimals; write it with no separator, or two decimals")
    return float(found[1].replace(",", "."))
