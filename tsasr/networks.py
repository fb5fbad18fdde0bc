"""Word transition networks (Fiscus, 1997): several readings of the same speech, aligned slot by slot."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from talkbase.formats.script import spread
from talkbase.transcript import Word

Costs = NDArray[np.int64]
Spellings = Sequence[str | None]

# NIST's costs: of pairing unlike words and of leaving one unpaired, and the same where a slot has a vote for no word.
_SUBSTITUTION, _GAP = 4000, 3000
_OPTIONAL_SUBSTITUTION, _OPTIONAL_GAP = 1000, 1
_NEVER = 1 << 60


def spelling(text: str) -> str:
    """The form in which words are compared: without letter case and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    parts = (c for i, c in enumerate(folded) if unicodedata.category(c)[0] not in "PZ" or _in_number(folded, i))
    return "".join(parts) or folded.strip()


def _in_number(text: str, index: int) -> bool:
    return text[index] in ".,:/" and text[index - 1 : index].isdigit() and text[index + 1 : index + 2].isdigit()


@dataclass(frozen=True, slots=True)
class Vote:
    """One reading's word in a slot. None is a vote for no word."""

    word: Word | None
    weight: float
    spelling: str | None = None


Slot = tuple[Vote, ...]


@dataclass(frozen=True)
class Network:
    """In each slot the votes weigh `weight` in all."""

    slots: tuple[Slot, ...]
    weight: float

    @classmethod
    def of(cls, words: Sequence[Word], weight: float) -> "Network":
        """One system's words, which share its `weight` with their alternatives."""
        return cls(tuple(slot for word in words for slot in _readings(word, weight).slots), weight)

    def joined(self, other: "Network") -> "Network":
        ours, theirs = (Vote(None, self.weight),), (Vote(None, other.weight),)
        pairs = align(self._spellings(), other._spellings())
        slots = (
            (() if i is None else self.slots[i]) + (theirs if j is None else other.slots[j]) + ours * (i is None)
            for i, j in pairs
        )
        return Network(tuple(slots), self.weight + other.weight)

    def _spellings(self) -> list[Spellings]:
        return [list(dict.fromkeys(vote.spelling for vote in slot)) for slot in self.slots]


def _readings(word: Word, weight: float) -> Network:
    rest = max(1 - sum(probability for _, probability in word.alternatives), 0)
    networks = []
    for text, probability in ((word.text, rest), *word.alternatives):
        parts = [replace(part, confidence=word.confidence) for part in spread(text.split(), word.start, word.end)]
        slots = tuple((Vote(part, weight * probability, spelling(part.text)),) for part in parts)
        networks.append(Network(slots, weight * probability))
    return reduce(Network.joined, networks)


def align(ours: Sequence[Spellings], theirs: Sequence[Spellings]) -> list[tuple[int | None, int | None]]:
    """The cheapest pairing of two rows of slots. None stands against an unpaired slot.

    Of equally cheap ones it takes NIST's: through a slot's earliest spelling, and by pairing before skipping.
    """
    places: dict[str | None, list[int]] = {}
    for index, slot in enumerate(theirs):
        for text in slot:
            places.setdefault(text, []).append(index)
    optional = np.array([None in slot for slot in theirs], bool)
    skipped = np.append(0, np.cumsum(np.where(optional, _OPTIONAL_GAP, _GAP)))

    def through(text: str | None, before: Costs) -> tuple[Costs, Costs]:
        """The costs up to each of their slots after this spelling, and those of pairing it with each."""
        paired = np.where(optional | (text is None), _OPTIONAL_SUBSTITUTION, _SUBSTITUTION)
        paired[[] if text is None else places.get(text, [])] = 0
        paired = np.append(_NEVER, before[:-1] + paired)
        costs = np.minimum(paired, before + (_OPTIONAL_GAP if text is None else _GAP))
        return np.minimum.accumulate(costs - skipped) + skipped, paired

    costs = [skipped]
    for slot in ours:
        costs.append(np.min([through(text, costs[-1])[0] for text in slot], axis=0))
    pairs: list[tuple[int | None, int | None]] = []
    j = len(theirs)
    for i in reversed(range(len(ours))):
        options = (through(text, costs[i]) for text in ours[i])
        row, paired = next(option for option in options if option[0][j] == costs[i + 1][j])
        while j and paired[j] > row[j] == row[j - 1] + skipped[j] - skipped[j - 1]:
            pairs.append((None, j := j - 1))
        pairs.append((i, (j := j - 1) if paired[j] == row[j] else None))
    return [*((None, index) for index in range(j)), *reversed(pairs)]
