"""Each word's speaker, and the segments that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from talkbase.transcript import Segment, Word
from talkbase.turns import Turn, TurnIndex
from tsasr.models.recognizer import continues_number

_SENTENCE_ENDS = tuple(".?!…。؟।") + ("\N{FULLWIDTH QUESTION MARK}", "\N{FULLWIDTH EXCLAMATION MARK}")  # noqa: RUF005
_NEAR = 2.0  # seconds from a word within which a turn may claim it
_CHANGE_IN_SENTENCE = 0.7  # costs as much as this many words wholly outside their speaker's turns
_CHANGE_AT_BREAK = 0.05
_BREAK = 0.3  # seconds of pause
_SEGMENT_PAUSE = 1.0  # seconds
_SEGMENT_LENGTH = 15.0  # seconds, after which the next sentence starts a new segment; at twice this any word does


def attribute(words: Sequence[Word], turns: Sequence[Turn]) -> list[Segment]:
    """Give the words, in spoken order, to the speakers of the turns, which are in time order.

    Word times are rough, and in overlap two turns hold the word. So speakers are chosen by the Viterbi algorithm,
    which prefers to change speaker at a pause or at the end of a sentence.
    """
    if not words:
        return []
    speakers = list(dict.fromkeys(turn.speaker for turn in turns))
    misfits = _misfits(words, turns, speakers)
    costs, came_from = misfits[0], np.zeros(misfits.shape, np.int32)
    for index in range(1, len(words)):
        before = words[index - 1]
        at_break = before.text.endswith(_SENTENCE_ENDS) or words[index].start - before.end > _BREAK
        changed = costs.min() + (_CHANGE_AT_BREAK if at_break else _CHANGE_IN_SENTENCE)
        came_from[index] = np.where(costs <= changed, np.arange(len(speakers)), costs.argmin())
        costs = np.minimum(costs, changed) + misfits[index]
    path = [int(costs.argmin())]
    for row in came_from[:0:-1]:
        path.append(row[path[-1]])
    return list(_segments(words, [speakers[index] for index in reversed(path)]))


def _misfits(words: Sequence[Word], turns: Sequence[Turn], speakers: list[str]) -> np.ndarray:
    """(word, speaker): 0 for a word inside the speaker's turn, 1 for one just outside, and more with distance."""
    misfits = np.full((len(words), len(speakers)), 1 + 2 * _NEAR, np.float32)
    index = TurnIndex(turns)
    for row, word in zip(misfits, words, strict=True):
        for turn in index.between(word.start - _NEAR, word.end + _NEAR):
            shared = min(turn.end, word.end) - max(turn.start, word.start)
            misfit = 1 - shared / max(word.end - word.start, 1e-3) if shared > 0 else 1 - 2 * shared
            column = speakers.index(turn.speaker)
            row[column] = min(row[column], misfit)
    return misfits


def _segments(words: Sequence[Word], speakers: Sequence[str]) -> Iterator[Segment]:
    first = 0
    for last in range(1, len(words) + 1):
        length = words[last - 1].end - words[first].start
        if (
            last == len(words)
            or speakers[last] != speakers[first]
            or words[last].start - words[last - 1].end > _SEGMENT_PAUSE
            or length > _SEGMENT_LENGTH * (1 if words[last - 1].text.endswith(_SENTENCE_ENDS) else 2)
        ):
            said = words[first:last]
            text = "".join(word.text for word in said).strip()
            yield Segment(speakers[first], said[0].start, max(word.end for word in said), text, _whole(said))
            first = last


def _whole(words: Sequence[Word]) -> tuple[Word, ...]:
    """The words without their blanks, and each number's groups joined."""
    whole: list[Word] = []
    for word in words:
        if whole and continues_number(whole[-1].text, word.text):
            head = whole.pop()
            confidence = min((w.confidence for w in (head, word) if w.confidence is not None), default=None)
            word = Word(head.text + word.text, head.start, word.end, confidence)
        whole.append(replace(word, text=word.text.strip()))
    return tuple(whole)
