"""From signals and their turns to speaker-attributed segments."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from talkbase.signal import Signal
from talkbase.transcript import Segment, Word
from talkbase.turns import Diarization, Turn
from tsasr.attribution import attribute
from tsasr.leaks import without_leaks
from tsasr.models.recognizer import Heard, Recognizer, mean_confidence
from tsasr.packing import GAP, Pack, Stretch, pack

_MARGIN = 0.1  # seconds of audio kept on each side of a turn
_BRIDGE = 0.3  # seconds; a shorter pause stays in
_PASSED_OVER = 3.0  # seconds of speech without a word, which the recognizer is then given again
_SHORTEST_RETRY = 0.5  # seconds
_RETRIES = 2
_SURE = 0.5  # the mean confidence that words need when they were not heard the first time
_SHORTEST_WORD = 0.02  # seconds


@dataclass(frozen=True)
class Transcription(ABC):
    """`separated` says that the sides are tracks, each of one talker in a shared room."""

    separated: bool = field(default=False, kw_only=True)

    @property
    def _batch(self) -> int:
        return Recognizer.batch

    @abstractmethod
    def _pack(self, stretches: Sequence[Stretch], sides: Sequence[Signal]) -> Iterator[Pack]: ...

    @abstractmethod
    def _hear(self, windows: Sequence[Pack], sides: Sequence[Signal], language: str | None) -> Heard: ...

    def transcribe(
        self,
        sides: Sequence[Signal],
        turns: Sequence[Sequence[Turn]],
        language: str | None = None,
        advance: Callable[[float], None] = lambda share: None,
    ) -> tuple[list[Segment], str | None]:
        """The segments in each signal's turns, and their language. Nothing outside the turns is decoded.

        The sides share windows in time order, so that an answer is heard after its question. Tracks follow one
        another instead, since overlap would break up their sentences.
        """
        waiting = [part for side, signal in enumerate(sides) for part in _stretches(turns[side], side, signal)]
        words, language = self.words(sides, waiting if self.separated else sorted(waiting), language, advance)
        words = without_leaks(words, sides) if self.separated else words
        return [segment for pair in zip(words, turns, strict=True) for segment in attribute(*pair)], language

    def words(
        self,
        sides: Sequence[Signal],
        waiting: list[Stretch],
        language: str | None,
        advance: Callable[[float], None] = lambda share: None,
    ) -> tuple[list[list[Word]], str | None]:
        """Each side's words in time order, and their language. The stretches are heard in the order given."""
        total = sum(stretch.duration for stretch in waiting)
        words: list[list[Word]] = [[] for _ in sides]
        for attempt in range(1 + _RETRIES):
            packs, waiting = self._pack(waiting, sides), []
            while batch := list(islice(packs, self._batch)):
                heard, language = self._hear(batch, sides, language)
                for window, found in zip(batch, heard, strict=True):
                    if found and (not attempt or mean_confidence(found) >= _SURE):
                        for side, word in _unpacked(window, found):
                            words[side].append(word)
                        waiting += _passed_over(window, found)
                    if not attempt:
                        advance(sum(stretch.duration for stretch in window.stretches) / total)
        return [sorted(side, key=lambda word: word.start) for side in words], language


@dataclass(frozen=True)
class Transcriber(Transcription):
    """For a recognizer that hears whoever talks."""

    recognizer: Recognizer

    @property
    def _batch(self) -> int:
        return self.recognizer.batch

    def _pack(self, stretches: Sequence[Stretch], sides: Sequence[Signal]) -> Iterator[Pack]:
        return pack(stretches, sides, self.recognizer.window)

    def _hear(self, windows: Sequence[Pack], sides: Sequence[Signal], language: str | None) -> Heard:
        return self.recognizer.recognize([window.samples(sides) for window in windows], language)


def _stretches(turns: Sequence[Turn], side: int, signal: Signal) -> list[Stretch]:
    last = math.floor(signal.duration * 1000) / 1000
    speech = (Turn(max(t.start - _MARGIN, 0), min(t.end + _MARGIN, last), "") for t in turns if t.start < last)
    return [Stretch(turn.start, turn.end, side) for turn in Diarization("", tuple(speech)).merged(_BRIDGE).turns]


def _unpacked(window: Pack, words: Sequence[Word]) -> Iterator[tuple[int, Word]]:
    """Each word's side, and the word in the recording's time, within the stretch that holds most of it."""
    offsets = window.offsets
    for word in words:
        # Whisper starts a word early after a pause, so each gap counts toward the stretch that follows it.
        index = int((np.minimum(offsets[1:] - GAP, word.end) - np.maximum(offsets[:-1] - GAP, word.start)).argmax())
        stretch = window.stretches[index]
        shift = stretch.start - float(offsets[index])
        start = max(min(word.start + shift, stretch.end - _SHORTEST_WORD), stretch.start)
        end = min(max(word.end + shift, start + _SHORTEST_WORD), stretch.end)
        confidence = None if word.confidence is None else round(word.confidence, 3)
        yield stretch.side, replace(word, start=round(start, 3), end=round(end, 3), confidence=confidence)


def _passed_over(window: Pack, words: Sequence[Word]) -> Iterator[Stretch]:
    """The speech in long gaps between words. Whisper stops early at times, skips a sentence, or falls into a loop."""
    offsets = window.offsets
    for start, end in zip([0, *(w.end for w in words)], [*(w.start for w in words), offsets[-1]], strict=True):
        if end - start >= _PASSED_OVER:
            for stretch, offset in zip(window.stretches, offsets, strict=False):
                shift = stretch.start - offset
                part = replace(stretch, start=max(stretch.start, start + shift), end=min(stretch.end, end + shift))
                if part.duration >= _SHORTEST_RETRY:
                    yield part
