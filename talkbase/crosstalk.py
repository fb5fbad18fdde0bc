"""Parties and their crosstalk, told from the channels' levels. `levels` are (channel, frame), in dB."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d, maximum_filter1d, median_filter

from talkbase.signal import Samples, to_samples

FRAME = 0.02  # seconds
_APART_DB = 15.0  # the level difference between two parties' channels swings by more than this
_LEAST_SPEECH = 0.3  # seconds
LONGEST_ECHO = 0.6  # seconds
_MARGIN_DB = 5.0  # a party's own speech exceeds the expected crosstalk, and the noise, by this
_SOFTEST_DB = 25.0  # below its loud level, what a channel holds while others talk is background
_DECAY_DB = 120.0  # per second, of crosstalk that has crossed a room


def _frames(seconds: float) -> int:
    return to_samples(seconds, 1 / FRAME)


def loud_level(levels: Samples) -> Samples:
    """The level of loud speech: that of the loudest 2 % or two seconds, unless there is only a word or two."""
    count = levels.shape[-1]
    ranks = [count - 1 - min(count // 50, _frames(2)), max(count - 1 - _frames(_LEAST_SPEECH / 2), 0)]
    ordered = np.partition(levels, ranks, axis=-1)
    return np.maximum(ordered[..., ranks[0]], ordered[..., ranks[1]] - 10)


def _smoothed(levels: Samples, seconds: float) -> Samples:
    """Levels of the power averaged over `seconds`."""
    power = 10 ** (levels.astype(np.float64) / 10)
    return (10 * np.log10(convolve1d(power, np.full(_frames(seconds), 1 / _frames(seconds))))).astype(np.float32)


def _leads(levels: Samples) -> Samples:
    """(ours, theirs): by how much our channel exceeds theirs in the frames where it does so most, while loud."""
    levels = _smoothed(levels, 0.3)
    leads = np.full((len(levels), len(levels)), -np.inf, np.float32)
    for ours, loud in enumerate(levels > loud_level(levels)[:, None] - 12):
        if loud.sum() >= _frames(_LEAST_SPEECH):
            leads[ours] = np.percentile(levels[ours, loud] - levels[:, loud], 70, axis=1)
    return leads


def _balances(levels: Samples) -> Samples:
    """(ours, theirs): the difference halfway between the two leads, at which channels are level but for their gains."""
    leads = _leads(levels).clip(min=-200)
    return (leads - leads.T) / 2


def talking(levels: Samples) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For two channels, the frames in which only the second talks, echo included, and those in which both do."""
    balance = _balances(levels)[0, 1]
    levels = _smoothed(levels, 0.3)
    loud = levels > loud_level(levels)[:, None] - 20
    lag = _frames(LONGEST_ECHO) | 1
    recent = maximum_filter1d(levels[1], lag, origin=lag // 2)
    alone = (recent > loud_level(levels[1]) - 20) & (levels[0] < recent + balance - _MARGIN_DB)
    alone &= ~maximum_filter1d(loud[0] & (levels[0] > recent + balance - _MARGIN_DB), 2 * lag)
    return alone, loud.all(axis=0) & (np.abs(levels[0] - levels[1] - balance) < _MARGIN_DB)


def separate_parties(levels: Samples) -> list[int]:
    """The channels that each belong to a party, leaving out those that repeat an earlier one.

    Of two parties' channels each leads in turn. Microphones in one scene rise and fall together, whatever their gains.
    """
    leads, parties = _leads(levels), [0]
    for channel in range(1, len(levels)):
        if all(leads[channel, party] + leads[party, channel] > _APART_DB for party in parties):
            parties.append(channel)
    return parties


def own_speech(levels: Samples) -> NDArray[np.bool_]:
    """(channel, frame): false where others talk and a channel holds no more than their crosstalk."""
    balances = _balances(levels)
    levels = _smoothed(levels, 0.1)
    background = np.maximum(np.percentile(levels, 5, axis=1) + _MARGIN_DB, loud_level(levels) - _SOFTEST_DB)
    crosstalk = np.full(levels.shape, -np.inf)
    for ours, theirs in permutations(range(len(levels)), 2):
        ceiling = _crosstalk(levels[ours], levels[theirs], balances[ours, theirs])
        crosstalk[ours] = np.maximum(crosstalk[ours], ceiling)
    own = levels > np.maximum(crosstalk, background[:, None])
    # Lone frames are crosstalk's peaks. Round the rest, soft beginnings and endings are let through.
    own = maximum_filter1d(median_filter(own, size=(1, _frames(0.22)), mode="nearest"), _frames(0.34), axis=1)
    talkers = maximum_filter1d(own, _frames(2 * LONGEST_ECHO), axis=1)
    return own | (talkers.sum(axis=0) == talkers)


def _crosstalk(ours: Samples, theirs: Samples, balance: float) -> NDArray[np.float64]:
    """(frame,): the level that our channel may reach from their speech alone."""
    speaking = np.flatnonzero((theirs > loud_level(theirs) - 20) & (ours - theirs < balance))
    if len(speaking) < _frames(_LEAST_SPEECH):
        return theirs.astype(np.float64) + balance
    ratios = (ours.take(speaking + lag, mode="clip") - theirs[speaking] for lag in range(_frames(LONGEST_ECHO)))
    quartiles = np.array([np.percentile(ratio, [25, 50, 75]) for ratio in ratios])
    lag = int((quartiles[:, 2] - quartiles[:, 0]).argmin())
    echo = maximum_filter1d(np.pad(theirs, (lag, 0), mode="edge")[: len(theirs)], 3)
    slope = np.arange(len(echo)) * _DECAY_DB * FRAME
    return np.maximum.accumulate(echo + slope) - slope + min(quartiles[lag, 1] + _MARGIN_DB, balance)
