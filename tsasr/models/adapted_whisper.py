"""Whisper for one talker of two: an adapted encoder, and the plain decoder."""

import math
from collections.abc import Sequence

import torch

from talkbase.signal import to_samples
from talklab import int8
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.whisper import Memory
from tsasr.models.adapters import AdaptedEncoder
from tsasr.models.cues import TAIL, Cues
from tsasr.models.recognizer import Heard, TargetRecognizer
from tsasr.models.whisper import Whisper

_BEAM = 4  # where words are this unsure, a search gains about a point
_STRETCH = 1.3  # windows may be this much longer than in training


class AdaptedWhisper(TargetRecognizer):
    def __init__(self, whisper: Whisper, source: str, adapters: Checkpoint, compute: Compute) -> None:
        self._whisper, self._compute, self._trained_on = whisper, compute, adapters.config["seconds"] + TAIL
        self._encoder = AdaptedEncoder.restore(adapters, source).merged().to(compute.device)
        int8.quantize(self._encoder.encoder)
        self.window = min(_STRETCH * self._trained_on, whisper.window - 2 * TAIL)

    def padded(self, seconds: float) -> float:
        return math.ceil(10 * max(seconds + TAIL, self._trained_on / 2)) / 10

    def recognize_targets(self, cues: Cues, seconds: Sequence[float], language: str | None) -> Heard:
        def listen(row: int) -> Memory:
            states = self._encoder(Cues(*(part[row : row + 1].to(self._compute.device) for part in cues)))
            return self._whisper.remember(states[0])

        # Adapters know only the language that they were trained on, so the frozen encoder says which one this is.
        sounds = (own[: to_samples(length)] for own, length in zip(cues.own, seconds, strict=True))
        language = language or self._whisper.language_of(torch.cat(list(sounds)).numpy())
        return self._whisper.decode(self._compute.map(listen, range(len(seconds))), seconds, language, _BEAM)
