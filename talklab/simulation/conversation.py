"""Who says which phrase when."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from talkbase.turns import Turn
from talklab.simulation.readers import Phrase
from talklab.simulation.style import Style, draw

_BREATH = 0.1  # seconds; the least between one person's phrases
_PATIENCE = 6  # phrases that may prove too long for the time that is left


@dataclass(frozen=True)
class Cue:
    """A phrase whose speech begins at `start`."""

    speaker: str
    start: float
    phrase: Phrase

    @property
    def end(self) -> float:
        return self.start + self.phrase.duration

    @property
    def turns(self) -> list[Turn]:
        times = self.start + (np.array(self.phrase.spans) - self.phrase.start) / self.phrase.speed
        return [Turn(start, end, self.speaker) for start, end in times.tolist()]


def converse(
    voices: Mapping[str, Iterator[Phrase]], duration: float, style: Style, rng: np.random.Generator
) -> list[Cue]:
    """Let everyone speak once, then at random, until `duration` has passed or the phrases run out."""
    remaining, unheard = list(voices), [str(name) for name in rng.permutation(list(voices))]
    free = dict.fromkeys(voices, 0.0)
    unfinished: dict[str, Phrase | None] = {}
    cues: list[Cue] = []

    def say(speaker: str, start: float, seconds: float) -> bool:
        """Begin a phrase, and break it off after about `seconds`. The result says whether it ended sooner."""
        phrase = unfinished.get(speaker) or next(voices[speaker], None)
        if phrase is None:
            remaining.remove(speaker)
            return False
        phrase, unfinished[speaker] = phrase.split(seconds)
        cues.append(Cue(speaker, max(start, free[speaker]), phrase))
        free[speaker] = cues[-1].end + _BREATH
        return unfinished[speaker] is None

    holder, taken, latest = "", 0.0, 0.0
    while remaining and (latest < duration or unheard):
        first_turn, others = bool(unheard), [name for name in remaining if name != holder]
        speaker = unheard.pop() if unheard else (others or remaining)[rng.integers(len(others) or 1)]
        if others and not first_turn and rng.random() < style.interjection_chance:
            seconds = draw(style.interjection, rng)
            say(speaker, rng.uniform(taken, max(latest - seconds, taken)), seconds)
        else:
            overlaps = rng.random() < style.overlap_chance
            start = latest + (-draw(style.overlap, rng) if overlaps else draw(style.pause, rng))
            holder, taken = speaker, max(start, taken, free[speaker])
            start, until = taken, taken + draw(style.turn, rng)
            while say(speaker, start, until - start):
                start = cues[-1].end + draw(style.own_pause, rng)
                if start >= until or (start >= duration and not unheard):
                    break
        latest = max(latest, cues[-1].end if cues else 0.0)
    return cues


def mingle(
    voices: Mapping[str, Iterator[Phrase]], phrases: tuple[int, int], silence: float, rng: np.random.Generator
) -> list[Cue]:
    """Each says a number of `phrases`, after exponential pauses with mean `silence` (Fujita and others, 2019)."""
    cues = []
    for speaker, voice in voices.items():
        end = 0.0
        for phrase in islice(voice, int(rng.integers(*phrases, endpoint=True))):
            cues.append(Cue(speaker, end + rng.exponential(silence), phrase))
            end = cues[-1].end
    return cues


def hold_forth(speaker: str, voice: Iterator[Phrase], start: float, end: float, rng: np.random.Generator) -> list[Cue]:
    """Talk from `start` to `end`, from a random place in a phrase. A phrase with text is said only if it fits."""
    cues: list[Cue] = []
    passed_over = 0
    for phrase in voice:
        if not cues:
            phrase = phrase.split(rng.uniform(0, phrase.duration))[1] or phrase
        if phrase.text is None or phrase.duration <= end - start:
            cues.append(Cue(speaker, start, phrase.split(end - start)[0]))
            start = cues[-1].end + rng.uniform(_BREATH, 4 * _BREATH)
        else:
            passed_over += 1
        if start >= end - _BREATH or passed_over > _PATIENCE:
            break
    return cues
