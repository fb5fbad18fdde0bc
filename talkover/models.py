"""The model for each role: chosen, and loaded once per process."""

from dataclasses import dataclass
from functools import lru_cache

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


@dataclass(frozen=True)
class Models:
    diarization: Choice
    speaker: Choice
    asr: Choice
    compute: Compute

    @classmethod
    def choose(cls, options: Options, compute: Compute) -> "Models":
        asr = full_name(str(options.asr_model or _RECOGNIZERS[compute.device.type]))
        sources = (options.diarization_model or HUB_MODEL, options.speaker_model or DEFAULT_ENCODER, asr)
        return cls(Choice.of(sources[0]), Choice.of(sources[1]), Choice.of(sources[2]), compute)

    def diarizer(self) -> Linked:
        return _load_diarizer(self.diarization, self.speaker, self.compute)

    def method(self, name: str) -> Method:
        linked = self.diarizer()
        if name == Methods.WHOLE:
            return Whole(linked.local)
        return Clustering(linked.local, linked.voices, self.compute) if name == Methods.CLUSTERING else linked

    def recognizer(self) -> Recognizer:
        return _load_recognizer(self.asr, self.compute)


@lru_cache(maxsize=2)
def _load_diarizer(local: Choice, speaker: Choice, compute: Compute) -> Linked:
    voices = SpeakerModel.load(speaker.source, compute)
    judge = Judge.load(voices.encoder.name, own_folder(speaker.source))
    return Linked(Model.load(local.source).network.to(compute.device), voices, judge, compute)


@lru_cache(maxsize=1)
def _load_recognizer(asr: Choice, compute: Compute) -> Recognizer:
    from tsasr.models.whisper import Whisper

    return Whisper(asr.source, compute)
