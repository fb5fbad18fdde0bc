"""The model for each role: chosen, and loaded once per process."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from eend.catalog import Model
from eend.linking.judge import Judge
from eend.methods.clustering import Clustering
from eend.methods.linked import Linked
from eend.methods.method import Method
from eend.methods.whole import Whole
from eend.models.sinc_lstm import HUB_MODEL
from talklab import hub
from talklab.compute import Compute
from talklab.speakers.model import DEFAULT_ENCODER, SpeakerModel, own_folder
from talkover.options import Methods, Options
from tsasr.catalog import load_recognizer
from tsasr.models.recognizer import Recognizer
from tsasr.models.whisper_files import full_name

METHODS: dict[Methods, type[Method]] = {Methods.LINKED: Linked, Methods.WHOLE: Whole, Methods.CLUSTERING: Clustering}

_RECOGNIZERS = {"cpu": "openai/whisper-base", "cuda": "openai/whisper-small"}


@dataclass(frozen=True)
class Choice:
    """A model's name or folder, and the state of its files when it was chosen."""

    source: str
    identity: str

    @classmethod
    def of(cls, source: object) -> "Choice":
        return cls(str(source), hub.identity(str(source)))

    @property
    def name(self) -> str:
        """Without the folders that lead to it."""
        return Path(self.source).resolve().name if Path(self.source).exists() else self.source


@dataclass(frozen=True)
class Models:
    diarization: Choice
    speaker: Choice
    asr: tuple[Choice, ...]
    nbest: int
    compute: Compute

    @classmethod
    def choose(cls, options: Options, compute: Compute) -> "Models":
        asr = tuple(Choice.of(full_name(name)) for name in options.asr_models or [_RECOGNIZERS[compute.device.type]])
        diarization, speaker = options.diarization_model or HUB_MODEL, options.speaker_model or DEFAULT_ENCODER
        return cls(Choice.of(diarization), Choice.of(speaker), asr, options.nbest, compute)

    def diarizer(self) -> Linked:
        return _load_diarizer(self.diarization, self.speaker, self.compute)

    def method(self, name: str) -> Method:
        linked = self.diarizer()
        if name == Methods.WHOLE:
            return Whole(linked.local)
        return Clustering(linked.local, linked.voices, self.compute) if name == Methods.CLUSTERING else linked

    def recognizers(self) -> list[Recognizer]:
        return _load_recognizers(self.asr, self.nbest, self.compute)


@lru_cache(maxsize=2)
def _load_diarizer(local: Choice, speaker: Choice, compute: Compute) -> Linked:
    voices = SpeakerModel.load(speaker.source, compute)
    judge = Judge.load(voices.encoder.name, own_folder(speaker.source))
    return Linked(Model.load(local.source).network.to(compute.device), voices, judge, compute)


@lru_cache(maxsize=1)
def _load_recognizers(asr: tuple[Choice, ...], nbest: int, compute: Compute) -> list[Recognizer]:
    return [load_recognizer(choice.source, compute, nbest) for choice in asr]
