"""A text for every phrase, so that short mixtures have known words.

The frozen recognizer reads each clean utterance, which places its words and gives them its own capitals and
punctuation. Where the corpus has a transcript, that corrects the words. Elsewhere they stay model-labelled.
"""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from talkbase.errors import InputError
from talkbase.signal import Signal
from talkbase.transcript import Word
from talklab import hub
from talklab.cache import cached_folder
from talklab.compute import Compute
from talklab.dump import STEP
from talklab.simulation.readers import Reader
from talklab.simulation.speech import Spoken, utterance_audio
from tsasr.catalog import load_recognizer
from tsasr.networks import spelling
from tsasr.packing import Stretch
from tsasr.transcription import Transcriber

log = logging.getLogger(__name__)

_MARGIN = 0.12  # seconds; less than half the shortest pause between phrases
_GROUP = 12  # readers who share the recognizer's windows, and a file of labels


@dataclass(frozen=True)
class Labeller:
    """Phrases longer than `longest` seconds are left out."""

    model: str
    language: str
    compute: Compute
    longest: float

    def __call__(self, readers: Sequence[Reader]) -> list[Reader]:
        """The readers, with each phrase as an utterance that has a text."""
        labelled = []
        for first in range(0, len(readers), _GROUP):
            group = readers[first : first + _GROUP]
            said = [(spoken.utterance, spoken.spans.tolist()) for reader in group for spoken in reader.utterances]
            identity = (hub.identity(self.model), self.language, said)
            folder = cached_folder(group[0].dump.cache / "labels", "texts", identity, partial(self._write, group))
            texts = iter(json.loads((folder / "texts.json").read_bytes()))
            for reader in group:
                phrases = [phrase for spoken in reader.utterances for phrase in _phrases(spoken, next(texts))]
                if short := tuple(p for p in phrases if np.ptp(p.spans) <= self.longest):
                    labelled.append(replace(reader, utterances=short))
        if len(labelled) < 2:
            raise InputError(f"{self.model} found words in short phrases of only {len(labelled)} of the speakers")
        return labelled

    @cached_property
    def _transcriber(self) -> Transcriber:
        return Transcriber(load_recognizer(self.model, self.compute))

    def _write(self, readers: Sequence[Reader], folder: Path) -> None:
        log.info("Labelling the phrases of %s", ", ".join(reader.name for reader in readers))
        said = [spoken for reader in readers for spoken in reader.utterances]
        sides = [Signal.of(utterance_audio(spoken.utterance, readers[0].dump) * STEP) for spoken in said]
        stretches = [
            Stretch(max(start - _MARGIN, 0), min(end + _MARGIN, sides[side].duration), side)
            for side, spoken in enumerate(said)
            for start, end in spoken.spans.tolist()
        ]
        heard, _ = self._transcriber.words(sides, stretches, self.language)
        texts = []
        for spoken, words in zip(said, heard, strict=True):
            words = corrected(words, spoken.utterance.text) if spoken.utterance.text else words
            places = np.searchsorted(spoken.spans[1:, 0] - _MARGIN, [(word.start + word.end) / 2 for word in words])
            texts.append(
                [
                    "".join(word.text for word, place in zip(words, places, strict=True) if place == phrase).strip()
                    for phrase in range(len(spoken.spans))
                ]
            )
        (folder / "texts.json").write_text(json.dumps(texts))


def corrected(words: Sequence[Word], transcript: str) -> list[Word]:
    """The transcript's words, written as the recognizer writes. Its numerals and abbreviations stand."""
    true, result = transcript.lower().split(), list[Word]()
    matcher = SequenceMatcher(None, [spelling(w.text) for w in words], list(map(spelling, true)), autojunk=False)
    for kind, first, last, begin, end in matcher.get_opcodes():
        heard, said = words[first:last], true[begin:end]
        written = "".join(word.text for word in heard)
        if kind == "equal" or (said and re.search(r"\d|\bMrs?\.|\bDr\.|\w-\w", written)):
            result += heard
        elif said and words:
            near = heard or [words[max(first - 1, 0)]]
            texts = [f" {text}" for text in said]
            if heard:
                texts[0] = texts[0].title() if written.strip()[:1].isupper() and "'" not in texts[0] else texts[0]
                texts[-1] += written[len(written.rstrip(".,?!;:")) :]
            result += [replace(near[i * len(near) // len(texts)], text=text) for i, text in enumerate(texts)]
    return result


def _phrases(spoken: Spoken, texts: Sequence[str]) -> list[Spoken]:
    """Each with the quiet up to `_MARGIN` around it."""
    phrases, utterance = [], spoken.utterance
    for (start, end), text in zip(spoken.spans.tolist(), texts, strict=True):
        first = max(start - _MARGIN, 0)
        last = min(utterance.start + end + _MARGIN, utterance.end or np.inf)
        cut = replace(utterance, start=utterance.start + first, end=last, text=text)
        phrases += [Spoken(cut, np.array([[start - first, end - first]]), spoken.level)] if text else []
    return phrases
