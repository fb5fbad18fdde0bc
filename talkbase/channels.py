"""What a recording's channels hold: one scene to be mixed, or one party each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from talkbase.crosstalk import FRAME, loud_level, own_speech, separate_parties
from talkbase.signal import RATE, SILENT_DB, Samples, Signal, Spool, frame_levels, to_samples
from talkbase.turns import Turn

_BLOCK = 30  # seconds
_LEVEL_DB = -20.0  # of the loud frames, after normalizing
_DEAD_DB = 45.0  # a channel this far below the loudest carries nothing of its own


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
        loud = loud_level(levels)
        live = np.flatnonzero(loud >= loud.max() - _DEAD_DB)
        polarity = np.where(covariance[loud.argmax()] < 0, -1.0, 1.0)
        weights = np.zeros(spool.channels)
        weights[live] = polarity[live] * polarity[live[0]]
        mix = _normalized(spool, weights, means)
        parties = live[separate_parties(levels[live])] if separate is None and len(live) > 1 else live
        if separate is False or len(parties) < 2:
            return cls(mix, (mix,))
        gates = own_speech(levels[parties])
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
        levels.append(frame_levels(block, FRAME))
    means = sums / spool.length
    return means, products / spool.length - np.outer(means, means), np.concatenate(levels, axis=1)


def _normalized(spool: Spool, weights: NDArray[np.float64], means: NDArray[np.float64]) -> Signal:
    raw = Signal(spool, weights.astype(np.float32), float(weights @ means))
    loud = float(loud_level(np.concatenate([frame_levels(block, FRAME) for block in raw.blocks(_BLOCK)])))
    gain = 10 ** ((_LEVEL_DB - loud) / 20) if loud > SILENT_DB else 0.0
    return Signal(spool, raw.weights * np.float32(gain), raw.offset * gain)


def _gated(signal: Signal, gate: NDArray[np.bool_]) -> Signal:
    gains = uniform_filter1d(gate.astype(np.float32), 3)
    frames = to_samples(_BLOCK, 1 / FRAME)

    def blocks() -> Iterator[Samples]:
        for index, block in enumerate(signal.blocks(_BLOCK)):
            part = gains[index * frames : (index + 1) * frames]
            yield (block * np.interp(np.arange(len(block)) / (RATE * FRAME) - 0.5, np.arange(len(part)), part))[None]

    return Signal(Spool(blocks()), np.ones(1, np.float32))
