"""The model for each role: chosen, and loaded once per process."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from torch import nn

from callscope.models.tone import NAME as TONE
from callscope.models.tone import ToneModel
from eend.catalog import Model
from eend.linking.judge import Judge
from eend.methods.clustering import Clustering
from eend.methods.linked import Linked
from eend.methods.method import Method
from eend.methods.whole import Whole
from eend.models.sinc_lstm import HUB_MODEL
from separation.catalog import ASTEROID, load_separator
from separation.models.files import NAME as SEPARATOR
from separation.unmixing import Unmixer
from talklab import hub
from talklab.compute import Compute
from talklab.speakers.model import DEFAULT_ENCODER, SpeakerModel, own_folder
from talklab.whisper import full_name
from talkover.options import Methods, Options
from tsasr.catalog import ESPNET, load_recognizer
from tsasr.models.recognizer import Recognizer

METHODS: dict[Methods, type[Method]] = {Methods.LINKED: Linked, Methods.WHOLE: Whole, Methods.CLUSTERING: Clustering}

_LIBRARY = re.compile(f"^({ASTEROID}|{ESPNET})")
_RECOGNIZERS = {"cpu": "openai/whisper-base", "cuda": "openai/whisper-small"}


@dataclass(frozen=True)
class Choice:
    """A model's name or folder, and the state of its files when it was chosen."""

    source: str
    identity: str

    @classmethod
    def of(cls, source: object) -> "Choice":
        return cls(str(source), hub.identity(_LIBRARY.sub("", str(source))))

    @property
    def name(self) -> str:
        """Without the folders that lead to it."""
        path = _LIBRARY.sub("", self.source)
        return self.source.removesuffix(path) + Path(path).resolve().name if Path(path).exists() else self.source


@dataclass(frozen=True)
class Models:
    diarization: Choice
    speaker: Choice
    separator: Choice
    asr: tuple[Choice, ...]
    nbest: int
    tone_model: Choice
    compute: Compute

    @classmethod
    def choose(cls, options: Options, compute: Compute) -> "Models":
        asr = tuple(Choice.of(full_name(name)) for name in options.asr_models or [_RECOGNIZERS[compute.device.type]])
        diarization, speaker = options.diarization_model or HUB_MODEL, options.speaker_model or DEFAULT_ENCODER
        separator, tone = Choice.of(options.separator_model or SEPARATOR), Choice.of(options.tone_model or TONE)
        return cls(Choice.of(diarization), Choice.of(speaker), separator, asr, options.nbest, tone, compute)

    def diarizer(self) -> Linked:
        return _load_diarizer(self.diarization, self.speaker, self.compute)

    def method(self, name: str) -> Method:
        linked = self.diarizer()
        if name == Methods.WHOLE:
            return Whole(linked.local)
        return Clustering(linked.local, linked.voices, self.compute) if name == Methods.CLUSTERING else linked

    def embedded(self) -> SpeakerModel:
        """The speaker model that anchors are made with, whichever one diarizes."""
        return _load_speakers(Choice.of(DEFAULT_ENCODER), self.compute)

    def unmixer(self) -> Unmixer:
        return Unmixer(_load_separator(self.separator, self.compute), self.embedded(), self.compute)

    def recognizers(self) -> list[Recognizer]:
        return _load_recognizers(self.asr, self.nbest, self.compute)

    def tone(self) -> ToneModel:
        return _load_tone(self.tone_model, self.compute)


@lru_cache(maxsize=1)
def _load_tone(tone: Choice, compute: Compute) -> ToneModel:
    return ToneModel.load(tone.source, compute)


@lru_cache(maxsize=2)
def _load_speakers(speaker: Choice, compute: Compute) -> SpeakerModel:
    return SpeakerModel.load(speaker.source, compute)


@lru_cache(maxsize=1)
def _load_separator(separator: Choice, compute: Compute) -> nn.Module:
    return load_separator(separator.source).to(compute.device)


@lru_cache(maxsize=2)
def _load_diarizer(local: Choice, speaker: Choice, compute: Compute) -> Linked:
    voices = _load_speakers(speaker, compute)
    judge = Judge.load(voices.encoder.name, own_folder(speaker.source))
    return Linked(Model.load(local.source).network.to(compute.device).for_inference(), voices, judge, compute)


@lru_cache(maxsize=1)
def _load_recognizers(asr: tuple[Choice, ...], nbest: int, compute: Compute) -> list[Recognizer]:
    return [load_recognizer(choice.source, compute, nbest) for choice in asr]
