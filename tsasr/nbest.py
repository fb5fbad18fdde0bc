"""An N-best list, kept as each word's alternatives, so that it survives being cut into speakers and segments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from talkbase.formats.script import breakable_pieces, join_text
from talkbase.transcript import Alternative, Word
from tsasr.networks import align, spelling

_LEAST = 0.005  # probability


def with_alternatives(words: Sequence[Word], texts: Sequence[str], log_probabilities: Sequence[float]) -> list[Word]:
    """`words` are the first of `texts`. A word that only another text has goes with the word before it."""
    if not words or len(texts) < 2:
        return list(words)
    probabilities = np.exp(np.subtract(log_probabilities, max(log_probabilities)))
    others = [defaultdict[str, float](float) for _ in words]
    ours = [_pieces(word.text) for word in words]
    owners = [index for index, pieces in enumerate(ours) for _ in pieces]
    for text, probability in zip(texts[1:], probabilities[1:] / probabilities.sum(), strict=True):
        theirs, owner = _pieces(text), 0
        readings: list[list[str]] = [[] for _ in words]
        for i, j in align([[spelling(p)] for pieces in ours for p in pieces], [[spelling(p)] for p in theirs]):
            owner = owner if i is None else owners[i]
            readings[owner] += [] if j is None else [theirs[j]]
        for own, reading, found in zip(ours, readings, others, strict=True):
            if list(map(spelling, reading)) != list(map(spelling, own)):
                found[join_text(reading)] += float(probability)
    return [
        replace(word, alternatives=tuple(Alternative(t, int(1000 * p) / 1000) for t, p in found.items() if p >= _LEAST))
        for word, found in zip(words, others, strict=True)
    ]


def _pieces(text: str) -> list[str]:
    return [piece for piece in breakable_pieces(text) if any(map(str.isalnum, piece))]
