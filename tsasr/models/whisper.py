"""Whisper as a recognizer."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from torch.nn.functional import interpolate

from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Word
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.whisper import Memory, Tokens, WhisperDecoder, WhisperEncoder, WhisperMel
from tsasr.models.recognizer import Heard, Recognizer, TargetRecognizer, mean_confidence
from tsasr.models.whisper_search import Found, Search
from tsasr.models.whisper_times import STATES_PER_SECOND, token_times
from tsasr.models.whisper_words import before_loop, timed_words
from tsasr.nbest import with_alternatives

_SEARCH = 8  # clips in one search on a CPU
_REMEMBERED = 1 << 28  # numbers, of all the clips of a batch
_VOTERS = 8  # clips that decide the language
_LONGEST_TEXT = 224  # tokens, as in its training
_TOKENS_PER_SECOND = 14  # above the fastest speech in the scripts that take the most tokens
_WELL_FILLED = 14.0  # seconds of speech
_TAIL = 1.0  # seconds of silence that tell the decoder that the speech is over
_WIDEST_HURRIED = 512  # the width of whisper-base; larger models are untried on shorter windows and fewer frames
_NO_SPEECH = 0.6  # above this chance of no speech, words that are less sure than this are invented


class Whisper(Recognizer):
    """`adapters` is a checkpoint for overlap."""

    window = 30.0

    def __init__(self, source: str, compute: Compute, nbest: int = 1, adapters: Path | None = None) -> None:
        self._source, self._compute, self._nbest, self._adapters = source, compute, nbest, adapters
        self._adapted: TargetRecognizer | None = None
        self._loading = Lock()
        self._encoder, self._tokens = WhisperEncoder.fast(source, compute.device), Tokens(source)
        self._search = Search(WhisperDecoder.fast(source, compute.device), self._tokens)
        self._mel = WhisperMel(self._encoder.bands).to(compute.device)
        self._hurried = self._encoder.width <= _WIDEST_HURRIED
        self.languages = list(self._tokens.languages)
        each = 2 * len(self._search.decoder.layers) * self._encoder.positions.numel()
        self.batch = max(min(compute.at_once(_SEARCH), _REMEMBERED // each), _VOTERS)

    def for_targets(self) -> TargetRecognizer | None:
        with self._loading:
            if self._adapters and not self._adapted:
                from tsasr.models.adapted_whisper import AdaptedWhisper

                self._adapted = AdaptedWhisper(self, self._source, Checkpoint.read(self._adapters), self._compute)
        return self._adapted

    def language_of(self, speech: Samples) -> str:
        return self._language(self._compute.map(self._listen, [speech[: to_samples(self.window)]]), [1])

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        if not clips:
            return Heard([], language)
        memories, seconds = self._compute.map(self._listen, clips), [len(clip) / RATE for clip in clips]
        words, language = self.decode(
            memories, seconds, language or self._language(memories, seconds), halved=self._hurried
        )
        return Heard([found if clip.any() else [] for found, clip in zip(words, clips, strict=True)], language)

    def remember(self, states: torch.Tensor) -> Memory:
        """What `decode` takes of an encoder's (frame, width) states."""
        return self._search.decoder.remember(states)

    def decode(
        self, memories: Sequence[Memory], seconds: Sequence[float], language: str, beam: int = 1, halved: bool = False
    ) -> Heard:
        """The words in clips whose first `seconds` hold sound, and whose frames may have been `halved`."""

        def read(batch: np.ndarray) -> list[list[Word]]:
            limits = [min(_LONGEST_TEXT, to_samples(seconds[clip] + 1, _TOKENS_PER_SECOND)) for clip in batch]
            found = self._search.run([memories[clip] for clip in batch], limits, language, max(beam, self._nbest))
            return [self._words(one, seconds[clip], language, halved) for one, clip in zip(found, batch, strict=True)]

        batches = self._compute.map(read, self._compute.batches(np.arange(len(memories)), _SEARCH))
        return Heard([words for batch in batches for words in batch], language)

    def _listen(self, clip: Samples) -> Memory:
        seconds = len(clip) / RATE
        # Well-filled windows are read as well without their padding, and faster. Short clips are read worse.
        shortened = self._hurried and seconds >= _WELL_FILLED
        length = to_samples(min(round(seconds + _TAIL, 1), self.window) if shortened else self.window)
        mels = self._mel(torch.from_numpy(np.pad(clip, (0, length - len(clip)))).to(self._compute.device)[None])
        return self.remember(self._encoder(mels.to(self._encoder.positions.dtype), halve=self._hurried)[0])

    def _language(self, memories: Sequence[Memory], seconds: Sequence[float]) -> str:
        if len(self.languages) == 1:
            return self.languages[0]
        guesses = self._compute.map(self._search.languages, memories[:_VOTERS])
        votes = np.average(guesses, 0, np.add(seconds[:_VOTERS], 1e-6))
        return self.languages[int(votes.argmax())]

    def _words(self, found: Found, seconds: float, language: str, halved: bool) -> list[Word]:
        best, decode = found.readings[0], self._tokens.tokenizer.decode
        tokens = before_loop(best.tokens)
        if not tokens:
            return []
        looks = torch.cat(best.looks[: len(tokens) + 1], 1).float().cpu()
        looks = interpolate(looks, scale_factor=2, mode="linear") if halved else looks
        times = token_times(looks[..., : max(to_samples(seconds, STATES_PER_SECOND), 1)].numpy(), len(tokens))
        words = timed_words(tokens, times, best.probabilities, language, decode)
        if found.no_speech > _NO_SPEECH and mean_confidence(words) < _NO_SPEECH:
            return []
        readings = found.readings[: self._nbest]
        scores = [reading.merit * len(best.tokens) for reading in readings]
        return with_alternatives(words, [decode(before_loop(reading.tokens)) for reading in readings], scores)
