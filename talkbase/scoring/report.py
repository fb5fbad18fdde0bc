"""The result of scoring a set of recordings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from talkbase.scoring.ratio import CONFIDENCE, RESAMPLES, Ratio, bootstrap_interval

_NAMES_IN_A_NOTE = 5


class Counts(Protocol):
    """Error counts of one recording or of several."""

    def ratios(self) -> dict[str, Ratio]:
        """The rates that derive from the counts, by name."""

    def counts(self) -> dict[str, Any]:
        """The counts, as JSON values."""


CountsT = TypeVar("CountsT", bound=Counts)


@dataclass(frozen=True)
class Report(Generic[CountsT]):
    """Error counts by recording id, their sum, and how they were counted.

    `notes` names the recordings that one of the inputs lacks, and says what was done with them.
    """

    recordings: Mapping[str, CountsT]
    total: CountsT
    protocol: Mapping[str, str | float]
    notes: tuple[str, ...] = ()

    @property
    def rates(self) -> dict[str, float | None]:
        """The total rates, by name."""
        return _rates(self.total)

    def intervals(self, seed: int = 0) -> dict[str, tuple[float, float] | None]:
        """The bootstrap interval of each total rate."""
        ratios = [counts.ratios() for counts in self.recordings.values()]
        return {name: bootstrap_interval([ratio[name] for ratio in ratios], seed) for name in self.total.ratios()}

    def as_json(self, seed: int = 0) -> dict[str, Any]:
        """The whole report as JSON values, with the total rates at the top level."""
        return {
            **_summary(self.total),
            "intervals": self.intervals(seed),
            "bootstrap": {"confidence": CONFIDENCE, "resamples": RESAMPLES, "seed": seed},
            "protocol": dict(self.protocol),
            "notes": list(self.notes),
            "recordings": {recording: _summary(counts) for recording, counts in self.recordings.items()},
        }


def notes_on(cases: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """One line for each case that applies to any recording, with the first few ids."""
    lines = []
    for case, recordings in cases.items():
        if recordings:
            more = len(recordings) - _NAMES_IN_A_NOTE
            names = ", ".join(sorted(recordings)[:_NAMES_IN_A_NOTE])
            lines.append(f"{case}: {names}" + (f" and {more} more" if more > 0 else ""))
    return tuple(lines)


def _rates(counts: Counts) -> dict[str, float | None]:
    return {name: ratio.value for name, ratio in counts.ratios().items()}


def _summary(counts: Counts) -> dict[str, Any]:
    return {**_rates(counts), "counts": counts.counts()}
