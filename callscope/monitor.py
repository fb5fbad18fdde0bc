"""Tone while a call goes on: the same windows as afterwards, a meter, and alerts."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from callscope.listening import Phrase
from callscope.results import Level, Roles, Window
from callscope.windows import HOP, LEAST, Cell, Course, Estimate, Windowing, estimate, gather, pooled

_METERED = 24  # windows
_TELLING = 1.8  # seconds of speech in a window that raises an alert
_CALM = 30.0  # seconds without cause, after which there can be another


class Reading(NamedTuple):
    window: Window
    score: float
    """The rules' score of the latest windows that are followed."""
    level: Level
    alert: float | None = None
    """The `dsat` that raises one."""


@dataclass
class Monitor:
    """Its state is bounded, given that phrases come in time order."""

    windowing: Windowing
    _cells: dict[str, dict[int, Cell]] = field(default_factory=dict)
    _courses: dict[str | None, Course] = field(default_factory=dict)
    _latest: deque[tuple[str | None, Estimate]] = field(default_factory=lambda: deque(maxlen=_METERED))
    _next: int = 0
    """The number of the first window that is not finished."""
    _alarmed: list[float] = field(default_factory=lambda: [-np.inf, -np.inf])
    """When the customer last gave cause, and when anyone did while roles were unknown."""

    def add(self, phrases: Iterable[Phrase]) -> None:
        for phrase in phrases:
            gather([phrase], self._cells.setdefault(phrase.turn.speaker, {}))

    def read(self, until: float, roles: Roles, last: bool = False) -> Iterator[Reading]:
        """The windows that are complete, now that all phrases before `until` are added."""
        while (self._next + 2) * HOP <= until or (last and (not self._next or (self._next + 1) * HOP < until)):
            number, found = self._next, defaultdict(list)
            for speaker, cells in self._cells.items():
                own = [cells[n] for n in (number, number + 1) if n in cells]
                cells.pop(number, None)
                if own and self.windowing.hears(speaker, roles):
                    named = speaker if roles.by else None
                    found[named].append(estimate(number, own, self.windowing.classifier))
            self._cells, self._next = {speaker: own for speaker, own in self._cells.items() if own}, number + 1
            items = {named: pooled(own) for named, own in found.items()}
            followed = {who: item for who, item in items.items() if who is None or roles.party(who) == "customer"}
            main = max(followed, key=lambda who: followed[who].seconds, default="")
            for named, item in items.items():
                if item.seconds >= LEAST:
                    reading = self._reading(named, item, named in followed, until, roles)
                    # Anger can give one voice a second label, so the customer's are heard together.
                    alert = self._alert(reading.window, pooled([*followed.values()])) if named == main else None
                    yield reading._replace(alert=alert)

    def _reading(self, speaker: str | None, item: Estimate, followed: bool, until: float, roles: Roles) -> Reading:
        self._courses = {who: course for who, course in self._courses.items() if who is None or who in roles.speakers}
        window, rules = self._courses.setdefault(speaker, Course(speaker)).add(item, until), self.windowing.rules
        self._latest.extend([(speaker, item)] if followed else [])
        own = [e for who, e in self._latest if who is not None and roles.party(who) == "customer"]
        own = own or [e for who, e in self._latest if who is None]
        score = rules.score(*np.array([(e.outputs[0], e.seconds / 2) for e in own]).T) if own else 0.0
        return Reading(window, score, rules.level(score))

    def _alert(self, window: Window, heard: Estimate) -> float | None:
        dsat, unnamed = float(heard.outputs[0]), window.speaker is None
        if heard.seconds < _TELLING or dsat < self.windowing.rules.alert or heard.presence <= 0.5:
            return None
        calm, self._alarmed[unnamed] = window.end - self._alarmed[unnamed], window.end
        return dsat if calm > _CALM else None
