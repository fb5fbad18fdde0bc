"""Recognizers that spell each frame, such as wav2vec 2.0 (Baevski and others, 2020)."""

import json
from collections.abc import Sequence

import numpy as np
import torch

from talkbase.errors import ModelError
from talkbase.signal import RATE, Samples
from talkbase.transcript import Word
from talklab import hub
from talklab.compute import Compute
from talklab.pretrained import load_pretrained
from tsasr.models.recognizer import Heard, Recognizer
from tsasr.models.spelling import Speller

_SHORTEST = RATE // 4  # samples
_SPACE = "|"


class Ctc(Recognizer):
    """It writes small letters and no punctuation, with no language model."""

    window = 15.0

    def __init__(self, source: str, compute: Compute, nbest: int = 1) -> None:
        vocabulary, preprocessor = (hub.fetch(source, name) for name in ("vocab.json", "preprocessor_config.json"))
        self._model = load_pretrained("AutoModelForCTC", source).to(compute.device).eval()
        try:
            self._step = self._model.config.inputs_to_logits_ratio / RATE
            letters = json.loads(vocabulary.read_bytes())
            self._normalize = json.loads(preprocessor.read_bytes()).get("do_normalize", True)
        except (AttributeError, ValueError) as error:
            raise ModelError(f"{source}: cannot be loaded: {error}") from error
        # Marks such as <unk> spell nothing.
        pieces = {id: letter.lower().replace(_SPACE, " ") for letter, id in letters.items() if letter[:1] not in "<["}
        self._speller, self._compute = Speller(pieces, self._model.config.pad_token_id, nbest), compute
        self.languages = ["en"] if "960h" in source else []  # LibriSpeech's hours; the files state no language

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        return Heard(self._compute.map(self._words, clips), language or next(iter(self.languages), None))

    def _words(self, clip: Samples) -> list[Word]:
        if not clip.any():
            return []
        scaled = (clip - clip.mean()) / (clip.std() + 1e-7) if self._normalize else clip
        samples = torch.from_numpy(np.pad(scaled, (0, max(_SHORTEST - len(clip), 0)))).to(self._compute.device)
        probabilities = self._model(samples[None]).logits[0].float().softmax(-1).cpu().numpy()
        return self._speller.words(probabilities, self._step)
