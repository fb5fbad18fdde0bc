"""Agglomerative clustering under a judge."""

from collections.abc import Callable

import numpy as np

from eend.linking.groups import Floats, Groups, Indices, Side, evidence

Verdict = Callable[[Floats], Floats]

_BLOCK = 200  # groups that are compared each with each
_LARGEST_TABLE = 500
_SURE = 1.5  # log odds; within a block only such merges are made, unless that leaves too many groups


def renumbered(labels: Indices) -> Indices:
    return ((np.bincount(labels) > 0).cumsum() - 1)[labels]


class Table:
    """The evidence on every pair of groups, kept up to date while they merge."""

    def __init__(self, groups: Groups) -> None:
        self.labels = np.arange(len(groups))
        self.alive = np.ones(len(groups), bool)
        self._norms = groups.norms
        self._totals = groups.totals.copy()
        self._pairs = np.dstack([groups.voices @ groups.voices.T, groups.links.toward(self.labels, self.labels)])

    def clues(self, rows: Indices, columns: Indices) -> Floats:
        """(..., clue) for the pairs that `rows` and `columns` broadcast to."""
        left, right = (Side(self._pairs[index, index, 0], self._totals[index]) for index in (rows, columns))
        pairs = self._pairs[rows, columns]
        return evidence(left, right, pairs[..., 0], pairs[..., 1:], self._norms)

    def merge(self, kept: int, absorbed: int) -> None:
        self._totals[kept] += self._totals[absorbed]
        self._pairs[kept] += self._pairs[absorbed]
        self._pairs[:, kept] += self._pairs[:, absorbed]
        self.labels[self.labels == absorbed] = kept
        self.alive[absorbed] = False


def agglomerate(table: Table, judge: Verdict, threshold: float) -> Indices:
    """Merge the likeliest pair again and again, while its log odds exceed `threshold`."""
    count = len(table.labels)
    odds = np.full((count, count), -np.inf, np.float32)
    rows, columns = np.triu_indices(count, 1)
    odds[rows, columns] = odds[columns, rows] = judge(table.clues(rows, columns))
    while odds.max() > threshold:
        kept, absorbed = divmod(int(odds.argmax()), count)
        table.merge(kept, absorbed)
        others = np.flatnonzero(table.alive)
        odds[kept, others] = odds[others, kept] = judge(table.clues(np.array([kept]), others))
        odds[kept, kept] = odds[absorbed] = odds[:, absorbed] = -np.inf
    return renumbered(table.labels)


def merge(groups: Groups, judge: Verdict, threshold: float) -> Indices:
    """A label for each group. Many groups are first merged block by block, so that the work grows linearly."""
    bar = max(threshold, _SURE)
    while len(groups) > _BLOCK:
        labels = np.empty(len(groups), np.intp)
        for block in np.array_split(np.arange(len(groups)), -(-len(groups) // _BLOCK)):
            labels[block] = block[0] + agglomerate(Table(groups.take(block)), judge, bar)
        labels = renumbered(labels)
        if labels.max() < 0.8 * len(groups):
            return merge(groups.joined(labels), judge, threshold)[labels]
        if len(groups) <= _LARGEST_TABLE:
            break
        bar -= 1
    return agglomerate(Table(groups), judge, threshold)
