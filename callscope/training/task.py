"""`talkover train tone`, the first stage: encoder and decoder learn to write a sentiment token and then the words."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from callscope.models.encoder import Design, ToneEncoder
from callscope.training.clips import Recognize, ToneData, read_clips
from callscope.training.examples import Examples, Stage, takes_of
from talkbase.emotions import SENTIMENTS
from talkbase.errors import OptionError
from talklab import lowrank
from talklab.checkpoint import Checkpoint
from talklab.settings import Chance, Count, NonNegative
from talklab.simulation.settings import Sound
from talklab.simulation.studio import Studio
from talklab.training.batches import fixed_batches
from talklab.training.decoder import Decoder, Reading
from talklab.training.settings import Optimizer, Schedule, Training
from talklab.training.task import Task

_VALID = 96  # examples


class ToneSettings(Training):
    out: Path = Path("exp/tone")
    data: ToneData = ToneData()
    simulation: Sound = Sound()
    model: Design = Design()
    augmented: Chance = 0.7
    words: NonNegative = 0.5
    """The weight of the transcript's loss, beside the sentiment token's."""
    epochs: Count = 4
    steps: Count = 50
    batch: Count = 8
    optimizer: Optimizer = Optimizer(name="muon", rate=1e-3, weight_decay=0)
    schedule: Schedule = Schedule(name="trapezoid", warmup=10)


class ToneTask(Task):
    Settings = ToneSettings
    groups: ClassVar = {"simulation": "tone"}
    package = "callscope"
    settings: ToneSettings

    def __init__(self, settings: ToneSettings, recognize: Recognize) -> None:
        super().__init__()
        start = settings.start("tone")
        self.encoder = ToneEncoder.restore(start) if start else ToneEncoder(settings.model)
        design, data = self.encoder.design, settings.data
        if not design.rank:
            raise OptionError("model.rank: at 0 there is nothing to train; `talkover train tone-heads` needs no init")
        self.settings, self.decoder = settings.model_copy(update={"model": design}), Decoder(design.whisper)
        language = data.language or "en"
        self.decoder.prompt(language)
        for layer in self.decoder.network.layers:
            lowrank.adapt(layer.get_submodule("encoder_attn"), design.rank)
        self.marks = [self.decoder.tokens(sentiment)[0] for sentiment in SENTIMENTS]
        stage = Stage(Studio.of(settings.simulation, 1, settings, settings.seed))
        takes = takes_of(data.clips(settings, recognize, words=True), data.synthetic)
        self.examples, self.valid = Examples(takes, stage, language, settings.augmented), []
        if data.valid:
            unseen = takes_of(data.completed(read_clips(data.valid, settings), recognize, words=True), False)
            self.valid = fixed_batches(Examples(unseen, stage, language, 0), _VALID, 32)
        self.sources = {"speech": data.speech, "ordinary": data.ordinary, "valid": data.valid}

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        sentiment, words = [], []
        for wanted, reading in self._read(batch):
            sentiment.append(functional.cross_entropy(reading.first[:, self.marks], wanted, reduction="none"))
            words.append(reading.surprise / reading.counts)
        return {"sentiment": torch.cat(sentiment).mean(), "words": self.settings.words * torch.cat(words).mean()}

    def validate(self) -> dict[str, float]:
        readings = [pair for batch in self.valid for pair in self._read(batch)]
        if not readings:
            return {}
        right = torch.cat([reading.first[:, self.marks].argmax(1) == wanted for wanted, reading in readings])
        errors, tokens = (sum(float(getattr(r, name).sum()) for _, r in readings) for name in ("errors", "counts"))
        return {"sentiment_recall": 100 * float(right.float().mean()), "token_errors": 100 * errors / tokens}

    def checkpoint(self) -> Checkpoint:
        return self.encoder.checkpoint()

    def _read(self, batch: dict[str, Any]) -> Iterator[tuple[Tensor, Reading]]:
        """The sentiments and the decoder's reading, for the examples of each length."""
        device = self.encoder.mel.window.device
        for length in batch["length"].unique().tolist():
            rows = (batch["length"] == length).nonzero()[:, 0].tolist()
            texts = [f"{SENTIMENTS[batch['sentiment'][row]]} {batch['text'][row]}" for row in rows]
            states = self.encoder(batch["waveform"][rows, :length].to(device))
            yield batch["sentiment"][rows].to(device), self.decoder(states, texts, [batch["language"][r] for r in rows])
