"""Recordings of one person each, cut into phrases."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from talkbase.errors import InputError
from talkbase.kaldi import Utterance
from talkbase.signal import RATE, Samples, frame_levels, runs, to_samples
from talklab.dump import Dump, Storage

LEVEL = 0.05
"""The root mean square of each utterance's speech."""

_FRAME = 0.02  # seconds
_RANGE_DB = 32  # speech lies within this of an utterance's loud frames
_PAUSE = 0.3  # seconds of quiet that end a phrase
_SHORTEST = 0.2  # seconds
_SLACK = 0.15  # seconds by which a cut may move, to fall between words


@dataclass(frozen=True, eq=False)
class Phrase:
    """Speech from `start` to `end` of `audio`. All times are seconds in `audio`, which plays at `speed`."""

    audio: NDArray[np.int16]
    gain: float
    spans: tuple[tuple[float, float], ...]
    """The stretches of speech; only a whole utterance has several."""
    quiet: tuple[float, float] = (0.0, 0.0)
    """The seconds without speech before and after."""
    text: str | None = None
    speed: float = 1.0

    @property
    def start(self) -> float:
        return self.spans[0][0]

    @property
    def end(self) -> float:
        return self.spans[-1][1]

    @property
    def duration(self) -> float:
        """As it is played."""
        return (self.end - self.start) / self.speed

    def samples(self, before: float = 0.0, after: float = 0.0) -> Samples:
        """At the recorded speed, with margins of those seconds."""
        return self.audio[to_samples(self.start - before) : to_samples(self.end + after)] * np.float32(self.gain)

    def split(self, seconds: float) -> tuple["Phrase", "Phrase | None"]:
        """About the first `seconds` as played, up to a lull, and the rest. A phrase with text stays whole."""
        aim = self.start + max(seconds * self.speed, _SHORTEST + _SLACK)
        if self.text is not None or aim + _SLACK + _SHORTEST > self.end:
            return self, None
        near = self.audio[to_samples(aim - _SLACK) :][: to_samples(2 * _SLACK)].reshape(-1, to_samples(_FRAME))
        at = aim - _SLACK + (int(np.abs(near, dtype=np.float32).sum(axis=1).argmin()) + 0.5) * _FRAME
        first = replace(self, spans=((self.start, at),), quiet=(self.quiet[0], 0.0))
        return first, replace(self, spans=((at, self.end),), quiet=(0.0, self.quiet[1]))


@dataclass(frozen=True, eq=False)
class Reader:
    name: str
    utterances: tuple[Utterance, ...]
    dump: Dump
    _found: dict[str, tuple[float, list[tuple[float, float]]]] = field(default_factory=dict, repr=False)

    def phrases(self, rng: np.random.Generator, words: bool = False, repeat: bool = False) -> Iterator[Phrase]:
        """Each phrase once, going round from a random one. With `words` each is a whole utterance, with its text."""
        first = int(rng.integers(len(self.utterances)))
        for _ in count() if repeat else range(1):
            opening = self._phrases(self.utterances[first], words)
            skipped = int(rng.integers(len(opening) or 1))
            yield from opening[skipped:]
            said = len(opening)
            for index in range(first + 1 - len(self.utterances), first):
                phrases = self._phrases(self.utterances[index], words)
                said += len(phrases)
                yield from phrases
            yield from opening[:skipped]
            if not said:
                return

    def _phrases(self, utterance: Utterance, whole: bool) -> list[Phrase]:
        audio = self.dump.stored(utterance.recording)
        audio = audio[to_samples(utterance.start) : to_samples(utterance.end) if utterance.end else None]
        if utterance.id not in self._found:
            spans = self._speech(utterance, audio)
            speech = [audio[to_samples(start) : to_samples(end)] for start, end in spans]
            level = np.concatenate(speech, dtype=np.float32).std() if spans else 0
            self._found[utterance.id] = (float(LEVEL / level), spans) if level else (0.0, [])
        gain, spans = self._found[utterance.id]
        gaps = np.diff([0.0, *(time for span in spans for time in span), len(audio) / RATE])[::2].clip(min=0).tolist()
        if whole and spans:
            return [Phrase(audio, gain, tuple(spans), (gaps[0], gaps[-1]), utterance.text or "")]
        return [Phrase(audio, gain, (span,), (gaps[i], gaps[i + 1])) for i, span in enumerate(spans)]

    def _speech(self, utterance: Utterance, audio: NDArray[np.int16]) -> list[tuple[float, float]]:
        """Where the directory's rttm has anyone talk or, without that file, where the level is high."""
        if not len(audio):
            return []
        levels = frame_levels(audio.astype(np.float32), _FRAME)
        floor, loud = np.percentile(levels, [5, 95])
        talking = levels > max(loud - _RANGE_DB, floor + 6)
        if self.dump.data.turns is not None:
            talking[:] = False
            for turn in self.dump.data.turns.get(utterance.recording, ()):
                first, last = (to_samples(max(t - utterance.start, 0), 1 / _FRAME) for t in (turn.start, turn.end))
                talking[first:last] = True
        spans = (runs(talking, bridge=to_samples(_PAUSE, 1 / _FRAME)) * _FRAME).clip(max=len(audio) / RATE)
        return [(start, end) for start, end in spans.tolist() if end - start >= _SHORTEST]


def find_readers(dump: Dump) -> list[Reader]:
    """The speakers of a data directory, by name. As in Kaldi, an utterance with no speaker is its own."""
    spoken = defaultdict(list)
    for utterance in sorted(dump.data.utterances, key=lambda utterance: utterance.id):
        spoken[utterance.speaker or utterance.id].append(utterance)
    return [Reader(name, tuple(spoken[name]), dump) for name in sorted(spoken)]


def speaking_readers(folder: Path, storage: Storage, least: int, words: bool = False) -> list[Reader]:
    """The speakers of a data directory who say something, and with `words` have a text for all they say."""
    dump, rng = storage.open(folder), np.random.default_rng(0)
    if not any(utterance.speaker for utterance in dump.data.utterances):
        raise InputError(f"{folder}: has no utt2spk, so its speakers are unknown")
    readers = [reader for reader in find_readers(dump) if next(reader.phrases(rng), None)]
    readers = [reader for reader in readers if not words or all(utterance.text for utterance in reader.utterances)]
    if len(readers) < least:
        kind = "speakers with a text for every utterance" if words else "speakers who say something"
        raise InputError(f"{folder}: has {len(readers)} {kind}, and {least} are needed")
    return readers
