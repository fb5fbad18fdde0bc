"""Cutting a transcript into subtitle cues: one speaker each, short enough to read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from talkbase.formats.script import breakable_pieces, one_line, spread, width
from talkbase.transcript import Segment, Transcript, Word

LINE_WIDTH = 42
LONGEST = 7.0
SHORTEST = 1.0
LONGEST_PAUSE = 1.0
_SENTENCE_ENDS = tuple(".?!\u2026\u3002\uff1f\uff01\u061f\u0964")
_CLAUSE_ENDS = tuple(",;:\u3001\uff0c\uff1b\uff1a\u060c")


@dataclass(frozen=True)
class Cue:
    speaker: str
    start: float
    end: float
    lines: tuple[str, ...]


def cues_of(transcript: Transcript, label_in_text: bool) -> list[Cue]:
    """The cues by start. With `label_in_text`, the first line leaves room for "Speaker: "."""
    cues: list[Cue] = []
    for segment in transcript.segments:
        speaker = one_line(segment.speaker)
        indent = min(width(speaker) + 2, LINE_WIDTH // 2) if label_in_text else 0
        for run in _between_pauses(_timed_pieces(segment)):
            cues.extend(_cut(speaker, run, indent))
    cues.sort(key=lambda cue: cue.start)
    limits = [cue.start for cue in cues[1:]] + [transcript.duration]
    return [
        replace(cue, end=max(cue.end, min(cue.start + SHORTEST, limit), cue.start + 0.002))
        for cue, limit in zip(cues, limits, strict=False)
    ]


def _timed_pieces(segment: Segment) -> list[Word]:
    """The segment's text in pieces, each with the blank that precedes it there."""
    text = one_line(segment.text)
    words = [part for word in segment.words for part in _parts(word)]
    if "".join(word.text for word in words) != text.replace(" ", ""):
        words = spread(breakable_pieces(text), segment.start, segment.end)
    pieces, position = [], 0
    for word in words:
        start = position
        for character in word.text:
            position = text.index(character, position) + 1
        pieces.append(replace(word, text=text[start:position]))
    return pieces


def _parts(word: Word) -> list[Word]:
    text = one_line(word.text)
    pieces = breakable_pieces(text) if width(text) > LINE_WIDTH // 2 else text.split()
    return spread(pieces, word.start, word.end)


def _between_pauses(pieces: list[Word]) -> list[list[Word]]:
    cuts = [index for index in range(1, len(pieces)) if pieces[index].start - pieces[index - 1].end > LONGEST_PAUSE]
    return [pieces[first:last] for first, last in pairwise([0, *cuts, len(pieces)]) if first < last]


def _cut(speaker: str, pieces: list[Word], indent: int) -> Iterator[Cue]:
    start, end = pieces[0].start, max(piece.end for piece in pieces)
    offsets = list(accumulate((width(piece.text) for piece in pieces), initial=indent))
    total = offsets[-1]
    breaks = range(1, len(pieces))

    def merit(index: int) -> float:
        """A break is best after punctuation, in a pause, and near the middle."""
        before = pieces[index - 1]
        text = before.text.rstrip("\"')]\u201d\u2019\u00bb\u300d")
        punctuation = 1.0 if text.endswith(_SENTENCE_ENDS) else 0.4 if text.endswith(_CLAUSE_ENDS) else 0.0
        imbalance = abs(2 * offsets[index] - total) / max(total, 1)
        return punctuation + max(pieces[index].start - before.end, 0) - imbalance

    if not breaks or (end - start <= LONGEST and total <= LINE_WIDTH):
        yield Cue(speaker, start, end, (_text(pieces),))
        return
    fitting = [index for index in breaks if max(offsets[index], total - offsets[index]) <= LINE_WIDTH]
    if fitting and end - start <= LONGEST:
        index = max(fitting, key=merit)
        yield Cue(speaker, start, end, (_text(pieces[:index]), _text(pieces[index:])))
    else:
        index = max(breaks, key=merit)
        yield from _cut(speaker, pieces[:index], indent)
        yield from _cut(speaker, pieces[index:], indent)


def _text(pieces: list[Word]) -> str:
    return "".join(piece.text for piece in pieces).strip()
