"""A call's page: that of its transcript, with a meter, a heat map, the metrics and a word cloud."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from callscope.cloud import cloud
from callscope.patterns import Templates
from callscope.ranking import clock, judge
from callscope.results import Analysis
from callscope.windows import HOP
from talkbase.signal import Signal
from talkover.report.page import Panel, write_page

_ROLES_BY = {
    "given": "as you gave them",
    "voice": "from an enrolled voice",
    "channel": "from the channel",
    "labels": "from the speakers' labels",
    "words": "from the opening words",
    "turn-taking": "guessed from the turn-taking",
}


def write_call_page(
    analysis: Analysis,
    signal: Signal,
    path: Path,
    *,
    tracks: Mapping[str, Signal] = MappingProxyType({}),
    names: Mapping[str, str] = MappingProxyType({}),
) -> None:
    """`names` are those that a user gave to the speakers."""
    values = {
        "analysis": analysis,
        "verdict": judge(analysis, Templates.default()),
        "cloud": cloud(analysis),
        "roles_by": _ROLES_BY.get(analysis.roles.by or ""),
        "clock": clock,
    }
    panel = Panel(values, {"heat": _heat(analysis), "names": _names(analysis), "given": list(names.items())})
    write_page(analysis.words(), signal, path, tracks=tracks, redacted=analysis.redacted, panel=panel)


def _heat(analysis: Analysis) -> list[dict[str, Any]]:
    """A row for each party whose tone is written, of every second window, so that the cells do not overlap."""
    rows: dict[str, dict[float, tuple[float, float, float]]] = {}
    for window in analysis.tone.windows:
        if round(window.start / HOP) % 2 == 0 or window.end >= analysis.duration - 1e-3:
            start = window.start + HOP * (round(window.start / HOP) % 2)
            name = f"{analysis.roles.party(window.speaker).title()}'s tone" if window.speaker else "Tone"
            row, cell = rows.setdefault(name, {}), (start, window.end, round(window.dsat, 2))
            row[start] = max(row.get(start, cell), cell)
    return [{"name": name, "cells": list(cells.values())} for name, cells in rows.items()]


def _names(analysis: Analysis) -> list[tuple[str, str]]:
    """Anonymous speakers are called by their roles, and keep the number that a correction needs."""
    roles = analysis.roles.speakers.items()
    return [
        (s, f"{role.title()} ({s.removeprefix('speaker')})") for s, role in roles if s.removeprefix("speaker").isdigit()
    ]
