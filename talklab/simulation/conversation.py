"""Turn-taking among readers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from talkbase.signal import RATE, Samples, to_samples
from talkbase.turns import Turn

_FADE = np.linspace(0, 1, to_samples(0.01), dtype=np.float32)


@dataclass(frozen=True)
class Style:
    """How people take turns. Times are the means of exponential distributions, in seconds."""

    turn: float = 4.0
    pause: float = 0.5
    overlap: float = 0.7
    overlap_chance: float = 0.25
    interjection_chance: float = 0.1


@dataclass(frozen=True)
class Conversation:
    """Each speaker's signal, all of one length, and the turns in them."""

    sources: dict[str, Samples]
    turns: tuple[Turn, ...]


def converse(
    voices: Mapping[str, Iterator[Samples]], duration: float, style: Style, rng: np.random.Generator
) -> Conversation:
    """Let everyone speak once, then at random, until `duration` has passed or the phrases run out."""
    remaining, unheard = list(voices), [str(name) for name in rng.permutation(list(voices))]
    free = dict.fromkeys(voices, 0.0)
    placed: list[tuple[Turn, Samples]] = []
    speaker, latest = "", 0.0
    while remaining and (latest < duration or unheard):
        first_turn = bool(unheard)
        speaker = unheard.pop() if unheard else str(rng.choice([s for s in remaining if s != speaker] or remaining))
        overlaps = rng.random() < style.overlap_chance
        start = latest + (-rng.exponential(style.overlap) if overlaps else rng.exponential(style.pause))
        start = max(start, free[speaker] + 0.3)
        until = start + rng.exponential(style.turn)
        interjects = not first_turn and rng.random() < style.interjection_chance
        for phrase in voices[speaker]:
            phrase = phrase[: to_samples(rng.uniform(0.3, 1.0))].copy() if interjects else phrase.copy()
            phrase[: len(_FADE)] *= _FADE
            phrase[-len(_FADE) :] *= _FADE[::-1]
            free[speaker] = start + len(phrase) / RATE
            placed.append((Turn(start, free[speaker], speaker), phrase))
            start = free[speaker] + 0.15 + rng.exponential(style.pause / 2)
            if interjects or start > until:
                break
        else:
            remaining.remove(speaker)
        latest = max(free.values())
    sources = {name: np.zeros(to_samples(latest + 0.5), np.float32) for name in voices}
    for turn, phrase in placed:
        sources[turn.speaker][to_samples(turn.start) :][: len(phrase)] = phrase
    return Conversation(sources, tuple(turn for turn, _ in placed))
