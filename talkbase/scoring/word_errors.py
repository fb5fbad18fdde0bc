"""Counts of word errors."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from talkbase.scoring.ratio import Ratio


@dataclass(frozen=True)
class WordErrors:
    """The counts of one metric. `words` is the length of the reference."""

    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "WordErrors") -> "WordErrors":
        return WordErrors(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def __radd__(self, zero: int) -> "WordErrors":
        return self if zero == 0 else NotImplemented

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float | None:
        """In percent."""
        return Ratio(self.errors, self.words).value


@dataclass(frozen=True)
class TranscriptErrors:
    """The counts of each metric that was asked for, as in `errors["cpwer"]`. They add up over recordings."""

    metrics: Mapping[str, WordErrors]

    def __getitem__(self, metric: str) -> WordErrors:
        return self.metrics[metric]

    def __add__(self, other: "TranscriptErrors") -> "TranscriptErrors":
        return TranscriptErrors({metric: errors + other[metric] for metric, errors in self.metrics.items()})

    def __radd__(self, zero: int) -> "TranscriptErrors":
        return self if zero == 0 else NotImplemented

    def ratios(self) -> dict[str, Ratio]:
        return {metric: Ratio(errors.errors, errors.words) for metric, errors in self.metrics.items()}

    def counts(self) -> dict[str, Any]:
        return {metric: {"errors": errors.errors, **asdict(errors)} for metric, errors in self.metrics.items()}
