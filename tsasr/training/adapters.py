"""`talkover train tsasr`: adapters for a frozen Whisper of any size."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from talkbase.errors import OptionError
from talkbase.signal import RATE
from talklab.activity import FRAME_RATE
from talklab.checkpoint import Checkpoint
from talklab.settings import Count, NonNegative
from talklab.training.decoder import Decoder, Reading
from talklab.training.settings import Optimizer, Schedule
from talklab.whisper import WhisperEncoder, full_name
from tsasr.models.adapters import AdaptedEncoder
from tsasr.models.cues import Cues
from tsasr.training.base import TargetSettings, TargetTask

_STEP, _REACH = RATE // 4, 8  # the order of the separator's outputs is judged over this many such steps on each side


class AdapterSettings(TargetSettings):
    out: Path = Path("exp/tsasr")
    model: str = "openai/whisper-base"
    rank: Count = 48
    separator: str = "harmonic"
    """The one whose outputs the adapters learn to read."""
    words: NonNegative = 1.0
    """The weight of the frozen decoder's cross-entropy."""
    states: NonNegative = 0.0
    """That of the distance to the frozen encoder's output on the clean source, which needs no text. In short runs it
    costs more than it gains."""
    batch: Count = 2
    optimizer: Optimizer = Optimizer(name="muon", rate=3e-4, weight_decay=0)
    schedule: Schedule = Schedule(name="trapezoid", warmup=10)


class AdapterTask(TargetTask):
    Settings = AdapterSettings
    settings: AdapterSettings

    def __init__(self, settings: AdapterSettings, separator: nn.Module) -> None:
        """`separator` takes (batch, sample) and (batch, frame) activity to (batch, 2, sample), in either order."""
        if not settings.words + settings.states:
            raise OptionError("there is nothing to learn from: words and states are both 0")
        model = full_name(settings.model)
        start = settings.start("tsasr")
        encoder = AdaptedEncoder.restore(start, model) if start else None
        encoder = encoder or AdaptedEncoder(WhisperEncoder.load(model), settings.rank)
        super().__init__(settings.model_copy(update={"model": model, "rank": encoder.rank}))
        self.encoder, self.teacher = encoder, WhisperEncoder.load(model) if settings.states else nn.Identity()
        self.separator = separator.requires_grad_(False)
        self.decoder = Decoder(model)
        self.decoder.prompt(settings.data.language)

    def rate_factor(self, parameter: str) -> float:
        return 0.5 if "context" in parameter else 1.0

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        settings, losses = self.settings, defaultdict[str, Any](float)
        for cues, clean, texts in self._groups(batch, both=settings.auxiliary > 0):
            weights = torch.where(cues.other, settings.auxiliary, 1.0) / (1 + settings.auxiliary) / len(batch["name"])
            states = self.encoder(cues._replace(anchors=self.thinned(cues.anchors)))
            if settings.words:
                surprise, _, counts, _ = self._read(states, texts)
                losses["words"] += settings.words * weights @ (surprise / counts.clamp(min=16))
            if settings.states:
                losses["states"] += settings.states * weights @ self._distance(states, clean)
        return dict(losses)

    def validate(self) -> dict[str, float]:
        """The percentage of tokens that the decoder gets wrong when it knows those before."""
        wrong, total = torch.zeros(2), torch.zeros(2)
        for batch in self.valid_batches():
            for cues, _, texts in self._groups(batch, both=True):
                _, errors, counts, _ = self._read(self.encoder(cues), texts)
                wrong, total = wrong + errors.view(2, -1).sum(1).cpu(), total + counts.view(2, -1).sum(1).cpu()
        target, other = (100 * wrong / total).tolist()
        return {"target_token_errors": target, "other_token_errors": other} if self.valid else {}

    def checkpoint(self) -> Checkpoint:
        model = Path(self.settings.model)
        return self.encoder.checkpoint(str(model.resolve() if model.exists() else model), self.settings.data.seconds)

    def _groups(self, batch: dict[str, Any], both: bool) -> Iterator[tuple[Cues, Tensor, list[str]]]:
        """The examples of each length: their cues, clean sources and texts. With `both`, the others follow."""
        anchors = self.anchors(batch["anchor"])
        for frames in batch["frames"].unique().tolist():
            rows, length = (batch["frames"] == frames).nonzero()[:, 0], frames * RATE // FRAME_RATE
            mixture, activity = batch["channels"][rows, 0, :length], batch["activity"][rows, :frames]
            with torch.no_grad():
                own = _nearer(self.separator(mixture, activity).float(), batch["parts"][rows, :, :length])
            cues = Cues(own, mixture - own, activity, anchors[rows], rows < 0, mixture[:, None][:, :0])
            clean = batch["clean"][rows, : 1 + both, :length].transpose(0, 1).flatten(0, 1)
            texts = [batch[key][row] for key in ("own_text", "other_text")[: 1 + both] for row in rows.tolist()]
            yield cues.with_others() if both else cues, clean, texts

    def _distance(self, states: Tensor, clean: Tensor) -> Tensor:
        """(batch,): the squared distance to the teacher's states, as a share of their variance."""
        with torch.no_grad():
            wanted = self.teacher(self.encoder.mel(clean)).float()
        return (states - wanted).square().mean((1, 2)) / wanted.var((0, 1)).mean()

    def _read(self, states: Tensor, texts: Sequence[str]) -> Reading:
        return self.decoder(states, texts, [self.settings.data.language] * len(texts))


def _nearer(outputs: Tensor, parts: Tensor) -> Tensor:
    """(batch, sample): of the separator's two outputs, the target's. As in use, the choice may change on the way."""
    agreement = ((outputs[:, 0] - outputs[:, 1]) * (parts[:, 0] - parts[:, 1]))[:, None]
    first = functional.avg_pool1d(agreement, _STEP, ceil_mode=True)
    first = (functional.avg_pool1d(first, 2 * _REACH + 1, 1, padding=_REACH) > 0).float()
    first = functional.interpolate(first, size=outputs.shape[2], mode="linear")[:, 0]
    return torch.lerp(outputs[:, 1], outputs[:, 0], first)
