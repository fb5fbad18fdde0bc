"""`talkover train vocoder`: HiFi-GAN. Generator and discriminators step together, each on its own terms of the loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from dialogue.speech.libraries import espnet
from dialogue.speech.models import hifigan
from dialogue.speech.models.mel import ANALYSIS, HOP
from dialogue.speech.training.corpus import SpeechData, Take
from dialogue.speech.training.features import stored
from talkbase.errors import InputError
from talklab.checkpoint import Checkpoint
from talklab.settings import Count, NonNegative
from talklab.training.batches import fixed_batches
from talklab.training.settings import Optimizer, Schedule, Training
from talklab.training.task import Example, Task

_VALID = 16  # examples


class VocoderSettings(Training):
    out: Path = Path("exp/vocoder")
    data: SpeechData = SpeechData()
    model: hifigan.Widths = hifigan.Widths()
    frames: int = Field(default=32, ge=4)
    """In an example."""
    mel: NonNegative = 45.0
    """The weight of the spectrogram's loss."""
    matching: NonNegative = 2.0
    """That of the distance between the discriminators' features."""
    epochs: Count = 400
    steps: Count = 1000
    optimizer: Optimizer = Optimizer(rate=2e-4, clip=1000)
    schedule: Schedule = Schedule(name="cosine")


@dataclass(frozen=True)
class Excerpts:
    takes: Sequence[Take]
    frames: int

    def __call__(self, rng: np.random.Generator) -> Example:
        take = self.takes[int(rng.integers(len(self.takes)))]
        first = int(rng.integers(sum(take.durations) - self.frames + 1))
        audio = stored(take.file, "audio", slice(first * HOP, (first + self.frames) * HOP))
        mel = stored(take.file, "mel", slice(first, first + self.frames))
        return {"name": take.id, "mel": mel.T, "audio": audio[None]}


class VocoderTask(Task):
    Settings = VocoderSettings
    package = "dialogue"
    settings: VocoderSettings

    def __init__(self, settings: VocoderSettings) -> None:
        super().__init__()
        start = settings.start("vocoder")
        widths = hifigan.Widths.model_validate(start.config["widths"]) if start else settings.model
        corpus, frames = settings.data.open(settings), settings.frames
        takes, valid = ([t for t in corpus.part(part) if sum(t.durations) >= frames] for part in ("train", "valid"))
        if not takes:
            raise InputError(f"data.speech: has no utterance as long as frames={frames}")
        self.generator, self.discriminators = hifigan.generator(widths), hifigan.discriminators(widths)
        if start:
            self.generator.load_state_dict(start.state(self.generator))
        loss = espnet("gan_tts.hifigan.loss")
        self.spectral = loss.MelSpectrogramLoss(hop_length=HOP, log_base=None, **ANALYSIS | {"fmin": 0, "fmax": None})
        self.fooling = loss.GeneratorAdversarialLoss(average_by_discriminators=False)
        self.judging = loss.DiscriminatorAdversarialLoss(average_by_discriminators=False)
        self.matching = loss.FeatureMatchLoss(False, False, include_final_outputs=True)
        self.terms = list(dict.fromkeys([*(start.config["terms"] if start else ()), *corpus.terms]))
        self.examples = Excerpts(takes, frames)
        self.valid = fixed_batches(Excerpts(valid, frames), _VALID) if valid else []
        self.settings, self.sources = settings.model_copy(update={"model": widths}), settings.data.sources

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        real, fake = batch["audio"], self.generator(batch["mel"])
        on_real, on_fake = self.discriminators(real), self.discriminators(fake.detach())
        fooled = self.discriminators.requires_grad_(False)(fake)
        self.discriminators.requires_grad_(True)
        return {
            "mel": self.settings.mel * self.spectral(fake.float(), real),
            "generator": self.fooling(fooled),
            "matching": self.settings.matching * self.matching(fooled, on_real),
            "discriminators": torch.add(*self.judging(on_fake, on_real)),
        }

    def validate(self) -> dict[str, float]:
        device = next(self.parameters()).device
        errors = [self.spectral(self.generator(b["mel"].to(device)).float(), b["audio"].to(device)) for b in self.valid]
        return {"mel_error": float(torch.stack(errors).mean())} if errors else {}

    def checkpoint(self) -> Checkpoint:
        config = {"task": "vocoder", "widths": self.settings.model.model_dump(), "terms": self.terms}
        return Checkpoint.of(config, self.generator)
