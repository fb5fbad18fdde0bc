"""From Whisper's tokens to timed words."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from talkbase.transcript import Word
from tsasr.models.recognizer import continues_number

_WITHOUT_BLANKS = {"bo", "ja", "km", "lo", "my", "th", "yue", "zh"}
_LONGEST_CYCLE = 40  # tokens
_LOOP = 24  # tokens; people repeat a word or a phrase, but not for this long
_BROKEN = "\N{REPLACEMENT CHARACTER}"


def before_loop(tokens: Sequence[int]) -> Sequence[int]:
    """The tokens up to where they start to go round and round, with one round kept."""
    array, end = np.array(tokens), len(tokens)
    for cycle in range(1, min(_LONGEST_CYCLE, len(tokens) // 2) + 1):
        needed = max(_LOOP, 2 * cycle)
        repeats = np.concatenate([[0], np.cumsum(array[cycle:] == array[:-cycle])])
        starts = np.flatnonzero(repeats[needed:] - repeats[:-needed] == needed)
        if len(starts):
            end = min(end, starts[0] + cycle)
    return tokens[:end]


def timed_words(
    tokens: Sequence[int],
    times: NDArray[np.float64],
    probabilities: Sequence[float],
    language: str,
    decode: Callable[[Sequence[int]], str],
) -> list[Word]:
    """Group tokens into words. `times` holds each token's start, and then the last one's end.

    Punctuation joins its word, and counts toward neither its times nor its confidence.
    """
    starts, first = [0], 0
    for last in range(1, len(tokens) + 1):
        text = decode(tokens[first:last])
        if text.endswith(_BROKEN) and last - first < 4:  # a character's bytes may span several tokens
            continue
        begins = text[:1].isspace() or (language in _WITHOUT_BLANKS and _is_spoken(text))
        word = decode(tokens[starts[-1] : first])
        if (begins or continues_number(word, text)) and _is_spoken(word):
            starts.append(first)
        first = last
    words: list[Word] = []
    for first, last in pairwise([*starts, len(tokens)]):
        text = decode(tokens[first:last]).replace(_BROKEN, "").rstrip()
        if _is_spoken(text):
            spoken = [i for i in range(first, last) if _is_spoken(decode(tokens[i : i + 1]), partly=True)]
            confidence = float(np.mean([probabilities[index] for index in spoken]))
            words.append(Word(text, float(times[spoken[0]]), float(times[spoken[-1] + 1]), confidence))
    return words


def _is_spoken(text: str, partly: bool = False) -> bool:
    """Whether there is a letter or a digit in it, or with `partly` some of the bytes of one."""
    return any(unicodedata.category(c)[0] in "LN" or (partly and c == _BROKEN) for c in text)
