"""Which of a recording's channels to use."""

import math

import numpy as np
import torch
from numpy.typing import NDArray

from talkbase.signal import Spool
from talklab.features import MelPower

_BLOCK = 30  # seconds
_DEAD = 10**-4.5  # of the strongest channel's power
_COPY = 0.995  # the correlation at which a channel only repeats another
_FEW, _KEPT = 8, 0.8  # of more than so few channels, this share is kept
_BANDS = 24


def distinct_channels(spool: Spool) -> list[int]:
    """Those that are neither dead nor a copy of an earlier one, at any gain or polarity.

    They are compared by their differences from sample to sample, since close microphones agree at low frequencies.
    """
    products = np.zeros((spool.channels, spool.channels))
    for start in range(0, math.ceil(spool.duration), _BLOCK):
        changes = np.diff(spool.read(start, start + _BLOCK))
        products += changes @ changes.T
    powers, chosen = products.diagonal(), list[int]()
    for channel in np.flatnonzero(powers > _DEAD * powers.max()).tolist():
        if all(products[channel, other] ** 2 < _COPY**2 * powers[channel] * powers[other] for other in chosen):
            chosen.append(channel)
    return chosen or [0]


def best_channels(spool: Spool, channels: list[int], most: int) -> list[int]:
    """Up to `most` of the `channels`, in their order."""
    count = min(most, len(channels) if len(channels) <= _FEW else math.ceil(_KEPT * len(channels)))
    if count == len(channels):
        return channels
    return sorted(channels[index] for index in np.argsort(-_envelope_variance(spool, channels))[:count])


def _envelope_variance(spool: Spool, channels: list[int]) -> NDArray[np.float32]:
    """Wolf and Nadeu (2014): noise and reverberation fill the dips in each band's envelope."""
    mel, total = MelPower(_BANDS), torch.zeros(len(channels))
    for start in range(0, math.ceil(spool.duration), _BLOCK):
        block = torch.from_numpy(spool.read(start, start + _BLOCK)[channels])
        powers = torch.stack([mel(samples - samples.mean()) for samples in block])
        envelopes = (powers / (powers.mean(1, keepdim=True) + 1e-30)) ** (1 / 3)
        # A channel that drops out would have the deepest dips of all.
        sounding = (block.diff() != 0).sum(1)
        variances = envelopes.var(1, correction=0) / (envelopes.mean(1) ** 2 + 1e-30)
        variances *= (sounding >= 0.5 * sounding.max())[:, None]
        total += (variances / (variances.amax(0) + 1e-30)).sum(1)
    return total.numpy()


def taken(spool: Spool, channels: list[int]) -> Spool:
    if channels == list(range(spool.channels)):
        return spool
    return Spool(spool.read(start, start + _BLOCK)[channels] for start in range(0, math.ceil(spool.duration), _BLOCK))
