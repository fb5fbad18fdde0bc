"""Whisper on CTranslate2."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import ctranslate2
import numpy as np
import torch
from tokenizers import Tokenizer

from talkbase.errors import ModelError
from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Word
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.features import FRAME_RATE
from talklab.whisper import WhisperMel, encoder_folder
from tsasr.models.recognizer import Heard, Recognizer, TargetRecognizer, mean_confidence
from tsasr.models.whisper_files import whisper_folder
from tsasr.models.whisper_words import before_loop, timed_words
from tsasr.nbest import with_alternatives

_STATES_PER_SECOND = 50
_LONGEST_TEXT = 448  # tokens, the decoder's limit
_TOKENS_PER_SECOND = 14  # above the fastest speech in the scripts that take the most tokens
_WELL_FILLED = 14.0  # seconds of speech
_TAIL = 1.0  # seconds of silence that tell the decoder that the speech is over
_WIDEST_SHORTENED = 512  # the encoder's width in whisper-base; larger models are untried on shorter windows
_NO_SPEECH = 0.6  # above this chance of no speech, words that are less sure than this are invented


class Whisper(Recognizer):
    window = 30.0

    def __init__(self, source: str, compute: Compute, nbest: int = 1) -> None:
        self._source, self._compute, self._nbest = source, compute, nbest
        self._adapters: Path | None = None
        self._adapted: TargetRecognizer | None = None
        self._loading = Lock()
        folder = whisper_folder(source)
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder),
                compute.device.type,
                device_index=compute.device.index or 0,
                compute_type="int8" if compute.device.type == "cpu" else "auto",
                inter_threads=compute.jobs,
                intra_threads=compute.threads,
            )
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # the tokenizer raises no narrower class
            raise ModelError(f"{source}: cannot be loaded: {error}") from error
        self._special = {token.content: id for id, token in self._tokenizer.get_added_tokens_decoder().items()}
        self._mel = WhisperMel(self._model.n_mels)
        self._text_end = self._token("endoftext")
        languages = range(self._token("startoftranscript") + 1, self._token("translate"))
        self.languages = [str(self._tokenizer.id_to_token(token))[2:-2] for token in languages]
        if not self._model.is_multilingual:
            self.languages = ["en"]
        self._can_shorten = self._encode([np.zeros(1, np.float32)], 0.1).shape[-1] <= _WIDEST_SHORTENED

    def _token(self, name: str) -> int:
        return self._special[f"<|{name}|>"]

    def adapt(self, adapters: Path) -> None:
        """Use this checkpoint for overlap. Its encoder is converted now, so that no later recording needs the hub."""
        encoder_folder(self._source)
        self._adapters = adapters

    def for_targets(self) -> TargetRecognizer | None:
        with self._loading:
            if self._adapters and not self._adapted:
                from tsasr.models.adapted_whisper import AdaptedWhisper

                self._adapted = AdaptedWhisper(self, self._source, Checkpoint.read(self._adapters), self._compute)
        return self._adapted

    def _encode(self, clips: Sequence[Samples], seconds: float) -> ctranslate2.StorageView:
        padded = (torch.from_numpy(np.pad(clip, (0, to_samples(seconds) - len(clip)))) for clip in clips)
        features = np.ascontiguousarray([self._mel(clip[None])[0].numpy() for clip in padded])
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def _detect_language(self, encoded: ctranslate2.StorageView, seconds: Sequence[float]) -> str:
        if len(self.languages) == 1:
            return self.languages[0]
        votes: Counter[str] = Counter()
        for guesses, weight in zip(self._model.detect_language(encoded), seconds, strict=True):
            votes.update({token[2:-2]: probability * weight for token, probability in guesses})
        return votes.most_common(1)[0][0]

    def language_of(self, speech: Samples) -> str:
        return self._detect_language(self._encode([speech[: to_samples(self.window)]], self.window), [1])

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        seconds = [len(clip) / RATE for clip in clips]
        # Well-filled windows are read as well without their padding, and faster. Short clips are read worse.
        shortened = self._can_shorten and max(seconds) >= _WELL_FILLED
        encoded = self._encode(clips, min(round(max(seconds) + _TAIL, 1), self.window) if shortened else self.window)
        words, language = self.decode(encoded, seconds, language or self._detect_language(encoded, seconds))
        return Heard([found if clip.any() else [] for found, clip in zip(words, clips, strict=True)], language)

    def decode(self, encoded: ctranslate2.StorageView, seconds: Sequence[float], language: str, beam: int = 1) -> Heard:
        """The words in an encoder's (clip, frame, width) states, whose first `seconds` hold sound."""
        names = ["startoftranscript", language, "transcribe"] if self._model.is_multilingual else ["startoftranscript"]
        prompt = [self._token(name) for name in names]
        results = self._model.generate(
            encoded,
            [[*prompt, self._token("notimestamps")]] * len(seconds),
            beam_size=max(beam, self._nbest),
            num_hypotheses=self._nbest,
            return_scores=self._nbest > 1,
            # CTranslate2 generates at most half of `max_length`.
            max_length=min(_LONGEST_TEXT, 2 * to_samples(max(seconds) + 1, _TOKENS_PER_SECOND)),
            return_no_speech_prob=True,
        )
        texts = [self._text(result.sequences_ids[0]) for result in results]
        frames = [max(to_samples(duration, FRAME_RATE), 2) for duration in seconds]
        alignments = self._model.align(encoded, prompt, texts, frames)
        heard = [self._words(*pair, language) for pair in zip(texts, alignments, strict=True)]
        for words, result in zip(heard, results, strict=True):
            if result.no_speech_prob > _NO_SPEECH and mean_confidence(words) < _NO_SPEECH:
                words.clear()
            if self._nbest > 1:
                readings = self._tokenizer.decode_batch(list(map(self._text, result.sequences_ids)))
                # A score is the log probability over the number of tokens.
                scores = np.multiply(result.scores, len(result.sequences_ids[0])).tolist()
                words[:] = with_alternatives(words, readings, scores)
        return Heard(heard, language)

    def _text(self, tokens: Sequence[int]) -> Sequence[int]:
        return before_loop([token for token in tokens if token < self._text_end])

    def _words(
        self, tokens: Sequence[int], alignment: "ctranslate2._ext.WhisperAlignmentResult", language: str
    ) -> list[Word]:
        if not tokens or not alignment.alignments:
            return []
        positions, states = np.transpose(alignment.alignments)
        firsts = np.searchsorted(positions, np.arange(len(tokens) + 1)).clip(max=len(states) - 1)
        times = states[firsts] / _STATES_PER_SECOND
        return timed_words(tokens, times, alignment.text_token_probs, language, self._tokenizer.decode)
