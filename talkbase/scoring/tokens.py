"""A transcript as normalized tokens with times."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from talkbase.errors import InputError
from talkbase.scoring.normalizers import Normalizer
from talkbase.scoring.timeline import Span, without
from talkbase.transcript import Segment, Transcript


class Token(NamedTuple):
    text: str
    start: float
    end: float


class Utterance(NamedTuple):
    speaker: str
    tokens: list[Token]


Streams = dict[str, list[Token]]


def tokenize(transcript: Transcript, normalizer: Normalizer, unscored: Sequence[Span] = ()) -> list[Utterance]:
    """One utterance for each segment that keeps a token. A speaker's words are normalized as one text.

    Words whose middle lies in an `unscored` stretch are left out.
    """
    unscored = without(unscored)
    spoken: dict[str, list[tuple[int, Token]]] = defaultdict(list)
    for index, segment in enumerate(transcript.segments):
        if not -math.inf < segment.start <= segment.end < math.inf:
            raise InputError(f"{transcript.recording}: cannot score a segment from {segment.start} to {segment.end} s")
        spoken[segment.speaker] += [(index, word) for word in _timed_words(segment) if not _lies_in(word, unscored)]

    utterances = [Utterance(segment.speaker, []) for segment in transcript.segments]
    for words in spoken.values():
        for (index, word), texts in zip(words, normalizer([word.text for _, word in words]), strict=True):
            utterances[index].tokens.extend(_spread(texts, word.start, word.end))
    return [utterance for utterance in utterances if utterance.tokens]


def by_speaker(utterances: Iterable[Utterance]) -> Streams:
    """Each speaker's tokens, in the order of the utterances."""
    streams: Streams = {}
    for speaker, tokens in utterances:
        streams.setdefault(speaker, []).extend(tokens)
    return streams


def _lies_in(word: Token, stretches: Sequence[Span]) -> bool:
    """The stretches are disjoint and in order."""
    middle = (word.start + word.end) / 2
    before = bisect_right(stretches, (middle, math.inf))
    return before > 0 and middle < stretches[before - 1][1]


def _timed_words(segment: Segment) -> list[Token]:
    """The words of the segment's text, with the times of `segment.words` where those can be matched to them.

    They are matched by character first, because a recognizer may time "$3.50" as the two words "$3" and ".50".
    """
    texts = segment.text.split() or [text for word in segment.words for text in word.text.split()]
    pieces = [piece for word in segment.words for piece in _spread(word.text.split(), word.start, word.end)]
    if "".join(texts) == "".join(piece.text for piece in pieces):
        at = [piece for piece in pieces for _ in piece.text]
        return [Token(text, at[first].start, at[last - 1].end) for text, (first, last) in _offsets(texts)]
    if len(texts) == len(pieces):
        return [piece._replace(text=text) for piece, text in zip(pieces, texts, strict=True)]
    return _spread(texts, segment.start, segment.end)


def _spread(texts: list[str], start: float, end: float) -> list[Token]:
    """Share out a stretch of time by number of characters, as meeteval does."""
    if len(texts) <= 1:
        return [Token(text, start, end) for text in texts]
    step = (end - start) / sum(map(len, texts))
    return [Token(text, start + step * first, start + step * last) for text, (first, last) in _offsets(texts)]


def _offsets(texts: list[str]) -> Iterable[tuple[str, tuple[int, int]]]:
    return zip(texts, pairwise(accumulate(map(len, texts), initial=0)), strict=True)
