"""From one signal's pieces to its speakers, and to one speaker more or fewer."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from eend.linking.groups import Floats, Groups, Indices, Total
from eend.linking.merging import Table, Verdict, merge, renumbered
from eend.linking.sorting import piece_odds, resort

_CLEAR = 2.0  # log odds
# A group with this many seconds of speech is a speaker unless its log odds of being another exceed this. A few
# odd words are seldom a new person. Joining two real speakers costs more than it gains while the evidence is young.
_SECONDS = (1.0, 6.0, 15.0, 40.0, 120.0)
_DOUBT = (-2.2, -0.3, 1.0, 1.0, 0.0)


@dataclass(frozen=True)
class Grouping:
    """A speaker, numbered from 0, for each piece."""

    pieces: Groups
    labels: Indices
    judge: Verdict

    @classmethod
    def find(cls, pieces: Groups, judge: Verdict) -> "Grouping":
        """Merge what clearly belongs together, let pieces move, merge again, and break up doubtful groups."""
        labels = merge(pieces, judge, _CLEAR)
        for _ in range(2):
            labels = resort(pieces, labels, judge)
            labels = merge(pieces.joined(labels), judge, max(_DOUBT))[labels]
        grouping = cls(pieces, labels, judge)
        while grouping.speakers > 1:
            seconds = grouping._seconds()
            allowed = expit(np.interp(seconds, _SECONDS, _DOUBT))
            doubtful = np.flatnonzero((grouping._familiarity() > allowed) | (seconds < _SECONDS[0]))
            if not len(doubtful):
                break
            grouping = grouping._without(doubtful[seconds[doubtful].argmin()])
        return replace(grouping, labels=resort(pieces, grouping.labels, judge))

    @property
    def speakers(self) -> int:
        return int(self.labels.max()) + 1

    def fewer(self) -> tuple[float, "Grouping"]:
        """The grouping with one speaker less that puts the fewest seconds in doubt, and those seconds."""
        costs = self._seconds() * (1 - self._familiarity().clip(max=1))
        return float(costs.min()), self._without(int(costs.argmin()))

    def more(self) -> tuple[float, "Grouping"]:
        """The grouping with one speaker more that gains the most seconds of a voice apart, and those seconds."""
        splits = (self._split(int(speaker)) for speaker in np.flatnonzero(np.bincount(self.labels) > 1))
        return max(splits, key=lambda split: split[0])

    def _seconds(self) -> Floats:
        return np.bincount(self.labels, self.pieces.totals[:, Total.SECONDS]).astype(np.float32)

    def _odds(self) -> Floats:
        """(speaker, speaker): the log odds that the two are one."""
        everyone = np.arange(self.speakers)
        odds = self.judge(Table(self.pieces.joined(self.labels)).clues(everyone[:, None], everyone))
        np.fill_diagonal(odds, -np.inf)
        return odds

    def _familiarity(self) -> Floats:
        """(speaker,): the chance of being one of the speakers who talk more."""
        seconds = self._seconds()
        return (expit(self._odds()) * (seconds[:, None] <= seconds)).sum(axis=1)

    def _without(self, speaker: int) -> "Grouping":
        chosen = np.flatnonzero(self.labels == speaker)
        odds = piece_odds(self.pieces, self.labels, chosen, self.judge)
        odds[:, speaker] = -np.inf
        labels = self.labels.copy()
        labels[chosen] = odds.argmax(axis=1)
        return replace(self, labels=renumbered(labels))

    def _split(self, speaker: int) -> tuple[float, "Grouping"]:
        """Halve a speaker along the direction in which their pieces differ most."""
        chosen = np.flatnonzero(self.labels == speaker)
        voices, weights = self.pieces.voices[chosen], self.pieces.totals[chosen, Total.WEIGHT, None]
        spread = voices - weights * voices.sum(axis=0) / weights.sum()
        along = spread @ np.linalg.svd(spread, full_matrices=False).Vh[0]
        labels = self.labels.copy()
        labels[chosen[np.argsort(along)[: np.clip(np.sum(along < 0), 1, len(chosen) - 1)]]] = self.speakers
        settled = resort(self.pieces, labels, self.judge)
        split = replace(self, labels=settled if settled.max() == self.speakers else labels)
        return float(split._seconds()[[speaker, -1]].min() * expit(-split._odds()[speaker, -1])), split
