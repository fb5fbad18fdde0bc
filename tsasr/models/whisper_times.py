"""When each of Whisper's tokens is said, by where its decoder looks."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

STATES_PER_SECOND = 50
_SMOOTHING = 7  # frames


def token_times(looks: NDArray[np.float32], tokens: int) -> NDArray[np.float64]:
    """The start of each token, and then the last one's end.

    `looks` is the (head, step, frame) attention within the sound. Its last steps chose the tokens and what follows.
    """
    looks = looks / (looks.sum(2, keepdims=True) + 1e-12)
    salience = ((looks - looks.mean(1, keepdims=True)) / (looks.std(1, keepdims=True) + 1e-12))[:, -tokens - 1 :]
    smooth = median_filter(salience.mean(0), (1, _SMOOTHING), mode="mirror")
    return entries(-smooth.astype(np.float64)) / STATES_PER_SECOND


def entries(costs: NDArray[np.float64]) -> NDArray[np.intp]:
    """Dynamic time warping: the column at which the cheapest path from corner to corner enters each row."""
    sums, columns = costs.cumsum(1), np.arange(costs.shape[1])
    totals, came = sums[0], []
    for row, summed in zip(costs[1:], sums[1:], strict=True):
        slanted = np.concatenate([[False], totals[:-1] < totals[1:]])
        offers = totals[columns - slanted] - summed + row
        lowest = np.minimum.accumulate(offers)
        came.append((np.maximum.accumulate(np.where(offers == lowest, columns, 0)), slanted))
        totals = lowest + summed
    found, column = np.zeros(len(costs), np.intp), columns[-1]
    for number, (entered, slanted) in reversed(list(enumerate(came, start=1))):
        found[number] = entered[column]
        column = found[number] - slanted[found[number]]
    return found
