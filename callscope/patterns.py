"""A call's pace and turn-taking, matched against those of good calls by dynamic time warping."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from callscope.results import Document, Exchange, Part

PHASES = ("opening", "middle", "close")
MAX_TEMPLATES = 24

_EDGE = 0.2  # the share of the exchanges that open a call, and that close it
_STEPS = 8  # the most in a phase; neighbours are averaged
_NEAREST = 3


class Trait(NamedTuple):
    """A difference of `scale` counts half. `more` and `less` say what each sign means; an empty one does no harm."""

    scale: float
    weight: float
    more: str
    less: str = ""


TRAITS = {
    "agent_rate": Trait(2.2, 0.75, "the agent speaks fast", "the agent speaks slowly"),
    "customer_rate": Trait(2.2, 0.75, "the customer speaks fast", "the customer speaks slowly"),
    "agent_seconds": Trait(1.2, 0.5, "the agent talks at length", "the agent is curt"),
    "customer_seconds": Trait(1.0, 1, "the customer talks at length"),
    "agent_delay": Trait(2.0, 2.5, "the agent is slow to answer"),
    "customer_delay": Trait(4.0, 0.5, "the customer is slow to answer"),
    "cross_over": Trait(0.6, 2.5, "the two talk over each other"),
}
_SCALES, _WEIGHTS = np.array([trait[:2] for trait in TRAITS.values()], float).T
_TWO_SIDED = np.array([bool(trait.less) for trait in TRAITS.values()])
_LOGARITHMIC = np.array([name.endswith("seconds") for name in TRAITS])

Steps = Annotated[list[Exchange], Field(min_length=1, max_length=_STEPS)]


class Pattern(Part):
    recording: str | None = None
    opening: Steps
    middle: Steps
    close: Steps

    @classmethod
    def of(cls, exchanges: Sequence[Exchange], recording: str | None = None) -> "Pattern":
        edge = max(round(_EDGE * len(exchanges)), 1)
        parts = exchanges[:edge], exchanges[edge:-edge] or exchanges, exchanges[-edge:]
        return cls(recording=recording, **dict(zip(PHASES, map(_shortened, parts), strict=True)))

    @cached_property
    def arrays(self) -> list[NDArray[np.float64]]:
        """Each phase as (step, trait), in units of the scales, with NaN for what is unknown."""
        values = (_values(getattr(self, phase)) for phase in PHASES)
        return [np.where(_LOGARITHMIC, np.log1p(np.abs(own)), own) / _SCALES for own in values]


def _values(exchanges: Sequence[Exchange]) -> NDArray[np.float64]:
    return np.array([[getattr(exchange, name) for name in TRAITS] for exchange in exchanges], float)


def _shortened(exchanges: Sequence[Exchange]) -> list[Exchange]:
    if len(exchanges) <= _STEPS:
        return list(exchanges)
    parts = np.array_split(_values(exchanges), _STEPS)
    sums, counts = np.array([(np.nansum(part, axis=0), np.isfinite(part).sum(axis=0)) for part in parts]).swapaxes(0, 1)
    means = np.where(counts, sums / counts.clip(min=1), np.array(None)).tolist()
    return [Exchange(**dict(zip(TRAITS, values, strict=True))) for values in means]


def _usual(agent: float, customer: float) -> Exchange:
    calm = {"agent_rate": 4.2, "customer_rate": 4.0, "agent_delay": 1.0, "customer_delay": 1.5, "cross_over": 0.1}
    return Exchange(agent_seconds=agent, customer_seconds=customer, **calm)


class Templates(Document):
    patterns: list[Pattern] = Field(min_length=1, max_length=MAX_TEMPLATES)

    @classmethod
    def default(cls) -> "Templates":
        """A greeting and a request; questions, and then an explanation; a brief farewell. It is set by rule."""
        phases = [_usual(4, 8), _usual(3, 5)], [_usual(2.5, 5), _usual(6, 4)], [_usual(4, 3), _usual(2.5, 2)]
        return cls(patterns=[Pattern(**dict(zip(PHASES, phases, strict=True)))])  # type: ignore[arg-type]

    def departures(self, pattern: Pattern) -> NDArray[np.float64]:
        """(phase, trait, more or less): shares that add up to a distance from 0 to 1, from the nearest templates.

        A call is not compared with the template that was made of it.
        """
        others = [p for p in self.patterns if p.recording != pattern.recording] or self.default().patterns
        found = (np.array([warp(*pair) for pair in zip(pattern.arrays, other.arrays, strict=True)]) for other in others)
        return np.mean(sorted(found, key=np.sum)[:_NEAREST], axis=0) / len(PHASES)


def warp(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> NDArray[np.float64]:
    """(trait, more or less): the mean cost on the cheapest alignment of two (step, trait) sequences.

    A step along both counts twice (Sakoe and Chiba, 1978), so every path has the same total weight.
    """
    gaps = np.nan_to_num(ours[:, None] - theirs)
    sided = np.stack([gaps.clip(min=0), gaps.clip(max=0) * _TWO_SIDED], axis=-1) ** 2
    parts = sided / (1 + sided) * (_WEIGHTS / _WEIGHTS.sum())[:, None]
    best: dict[tuple[int, int], tuple[float, tuple[tuple[int, int], ...]]] = {(-1, -1): (0.0, ())}
    for i, row in enumerate(parts.sum(axis=(2, 3)).tolist()):
        for j, cost in enumerate(row):
            moves = ((best.get(cell), n) for cell, n in (((i - 1, j - 1), 2), ((i - 1, j), 1), ((i, j - 1), 1)))
            best[i, j] = min((before[0] + n * cost, before[1] + ((i, j),) * n) for before, n in moves if before)
    return parts[tuple(np.transpose(best[len(ours) - 1, len(theirs) - 1][1]))].mean(axis=0)
