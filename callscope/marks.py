"""The user's own judgement of calls: templates from it, and how well a ranking agrees."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from callscope.details import CALL, call_key, keyed
from callscope.patterns import MAX_TEMPLATES, Pattern, Templates
from callscope.results import Analysis
from talkbase.errors import InputError
from talkbase.formats.sheets import read_sheet

_GOOD = dict.fromkeys(("good", "yes", "y", "true", "x", "1", "ok", "pass"), 1.0)
_MARKS = _GOOD | dict.fromkeys(("bad", "poor", "no", "n", "false", "0", "fail"), 0.0)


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
