"""What a recording's channels hold: one scene to be mixed, or one party each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, permutations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from talkbase.crosstalk import FRAME, loud_level, own_speech, separate_parties, talking
from talkbase.echo import Echo, shared_seconds
from talkbase.signal import RATE, SILENT_DB, Samples, Signal, Spool, frame_levels, to_samples
from talkbase.turns import Diarization, Turn

_BLOCK = 30  # seconds
_EDGE = 0.1  # seconds before and after a turn, in which a cut fades
_LEVEL_DB = -20.0  # of the loud frames, after normalizing
PEAK = 1.5  # a click above this would drown the speech round it, since the models scale each window
_CENTRED = 0.04  # the share of speech heard equally on two channels that makes them a stereo mix, not two parties
_DEAD_DB = 45.0  # a channel this far below the loudest carries nothing of its own


@dataclass(frozen=True)
class Scene:
    """A recording ready for the models, at a standard level and with no DC offset.

    `sides` holds each party's channel with the others' crosstalk removed, or else just `mix`.
    """

    mix: Signal
    sides: tuple[Signal, ...]
    gains: tuple[float, ...] = ()
    """By which each party's channel was levelled."""

    @classmethod
    def of(cls, spool: Spool, separate: bool | None = None) -> "Scene":
        """`separate` says whether each channel is one party's. By default the channels' levels decide."""
        means, covariance, levels = _survey(spool)
        loud = loud_level(levels)
        live = np.flatnonzero(loud >= loud.max() - _DEAD_DB)
        polarity = np.where(covariance[loud.argmax()] < 0, -1.0, 1.0)
        weights = np.zeros(spool.channels)
        weights[live] = polarity[live] * polarity[live[0]]
        mix = _normalized(spool, weights, means, levels[live[0]] if len(live) == 1 else None)
        parties = live[separate_parties(levels[live])] if separate is None and len(live) > 1 else live
        if separate is False or len(parties) < 2:
            return cls(mix, (mix,))
        sides = [_normalized(spool, np.eye(spool.channels)[channel], means, levels[channel]) for channel in parties]
        echoes: list[list[Echo]] = [[] for _ in sides]
        speech = FRAME * (levels > loud[:, None] - 20).any(axis=0).sum()
        for ours, theirs in permutations(range(len(sides)), 2):
            alone, both = talking(levels[parties[[ours, theirs]]])
            if separate is None and shared_seconds(sides[ours], sides[theirs], both) > _CENTRED * speech:
                return cls(mix, (mix,))
            if echo := Echo.find(sides[ours], sides[theirs], alone):
                echoes[ours].append(echo)
        gains = tuple(float(side.weights.sum()) for side in sides)
        return cls(mix, _muted([_cancelled(*pair) for pair in zip(sides, echoes, strict=True)]), gains)

    def place(self, turns: Sequence[Turn]) -> list[tuple[Turn, ...]]:
        """Each side's turns. A turn belongs to the side on which its speaker is loudest, unless that is silent."""
        if len(self.sides) == 1:
            return [tuple(turns)]
        clips = ((turn.start, min(turn.end, turn.start + _BLOCK)) for turn in turns)
        energies = np.array([[np.square(side.read(*clip)).sum() for side in self.sides] for clip in clips])
        speakers = np.array([turn.speaker for turn in turns])
        usual = {speaker: energies[speakers == speaker].sum(axis=0).argmax() for speaker in set(speakers)}
        chosen = [
            usual[who] if row[usual[who]] > 1e-3 * row.max() else row.argmax()
            for who, row in zip(speakers, energies, strict=True)
        ]
        return [tuple(compress(turns, np.equal(chosen, side))) for side in range(len(self.sides))]

    def cut(self, turns: Sequence[Sequence[Turn]], unmixed: Mapping[str, Signal]) -> dict[str, Signal]:
        """Each speaker's turns, with silence between them, at about the recording's level.

        They are cut from the speaker's side, or from what was `unmixed` of it.
        """
        speakers = dict.fromkeys(turn.speaker for own in turns for turn in own)
        tracks = {speaker: Spool.silence(1, self.mix.spool.length) for speaker in speakers}
        for side, own, gain in zip(self.sides, turns, self.gains or [np.abs(self.mix.weights).sum()], strict=True):
            for turn in Diarization("", tuple(own)).merged(2 * _EDGE).turns:
                start, end = max(turn.start - _EDGE, 0), turn.end + _EDGE
                for at in np.arange(start, end, _BLOCK):
                    samples = unmixed.get(turn.speaker, side).read(at, min(at + _BLOCK, end))
                    times = at + np.arange(len(samples)) / RATE
                    fade = np.minimum(np.minimum(times - turn.start, turn.end - times) / _EDGE + 1, 1)
                    tracks[turn.speaker].add(to_samples(at), (samples * fade / (gain or 1))[None])
        return {speaker: Signal(track, np.ones(1, np.float32)) for speaker, track in tracks.items()}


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


def _levels(signal: Signal) -> Samples:
    return np.concatenate([frame_levels(block, FRAME) for block in signal.blocks(_BLOCK)])


def _normalized(
    spool: Spool, weights: NDArray[np.float64], means: NDArray[np.float64], levels: Samples | None
) -> Signal:
    """`levels` are those of the weighted sum, where they are known already."""
    raw = Signal(spool, weights.astype(np.float32), float(weights @ means))
    loud = float(loud_level(_levels(raw) if levels is None else levels))
    gain = 10 ** ((_LEVEL_DB - loud) / 20) if loud > SILENT_DB else 0.0
    return Signal(spool, raw.weights * np.float32(gain), raw.offset * gain, PEAK)


def _cancelled(signal: Signal, echoes: Sequence[Echo]) -> Signal:
    blocks = (
        block - sum(echo.read(index * _BLOCK, (index + 1) * _BLOCK) for echo in echoes)
        for index, block in enumerate(signal.blocks(_BLOCK))
    )
    return Signal.of(blocks) if echoes else signal


def _muted(sides: Sequence[Signal]) -> tuple[Signal, ...]:
    """The sides without the crosstalk that no filter explains, such as what has passed through a codec."""
    gates = own_speech(np.array([_levels(side) for side in sides]))
    return tuple(_gated(side, gate) for side, gate in zip(sides, gates, strict=True))


def _gated(signal: Signal, gate: NDArray[np.bool_]) -> Signal:
    gains = uniform_filter1d(gate.astype(np.float32), 3)
    frames = to_samples(_BLOCK, 1 / FRAME)

    def blocks() -> Iterator[Samples]:
        for index, block in enumerate(signal.blocks(_BLOCK)):
            part = gains[index * frames : (index + 1) * frames]
            yield block * np.interp(np.arange(len(block)) / (RATE * FRAME) - 0.5, np.arange(len(part)), part)

    return Signal.of(blocks())
