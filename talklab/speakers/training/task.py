"""`talkover train speaker`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from talkbase.errors import InputError, OptionError
from talkbase.signal import Samples, to_samples
from talklab.checkpoint import Checkpoint
from talklab.settings import RANGE, Chance, Count, NonNegative, Positive, Settings
from talklab.simulation.readers import speaking_readers
from talklab.simulation.settings import Simulation
from talklab.simulation.studio import Studio
from talklab.speakers.encoder import Vectors
from talklab.speakers.ge2e import SHIPPED, Ge2e
from talklab.speakers.training.clips import Clips
from talklab.speakers.training.trials import Trials
from talklab.training.settings import Training
from talklab.training.task import Task

_MOST_VALID_READERS = 100


class Data(Settings):
    speech: Path | None = None
    """A data directory of single speakers."""
    valid: Path | None = None
    """One of other speakers."""
    seconds: Annotated[tuple[Annotated[float, Field(ge=0.3)], Annotated[float, Field(le=20)]], *RANGE] = (0.8, 2.0)
    """The length of a batch's clips."""
    overlap_chance: Chance = 0.15
    """That another voice is heard behind the speaker."""


class Classifier(Settings):
    """A softmax over the training voices, on cosines with an additive margin (Wang and others, 2018)."""

    size: Count = 192
    scale: Positive = 24.0
    margin: NonNegative = 0.15
    rate_factor: Positive = 20.0
    """It starts from nothing, so it learns faster than the encoder."""


class SpeakerSettings(Training):
    out: Path = Path("exp/speaker")
    init: str | None = Ge2e.name
    data: Data = Data()
    classifier: Classifier = Classifier()
    simulation: Simulation = Simulation()


class SpeakerTask(Task):
    Settings = SpeakerSettings
    groups: ClassVar = {"simulation": "varied"}
    package = "talklab"

    def __init__(self, settings: SpeakerSettings) -> None:
        super().__init__()
        self.settings, data, size = settings, settings.data, settings.classifier.size
        if data.speech is None:
            raise OptionError("there is nothing to train on: set data.speech")
        self.encoder = (
            Ge2e.load(SHIPPED if settings.init == Ge2e.name else Path(settings.init)) if settings.init else Ge2e()
        )
        readers = speaking_readers(data.speech, settings, least=2)
        studio = Studio.of(settings.simulation, 2, settings, settings.seed)
        self.examples = clips = Clips(readers, studio, data.seconds[1], data.overlap_chance)
        self.projection = nn.Sequential(
            nn.BatchNorm1d(Ge2e.dimension, 1e-3, affine=False), nn.Linear(Ge2e.dimension, size, bias=False)
        )
        self.voices = nn.Parameter(0.01 * torch.randn(len(readers) * len(clips.speeds), size))
        self.trials = None
        if data.valid:
            self.trials = Trials.of(speaking_readers(data.valid, settings, least=2)[:_MOST_VALID_READERS], settings)
            if not 1 < len(set(self.trials.speakers)) < len(self.trials.speakers):
                raise InputError(f"{data.valid}: needs two speakers with four seconds of speech each")
        folders = {"speech": data.speech, "valid": data.valid, "noise": settings.simulation.noise.data}
        self.sources = {role: folder for role, folder in folders.items() if folder}

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        shortest, longest = map(to_samples, self.settings.data.seconds)
        waveforms = batch["waveforms"][:, : int(torch.randint(shortest, longest + 1, ()))]
        lengths = torch.full((len(waveforms),), waveforms.shape[1], device=waveforms.device)
        embeddings = functional.normalize(self.projection(self.encoder(waveforms, lengths)))
        cosines, classifier = embeddings @ functional.normalize(self.voices).T, self.settings.classifier
        margins = classifier.margin * functional.one_hot(batch["voices"], len(self.voices))
        return {"voice": functional.cross_entropy(classifier.scale * (cosines - margins), batch["voices"])}

    def validate(self) -> dict[str, float]:
        def embed(clips: Sequence[Samples]) -> Vectors:
            return self.projection(torch.from_numpy(self.encoder.describe(clips)).to(self.voices.device)).cpu().numpy()

        return {f"eer_{name}": rate for name, rate in self.trials.error_rates(embed).items()} if self.trials else {}

    def checkpoint(self) -> Checkpoint:
        return self.encoder.checkpoint()

    def rate_factor(self, parameter: str) -> float:
        return 1.0 if parameter.startswith("encoder") else self.settings.classifier.rate_factor
