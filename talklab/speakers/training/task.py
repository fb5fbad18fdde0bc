"""`talkover train speaker`: the encoder learns to embed a degraded clip as it did the clean one.

This needs no speaker labels, and keeps what the encoder learnt from thousands of voices. Classifying a few hundred
voices makes it forget that.
"""

from copy import deepcopy
from pathlib import Path
from typing import Annotated, ClassVar

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from talkbase.errors import InputError, OptionError
from talkbase.signal import to_samples
from talklab.checkpoint import Checkpoint
from talklab.settings import RANGE, Chance, Settings
from talklab.simulation.readers import speaking_readers
from talklab.simulation.settings import Simulation
from talklab.simulation.studio import Studio
from talklab.speakers.ge2e import SHIPPED, Ge2e
from talklab.speakers.training.clips import Clips
from talklab.speakers.training.trials import Trials
from talklab.training.settings import Training
from talklab.training.task import Task

_MOST_VALID_READERS = 100

Length = Annotated[float, Field(ge=0.3, le=20)]


class Data(Settings):
    speech: Path | None = None
    """A data directory of single speakers."""
    valid: Path | None = None
    """One of other speakers."""
    seconds: Annotated[tuple[Length, Length], *RANGE] = (0.7, 2.0)
    """The length of a batch's clips."""
    overlap_chance: Chance = 0.15
    """That another voice is heard behind the speaker."""


class SpeakerSettings(Training):
    out: Path = Path("exp/speaker")
    init: str = Ge2e.name
    data: Data = Data()
    simulation: Simulation = Simulation()


class SpeakerTask(Task):
    Settings = SpeakerSettings
    groups: ClassVar = {"simulation": "varied"}
    package = "talklab"

    def __init__(self, settings: SpeakerSettings) -> None:
        super().__init__()
        self.settings, self.data = settings, settings.data
        data = settings.data
        if data.speech is None:
            raise OptionError("there is nothing to train on: set data.speech")
        self.encoder = Ge2e.load(SHIPPED if settings.init == Ge2e.name else Path(settings.init))
        self.teacher = deepcopy(self.encoder).requires_grad_(False)
        readers = speaking_readers(data.speech, settings, least=2)
        studio = Studio.of(settings.simulation, 2, settings, settings.seed)
        self.examples = Clips(readers, studio, data.seconds[1], data.overlap_chance)
        self.trials = None
        if data.valid:
            self.trials = Trials.of(speaking_readers(data.valid, settings, least=2)[:_MOST_VALID_READERS], settings)
            if not 1 < len(set(self.trials.speakers)) < len(self.trials.speakers):
                raise InputError(f"{data.valid}: needs two speakers with four seconds of speech each")
        self.sources = {"speech": data.speech, "valid": data.valid, "noise": settings.simulation.noise.data}

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        shortest, longest = map(to_samples, self.data.seconds)
        length = int(torch.randint(shortest, longest + 1, ()))
        found = _embed(self.encoder, batch["recorded"][:, :length])
        with torch.no_grad():
            wanted = _embed(self.teacher, batch["spoken"][:, :length])
        return {"distance": 1 - functional.cosine_similarity(found, wanted).mean()}

    def validate(self) -> dict[str, float]:
        rates = (
            self.trials.error_rates(lambda clips: self.encoder.describe(clips)[:, Ge2e.voice]) if self.trials else {}
        )
        return {f"eer_{name}": rate for name, rate in rates.items()}

    def checkpoint(self) -> Checkpoint:
        return self.encoder.checkpoint()


def _embed(encoder: Ge2e, waveforms: Tensor) -> Tensor:
    lengths = torch.full((len(waveforms),), waveforms.shape[1], device=waveforms.device)
    return encoder(waveforms, lengths)[:, Ge2e.voice]
