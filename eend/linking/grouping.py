"""From one signal's pieces to its speakers, and to one speaker more or fewer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from eend.linking.groups import Floats, Groups, Indices, Total
from eend.linking.merging import Table, Verdict, merge, renumbered
from eend.linking.sorting import piece_odds, resort

_SPLITS = 2
# A group with this many seconds of speech is a speaker unless its log odds of being another exceed this. A few
# odd words are seldom a new person. Joining two real speakers costs more than it gains while the evidence is young.
_SECONDS = (1.0, 6.0, 15.0, 40.0, 120.0)
_DOUBT = (-2.5, 0.0, 1.5, 1.5, 0.0)
_MEETING = 4  # speakers; among so many, two are often alike and each says less, so seconds count double
_BLEND_ALONE, _BLEND_SHARE = 0.25, 0.04  # a blend is alone for less of its time, and has less of all speech
_DUET = 0.25  # two who each talk over the other for this share of all speech are two, however blurred their voices
_STRAY = 0.45  # the share of a group that must suit others
_TYPICAL = 300.0  # seconds of speech; in more, odd words add up, so a group must be larger to count as large


@dataclass(frozen=True)
class Grouping:
    """A speaker, numbered from 0, for each piece."""

    pieces: Groups
    labels: Indices
    judge: Verdict

    @classmethod
    def find(cls, pieces: Groups, judge: Verdict) -> "Grouping":
        """Merge what clearly belongs together, let pieces move, merge again, and break up doubtful groups.

        Last, try to split a speaker, since an early wrong merge hides two voices in one.
        """
        labels = merge(pieces, judge, max(_DOUBT))
        for _ in range(2):
            moved = resort(pieces, before := labels, judge)
            labels = merge(pieces.joined(moved), judge, max(_DOUBT))[moved]
            if (labels == before).all():
                break
        grouping = cls(pieces, labels, judge)
        while grouping.speakers > 1:
            seconds = grouping._seconds()
            doubtful = np.flatnonzero(grouping._doubtful())
            doubtful = doubtful if len(doubtful) else grouping._oddments()
            if not len(doubtful):
                break
            grouping = grouping._without(doubtful[seconds[doubtful].argmin()])
        if (grouping.labels != before).any() or (moved != before).any():
            grouping = replace(grouping, labels=resort(pieces, grouping.labels, judge))
        for _ in range(min(_SPLITS, len(pieces) - grouping.speakers)):
            _, split = grouping.more()
            if split._odds[-1].max() > 0 or split._doubtful().any() or len(split._oddments()):
                break
            grouping = split
        return grouping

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
        gain, labels = max(splits, key=lambda split: split[0])
        return gain, self._settled(labels)

    def _seconds(self, kind: Total = Total.SECONDS) -> Floats:
        return np.bincount(self.labels, self.pieces.totals[:, kind]).astype(np.float32)

    def _doubtful(self) -> NDArray[np.bool_]:
        """(speaker,): those who are too brief, too like the others, or only the sound of two others at once."""
        seconds = self._seconds()
        together = seconds - self._seconds(Total.SECONDS_ALONE)
        if self.speakers == 2 and together.min() > max(_SECONDS[0], _DUET * seconds.sum()):
            return np.zeros(2, np.bool_)
        standing = seconds * min(_TYPICAL / seconds.sum(), 1) ** 0.5 * (2 if self.speakers >= _MEETING else 1)
        allowed = expit(np.interp(standing, _SECONDS, _DOUBT))
        blend = (self._seconds(Total.SECONDS_ALONE) < _BLEND_ALONE * seconds) & (seconds < _BLEND_SHARE * seconds.sum())
        return (seconds < _SECONDS[0]) | (self._familiarity() > allowed) | (blend & (self.speakers > 2))

    def _oddments(self) -> Indices:
        """In a long recording, the small groups whose pieces could each as well be of someone who talks much."""
        seconds = self._seconds()
        small = seconds < _BLEND_SHARE * seconds.sum()
        chosen = np.flatnonzero(small[self.labels])
        if seconds.sum() < _TYPICAL or small.all() or not len(chosen):
            return np.zeros(0, np.intp)
        chances = expit(piece_odds(self.pieces, self.labels, chosen, self.judge)[:, ~small].max(axis=1))
        stray = np.bincount(self.labels[chosen], chances * self.pieces.totals[chosen, Total.SECONDS], self.speakers)
        return np.flatnonzero(stray > _STRAY * seconds)

    @cached_property
    def _odds(self) -> Floats:
        """(speaker, speaker): the log odds that the two are one."""
        everyone = np.arange(self.speakers)
        odds = self.judge(Table(self.pieces.joined(self.labels)).clues(everyone[:, None], everyone))
        np.fill_diagonal(odds, -np.inf)
        return odds

    def _familiarity(self) -> Floats:
        """(speaker,): the chance of being one of the speakers who talk more."""
        seconds = self._seconds()
        return (expit(self._odds) * (seconds[:, None] <= seconds)).sum(axis=1)

    def _without(self, speaker: int) -> "Grouping":
        chosen = np.flatnonzero(self.labels == speaker)
        odds = piece_odds(self.pieces, self.labels, chosen, self.judge)
        odds[:, speaker] = -np.inf
        labels = self.labels.copy()
        labels[chosen] = odds.argmax(axis=1)
        return replace(self, labels=renumbered(labels))

    def _split(self, speaker: int) -> tuple[float, Indices]:
        """Halve a speaker along the direction in which their pieces differ most: the gain, and all the labels."""
        chosen = np.flatnonzero(self.labels == speaker)
        voices, weights = self.pieces.voices[chosen], self.pieces.totals[chosen, Total.WEIGHT, None]
        spread = voices - weights * voices.sum(axis=0) / weights.sum()
        along = spread @ np.linalg.svd(spread, full_matrices=False).Vh[0]
        sides = np.zeros(len(chosen), np.intp)
        sides[np.argsort(along)[: np.clip(np.sum(along < 0), 1, len(chosen) - 1)]] = 1
        halves = replace(self, pieces=self.pieces.take(chosen))._settled(sides)
        labels = self.labels.copy()
        labels[chosen[halves.labels == 1]] = self.speakers
        return float(halves._seconds().min() * expit(-halves._odds[0, 1])), labels

    def _settled(self, labels: Indices) -> "Grouping":
        """With these labels, after the pieces have moved, unless that would leave a speaker with none."""
        settled = resort(self.pieces, labels, self.judge)
        return replace(self, labels=settled if settled.max() == labels.max() else labels)
