"""Which of a separator's two outputs is one talker's, window by window.

A separator trained with PIT gives its outputs in any order. Three things tell the order: who talks alone in the window,
how each output sounds, and which order continues the window before.
"""

import numpy as np
from numpy.typing import NDArray

from talkbase.signal import Samples
from talklab.activity import Activity, Classes
from talklab.speakers.encoder import Vectors, unit

Floats = NDArray[np.floating]

_ALONE = 0.04  # log odds for each loud frame in which one talks alone, and all of it is in one output
_VOICE = 8.0  # for each unit of cosine
_CONTINUES = 3.0  # for windows that agree wholly
_STRANGER = 0.25  # the cosine at which a voice is as likely the talker's as not
_ENOUGH = 75  # frames that an output must hold for its sound to count fully


def held(powers: Floats) -> NDArray[np.bool_]:
    """From (window, output, frame) powers to the frames in which each output holds speech of its own."""
    total = powers.sum(1, keepdims=True)
    return (powers > 0.2 * total) & (total > 3e-3 * np.percentile(total, 90))


def by_turns(powers: Floats, activity: Classes) -> Floats:
    """(window,) log odds that the first output is the talker's, given the (window, frame) classes."""
    total = powers.sum(1) + 1e-12
    lead = (powers[:, 0] - powers[:, 1]) / total * np.minimum(np.sqrt(10 * total / total.mean()), 1)
    return _ALONE * (lead * ((activity == Activity.TARGET) * 1.0 - (activity == Activity.OTHER))).sum(1)


def by_voice(embeddings: Vectors, frames: Floats, own: Vectors | None, rivals: Vectors | None) -> Floats:
    """The same from (window, output, dimension) embeddings of that many `frames`, and the voices that are known."""
    ours, theirs = (np.full(frames.shape, _STRANGER) if v is None else embeddings @ v for v in (own, rivals))
    fit = (ours - theirs) * np.minimum(frames / _ENOUGH, 1)
    return _VOICE * (fit[:, 0] - fit[:, 1])


def agreements(outputs: Samples) -> Floats:
    """(window - 1,), from -1 to 1: how far half-overlapping (window, output, sample) have one order."""
    early, late = np.split(outputs[:, 0] - outputs[:, 1], 2, axis=1)
    return np.einsum("ws,ws->w", unit(late[:-1]), unit(early[1:]))


def best_path(odds: Floats, agreement: Floats) -> NDArray[np.intp]:
    """(window,): the talker's output, by the Viterbi algorithm."""
    sign = np.array([0.5, -0.5])
    scores, came_from = odds[0] * sign, []
    for here, same in zip(odds[1:], agreement, strict=True):
        ways = scores + 2 * _CONTINUES * same * np.outer(sign, sign)
        came_from.append(ways.argmax(1))
        scores = ways.max(1) + here * sign
    path = [scores.argmax()]
    for row in reversed(came_from):
        path.append(row[path[-1]])
    return np.array(path[::-1])
