"""How people take turns: as chosen, or as measured."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from talkbase.turns import Diarization
from talklab.simulation.settings import Turns

Lengths = float | Sequence[float]
"""Seconds: the mean of an exponential distribution, or observations to draw from."""


def draw(lengths: Lengths, rng: np.random.Generator) -> float:
    return rng.exponential(lengths) if isinstance(lengths, int | float) else lengths[rng.choice(len(lengths))]


def log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


@dataclass(frozen=True)
class Style:
    turn: Lengths = 4.0
    """From taking the floor to giving it up."""
    pause: Lengths = 0.5
    """Between two people's turns."""
    overlap: Lengths = 0.7
    overlap_chance: float = 0.25
    """That the floor changes hands with an overlap, and not a pause."""
    interjection_chance: float = 0.1
    """That the next to speak does so within another's turn, and leaves them the floor."""
    interjection: Lengths = 0.6
    own_pause: Lengths = 0.35
    """Between the phrases of a turn."""

    @classmethod
    def drawn(cls, settings: Turns, rng: np.random.Generator) -> "Style":
        turn, pause, overlap = (log_uniform(r, rng) for r in (settings.turn, settings.pause, settings.overlap))
        chances = rng.uniform(*settings.overlap_chance), rng.uniform(*settings.interjection_chance)
        return cls(turn, pause, overlap, *chances, own_pause=0.1 + pause / 2)

    @classmethod
    def measured(cls, conversations: Iterable[Diarization]) -> "Style":
        """The statistics of real turns (after Landini and others, 2022). A kind that never occurs lasts 0 s."""
        seen: defaultdict[str, list[float]] = defaultdict(list)
        for conversation in conversations:
            holder, taken, latest = None, 0.0, 0.0
            for turn in conversation.merged().turns:
                if holder is not None and turn.end <= latest:
                    seen["interjection"].append(turn.duration)
                    continue
                if turn.speaker == holder:
                    seen["own_pause"].append(turn.start - latest)
                else:
                    if holder is not None:
                        seen["pause" if turn.start >= latest else "overlap"].append(abs(turn.start - latest))
                        seen["turn"].append(latest - taken)
                    holder, taken = turn.speaker, turn.start
                latest = turn.end
        changes, interjections = len(seen["turn"]), len(seen["interjection"])
        if not changes:
            raise ValueError("no speaker follows another, so it shows no turn-taking")
        return cls(
            overlap_chance=len(seen["overlap"]) / changes,
            interjection_chance=interjections / (changes + interjections),
            **{kind: seen[kind] or 0.0 for kind in ("turn", "pause", "overlap", "interjection", "own_pause")},
        )
