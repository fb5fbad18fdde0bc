"""Whisper on CTranslate2."""

import os
from collections import Counter
from collections.abc import Sequence

import ctranslate2
import numpy as np
import torch
from tokenizers import Tokenizer

from talkbase.errors import ModelError
from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Word
from talklab.compute import Compute
from talklab.features import FRAME_RATE, MelPower
from tsasr.models.recognizer import Heard, Recognizer
from tsasr.models.whisper_files import whisper_folder
from tsasr.models.whisper_words import before_loop, timed_words

_STATES_PER_SECOND = 50
_LONGEST_TEXT = 448  # tokens, the decoder's limit
_TOKENS_PER_SECOND = 14  # above the fastest speech in the scripts that take the most tokens
K = dict(short=10, beam=1, ts=0, ct="int8", pad=2)


class Whisper(Recognizer):
    window = 30.0

    def __init__(self, source: str, compute: Compute) -> None:
        folder = whisper_folder(source)
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder),
                compute.device.type,
                device_index=compute.device.index or 0,
                compute_type=K["ct"] if compute.device.type == "cpu" else "auto",
                inter_threads=compute.jobs,
                intra_threads=compute.threads,
            )
        except RuntimeError as error:
            raise ModelError(f"{source}: cannot be loaded: {error}") from error
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._mel = MelPower(self._model.n_mels)
        self._text_end = self._token("endoftext")
        languages = range(self._token("startoftranscript") + 1, self._token("translate"))
        self.languages = [self._tokenizer.id_to_token(token)[2:-2] for token in languages]
        if not self._model.is_multilingual:
            self.languages = ["en"]

    def _token(self, name: str) -> int:
        return self._tokenizer.token_to_id(f"<|{name}|>")

    def _features(self, clip: Samples, seconds) -> Samples:
        """(band, frame): log-mel power, within 80 dB of the peak, of the clip followed by silence."""
        padded = torch.from_numpy(np.pad(clip, (0, max(0,to_samples(seconds) - len(clip)))))
        power = self._mel(padded)[: to_samples(seconds, FRAME_RATE)].clamp(min=1e-10).log10()
        return ((torch.maximum(power, power.max() - 8) + 4) / 4).T.numpy()

    def _detect_language(self, encoded: ctranslate2.StorageView, seconds: Sequence[float]) -> str:
        if len(self.languages) == 1:
            return self.languages[0]
        votes: Counter[str] = Counter()
        for guesses, weight in zip(self._model.detect_language(encoded), seconds, strict=True):
            votes.update({token[2:-2]: probability * weight for token, probability in guesses})
        return votes.most_common(1)[0][0]

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        seconds = [len(clip) / RATE for clip in clips]
        length = min(30, max(K["short"], np.ceil(max(seconds) + K["pad"]))) if K["short"] else 30
        features = np.ascontiguousarray([self._features(clip, length) for clip in clips])
        encoded = self._model.encode(ctranslate2.StorageView.from_array(features))
        language = language or self._detect_language(encoded, seconds)
        names = ["startoftranscript", language, "transcribe"] if self._model.is_multilingual else ["startoftranscript"]
        prompt = [self._token(name) for name in names]
        results = self._model.generate(
            encoded,
            [[*prompt, *([] if K["ts"] else [self._token("notimestamps")])]] * len(clips),
            beam_size=K["beam"],
            max_length=min(_LONGEST_TEXT, 2 * to_samples(max(seconds) + 1, _TOKENS_PER_SECOND)),
            suppress_tokens=[-1, *K.get("sup", [])],
        )
        texts = [before_loop([t for t in result.sequences_ids[0] if t < self._text_end]) for result in results]
        frames = [max(to_samples(duration, FRAME_RATE), 2) for duration in seconds]
        alignments = self._model.align(encoded, prompt, texts, frames)
        return Heard([self._words(*pair, language) for pair in zip(texts, alignments, strict=True)], language)

    def _words(
        self, tokens: Sequence[int], alignment: "ctranslate2._ext.WhisperAlignmentResult", language: str
    ) -> list[Word]:
        if not tokens or not alignment.alignments:
            return []
        positions, states = np.transpose(alignment.alignments)
        firsts = np.searchsorted(positions, np.arange(len(tokens) + 1)).clip(max=len(states) - 1)
        times = states[firsts] / _STATES_PER_SECOND
        return timed_words(tokens, times, alignment.text_token_probs, language, self._tokenizer.decode)
