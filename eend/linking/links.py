"""What joins pairs of groups. A call has few, and scipy's sparse arrays would spend their time on checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


def summed(labels: Indices, rows: Floats) -> Floats:
    """(label, column): the sum of the (item, column) `rows` under each label. No label up to the largest is unused."""
    counts = np.bincount(labels)
    return np.add.reduceat(rows[np.argsort(labels, kind="stable")], counts.cumsum() - counts)


class Links(NamedTuple):
    """The pairs that anything joins, each in both orders, and sorted."""

    left: Indices
    right: Indices
    values: Floats
    """(pair, `Link`)."""

    @classmethod
    def of(cls, matrices: Sequence[sparse.csr_array]) -> "Links":
        """From a symmetric matrix for each `Link`."""
        left = np.concatenate([np.repeat(np.arange(m.shape[0]), np.diff(m.indptr)) for m in matrices])
        kinds = np.eye(len(matrices), dtype=np.float32)
        values = np.concatenate([m.data[:, None] * kind for m, kind in zip(matrices, kinds, strict=True)])
        right = np.concatenate([m.indices for m in matrices])
        return cls(left, right, values.astype(np.float32)).joined(np.arange(matrices[0].shape[0]))

    def joined(self, labels: Indices) -> "Links":
        """Those between the larger groups that `labels` make."""
        pairs, index = np.unique(labels[self.left] * len(labels) + labels[self.right], return_inverse=True)
        return Links(*np.divmod(pairs, len(labels)), summed(index, self.values))

    def take(self, chosen: Indices) -> "Links":
        """Those among the `chosen`, which are in rising order and are numbered anew."""
        left, right, values = self._from(chosen)
        places = np.searchsorted(chosen, right).clip(max=len(chosen) - 1)
        kept = chosen[places] == right
        return Links(left[kept], places[kept], values[kept])

    def toward(self, chosen: Indices, labels: Indices) -> Floats:
        """(chosen, label, `Link`): the sums of all that joins each of the `chosen` to those of each label."""
        left, right, values = self._from(chosen)
        sums = np.zeros((len(chosen), labels.max() + 1, values.shape[1]), np.float32)
        np.add.at(sums, (left, labels[right]), values)
        return sums

    def _from(self, chosen: Indices) -> "Links":
        """Those whose `left` is chosen, with its place among the `chosen` for it."""
        firsts = np.searchsorted(self.left, chosen)
        counts = np.searchsorted(self.left, chosen, "right") - firsts
        pairs = np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)
        return Links(np.repeat(np.arange(len(chosen)), counts), self.right[pairs], self.values[pairs])
