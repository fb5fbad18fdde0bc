"""`talkover train tts`: FastSpeech 2 with its conditions."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialogue.speech.evaluation.prosody import prosody_errors
from dialogue.speech.models.conditions import MOST_SPEAKERS, Conditions
from dialogue.speech.models.fastspeech import MOST_SYMBOLS, Description, Design, FastSpeech
from dialogue.speech.training.corpus import Corpus, SpeechData
from dialogue.speech.training.examples import Examples, contexts
from talkbase.errors import InputError, OptionError
from talklab.checkpoint import Checkpoint
from talklab.settings import Count, NonNegative
from talklab.training.settings import Optimizer, Schedule, Training
from talklab.training.task import Task, fitting

_VALID = 100  # utterances


class TtsSettings(Training):
    out: Path = Path("exp/tts")
    data: SpeechData = SpeechData()
    model: Design = Design()
    """With `init`, that checkpoint's."""
    conditions: Conditions = Conditions()
    adversarial: NonNegative = 0.0
    """How hard the context encoder works against a classifier of the speaker or domain (Ganin and others, 2016)."""
    epochs: Count = 100
    steps: Count = 1000
    optimizer: Optimizer = Optimizer(clip=1.0)
    schedule: Schedule = Schedule(warmup=4000)


class TtsTask(Task):
    Settings = TtsSettings
    package = "dialogue"
    settings: TtsSettings

    def __init__(self, settings: TtsSettings) -> None:
        super().__init__()
        if settings.adversarial and not settings.conditions.context:
            raise OptionError("adversarial: it trains the context encoder, and so needs conditions.context=true")
        start = settings.start("tts")
        before = Description.model_validate(start.config) if start else None
        if before and before.language != settings.data.language:
            raise OptionError(f"data.language: is {settings.data.language}, and init speaks {before.language}")
        corpus = settings.data.open(settings)
        self.vectors = contexts(corpus.takes, settings.conditions, settings.dump)
        about = _described(settings, corpus, len(next(iter(self.vectors.values()), ())), before)
        if settings.adversarial and len(about.voices) < 2:
            raise OptionError("adversarial: needs two speakers or domains, and the data has one")
        self.model, width = FastSpeech(about), about.design.width
        if start:
            self.model.load_state_dict(fitting(start.state(self.model), self.model), strict=False)
        self.critic: nn.Module | None = None
        if settings.adversarial:
            self.critic = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, len(about.speakers)))
        takes, valid = corpus.part("train"), corpus.part("valid")
        self.examples = Examples(takes, [self.model.ids(take.symbols) for take in takes], about, self.vectors)
        self.valid = valid[:: 1 + len(valid) // _VALID]
        self.settings, self.sources = settings.model_copy(update={"model": about.design}), settings.data.sources

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        terms = self.model.conditioner(batch)
        losses = {"fastspeech": self.model.loss(batch, terms)}
        if self.critic is not None:
            context, fixed = terms["context"], terms["context"].detach()
            opposed = fixed - self.settings.adversarial * (context - fixed)  # the same, with its gradient reversed
            losses["domain"] = functional.cross_entropy(self.critic(opposed), batch["speaker"])
        return losses

    def validate(self) -> dict[str, float]:
        with torch.autocast(self.model.conditioner.base.device.type, enabled=False):
            return prosody_errors(self.model, self.valid, self.vectors) if self.valid else {}

    def checkpoint(self) -> Checkpoint:
        return self.model.checkpoint()

    def rate_factor(self, parameter: str) -> float:
        """A label's row is all that the label has, and must get far from zero."""
        return 10.0 if ".tables." in parameter else 1.0


def _described(settings: TtsSettings, corpus: Corpus, dimension: int, before: Description | None) -> Description:
    """Symbols and speakers keep the places that they had `before`, and its terms still bind."""
    takes = corpus.part("train")
    voices = list(dict.fromkeys(take.speaker for take in takes))
    found = {"symbols": sorted({s for take in takes for s in take.symbols}), "speakers": voices, "terms": corpus.terms}
    lists = {name: tuple(dict.fromkeys([*getattr(before, name, ()), *new])) for name, new in found.items()}
    for name, most in (("symbols", MOST_SYMBOLS), ("speakers", MOST_SPEAKERS)):
        if len(lists[name]) > most:
            raise InputError(f"data.speech: has {len(lists[name])} {name}, and the limit is {most}")
    return Description.model_validate(
        {"design": before.design if before else settings.model, "conditions": settings.conditions}
        | {"dimension": dimension, "language": settings.data.language, "voices": voices, **lists}
    )
