"""A recognizer of ESPnet's (Watanabe and others, 2018), with its own beam search and word times from its CTC output."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch

from talkbase.errors import ModelError
from talkbase.signal import RATE, Samples
from talkbase.transcript import Word
from talklab.compute import Compute
from talklab.extras import needing
from tsasr.models.recognizer import Heard, Recognizer
from tsasr.models.spelling import Speller

_BEAM = 5
_SHORTEST = RATE // 2  # samples
# ESPnet imports these for synthesis and training. g2p_en goes online when imported; kaldiio is for evaluation only.
_UNUSED = (
    "g2p_en",
    "jaconv",
    "jamo",
    "kaldiio",
    "nltk",
    "tacotron_cleaner",
    "tacotron_cleaner.cleaners",
    "torchaudio",
    "torchaudio.compliance",
    "torchaudio.compliance.kaldi",
)
_SPACES = ("<space>", "\N{LOWER ONE EIGHTH BLOCK}")


def imported() -> Any:
    """ESPnet's `Speech2Text`."""
    # These note which libraries exist, and must not see the placeholders.
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer  # noqa: F401

    with needing("espnet", unused=_UNUSED):
        from espnet2.bin.asr_inference import Speech2Text
    return Speech2Text


class Espnet(Recognizer):
    """`weights` is a `.pth` file beside its `config.yaml`, whose own files are sought in the folders above."""

    window, languages = 15.0, ()

    def __init__(self, weights: Path, compute: Compute, nbest: int = 1) -> None:
        speech2text = imported()
        import yaml

        try:
            config = _located(yaml.safe_load((weights.parent / "config.yaml").read_bytes()), weights.resolve())
            share = config["model_conf"].get("ctc_weight", 0.5)
            if not share or config["frontend_conf"].get("fs", RATE) not in (RATE, "16k"):
                raise ValueError("it needs a CTC output, which gives the words their times, and a rate of 16 kHz")
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "config.yaml").write_text(yaml.safe_dump(config), "utf-8")
                search = {"beam_size": max(_BEAM, nbest), "nbest": nbest, "ctc_weight": share if share == 1 else 0.3}
                self._model = speech2text(Path(folder, "config.yaml"), device=str(compute.device), **search)
            # ESPnet's own loading would run any code in the file, and pass over missing weights.
            self._model.asr_model.load_state_dict(torch.load(weights, "cpu", weights_only=True))
        except Exception as error:  # the libraries that read these files each raise errors of their own
            raise ModelError(f"{weights}: cannot be loaded as a model of ESPnet's: {error}") from error
        pieces = dict(enumerate(self._model.asr_model.token_list))
        for space in _SPACES:
            pieces = {id: piece.replace(space, " ") for id, piece in pieces.items()}
        lead = " " if config["token_type"] == "word" else ""
        spelt = {id: lead + piece.lower() for id, piece in pieces.items() if not piece.startswith("<")}
        self._speller, self._lock = Speller(spelt, self._model.asr_model.blank_id), Lock()

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        with self._lock, torch.no_grad():  # the search keeps the clip that it works on
            return Heard([self._words(clip) if clip.any() else [] for clip in clips], language)

    def _words(self, clip: Samples) -> list[Word]:
        samples, network = torch.from_numpy(np.pad(clip, (0, max(_SHORTEST - len(clip), 0)))), self._model.asr_model
        scored: list[torch.Tensor] = []
        with network.ctc.ctc_lo.register_forward_hook(lambda layer, inputs, logits: scored.append(logits)):
            found = self._model(samples)
        found = found[0] if isinstance(found, tuple) else found  # with the texts of its inner layers
        chances = scored[-1][0].float().softmax(1).cpu().numpy()
        readings = [(tuple(tokens), float(hypothesis.score)) for _, _, tokens, hypothesis in found]
        return self._speller.placed(readings, chances, len(samples) / RATE / len(chances)) if readings else []


def _located(config: Any, weights: Path) -> Any:
    """With the paths of the feature statistics and the word pieces, which are relative to a recipe, made absolute."""
    for section, key in ((config, "bpemodel"), (config.get("normalize_conf") or {}, "stats_file")):
        if name := section.get(key):
            places = [*(folder / name for folder in weights.parents), weights.parent / Path(name).name]
            section[key] = str(next((place for place in places if place.is_file()), name))
    return config
