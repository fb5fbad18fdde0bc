"""What a recording's channels hold: one scene to be mixed, or one party each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from talkbase.signal import RATE, SILENT_DB, Samples, Signal, Spool, frame_levels, to_samples
from talkbase.turns import Turn

_FRAME = 0.02  # seconds
_BLOCK = 30  # seconds
_LEVEL_DB = -20.0  # of the loud frames, after normalizing
_DEAD_DB = 45.0  # a channel this far below the loudest carries nothing of its own
_APART_DB = 15.0  # the level difference between two parties' channels swings by more than this
_LEAST_SPEECH = 0.5  # seconds
_ECHO = 0.5  # seconds by which crosstalk may lag
_MARGIN_DB = 5.0  # a party's own speech exceeds the expected crosstalk by this


@dataclass(frozen=True)
class Scene:
    """A recording ready for the models, at a standard level and with no DC offset.

    `sides` holds each party's channel with the others' crosstalk muted, or else just `mix`.
    """

    mix: Signal
    sides: tuple[Signal, ...]

    @classmethod
    def of(cls, spool: Spool, separate: bool | None = None) -> "Scene":
        """`separate` says whether each channel is one party's. By default the channels' levels decide."""
        means, covariance, levels = _survey(spool)
        loud = _loud_level(levels)
        live = np.flatnonzero(loud >= loud.max() - _DEAD_DB)
        polarity = np.where(covariance[loud.argmax()] < 0, -1.0, 1.0)
        weights = np.zeros(spool.channels)
        weights[live] = polarity[live] * polarity[live[0]]
        mix = _normalized(spool, weights, means)
        parties = live[_separate_parties(levels[live])] if separate is None and len(live) > 1 else live
        if separate is False or len(parties) < 2:
            return cls(mix, (mix,))
        gates = _own_speech(levels[parties])
        sides = (_normalized(spool, np.eye(spool.channels)[channel], means) for channel in parties)
        return cls(mix, tuple(_gated(side, gate) for side, gate in zip(sides, gates, strict=True)))

    def place(self, turns: Sequence[Turn]) -> list[tuple[Turn, ...]]:
        """Each side's turns. A speaker belongs to the side that is loudest during their turns."""
        if len(self.sides) == 1:
            return [tuple(turns)]
        energy: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(self.sides)))
        for turn in turns:
            end = min(turn.end, turn.start + _BLOCK)
            energy[turn.speaker] += [np.square(side.read(turn.start, end)).sum() for side in self.sides]
        return [tuple(t for t in turns if energy[t.speaker].argmax() == side) for side in range(len(self.sides))]


def _survey(spool: Spool) -> tuple[NDArray[np.float64], NDArray[np.float64], Samples]:
    """The channels' means, their covariance, and their (channel, frame) levels."""
    sums, products = np.zeros(spool.channels), np.zeros((spool.channels, spool.channels))
    levels = []
    for start in np.arange(0, spool.duration, _BLOCK):
        block = np.ascontiguousarray(spool.read(start, start + _BLOCK))
        sums += block.sum(axis=1, dtype=np.float64)
        products += np.einsum("is,js->ij", block, block, dtype=np.float64)
        levels.append(frame_levels(block, _FRAME))
    means = sums / spool.length
    return means, products / spool.length - np.outer(means, means), np.concatenate(levels, axis=1)


def _loud_level(levels: Samples) -> Samples:
    """The level that the loudest 2 % of the frames exceed, or the loudest two seconds if that is less."""
    count = levels.shape[-1]
    rank = count - 1 - min(count // 50, to_samples(2, 1 / _FRAME))
    return np.partition(levels, rank, axis=-1)[..., rank]


def _normalized(spool: Spool, weights: NDArray[np.float64], means: NDArray[np.float64]) -> Signal:
    raw = Signal(spool, weights.astype(np.float32), float(weights @ means))
    loud = float(_loud_level(np.concatenate([frame_levels(block, _FRAME) for block in raw.blocks(_BLOCK)])))
    gain = 10 ** ((_LEVEL_DB - loud) / 20) if loud > SILENT_DB else 0.0
    return Signal(spool, raw.weights * np.float32(gain), raw.offset * gain)


def _smoothed(levels: Samples, seconds: float) -> Samples:
    """Levels of the power averaged over `seconds`."""
    width = to_samples(seconds, 1 / _FRAME)
    power = 10 ** (np.pad(levels.astype(np.float64), ((0, 0), (width // 2, (width - 1) // 2)), mode="edge") / 10)
    return (10 * np.log10(np.lib.stride_tricks.sliding_window_view(power, width, axis=1).mean(-1))).astype(np.float32)


def _is_loud(levels: Samples) -> NDArray[np.bool_]:
    return levels > _loud_level(levels)[:, None] - 12


def _separate_parties(levels: Samples) -> list[int]:
    """The channels that each belong to a party, leaving out those that repeat an earlier one.

    Of two parties' channels each leads in turn while it is loud. Microphones in one scene rise and fall together,
    whatever their gains.
    """
    levels = _smoothed(levels, 0.3)
    loud, least = _is_loud(levels), to_samples(_LEAST_SPEECH, 1 / _FRAME)

    def lead(ours: int, theirs: int) -> float:
        difference = (levels[ours] - levels[theirs])[loud[ours]]
        return float(np.median(difference)) if len(difference) >= least else -np.inf

    parties = [0]
    for channel in range(1, len(levels)):
        if all(lead(channel, party) + lead(party, channel) > _APART_DB for party in parties):
            parties.append(channel)
    return parties


def _own_speech(levels: Samples) -> NDArray[np.bool_]:
    """(channel, frame): false where a channel holds no more than the others' crosstalk."""
    levels = _smoothed(levels, 0.1)
    loud = _is_loud(levels)
    lag = to_samples(_ECHO, 1 / _FRAME) | 1
    recent = maximum_filter1d(levels, lag, axis=1, origin=lag // 2 - 2)
    open_gates = np.ones(levels.shape, bool)
    for ours in range(len(levels)):
        for theirs in set(range(len(levels))) - {ours}:
            leak = np.median((levels[ours] - recent[theirs])[loud[theirs]])
            ceiling = recent[theirs] + min(leak + _MARGIN_DB, 0.0)
            open_gates[ours] &= levels[ours] > ceiling
    # Lone open frames are crosstalk's peaks; then soft beginnings and endings are let through.
    lasting = median_filter(open_gates, size=(1, to_samples(0.22, 1 / _FRAME)), mode="nearest")
    return maximum_filter1d(lasting, to_samples(0.34, 1 / _FRAME), axis=1)


def _gated(signal: Signal, gate: NDArray[np.bool_]) -> Signal:
    gains = uniform_filter1d(gate.astype(np.float32), 3)
    frames = to_samples(_BLOCK, 1 / _FRAME)

    def blocks() -> Iterator[Samples]:
        for index, block in enumerate(signal.blocks(_BLOCK)):
            part = gains[index * frames : (index + 1) * frames]
            yield (block * np.interp(np.arange(len(block)) / (RATE * _FRAME) - 0.5, np.arange(len(part)), part))[None]

    return Signal(Spool(blocks()), np.ones(1, np.float32))
