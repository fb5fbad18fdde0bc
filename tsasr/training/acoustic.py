"""`talkover train acoustic`: the CNN-TDNN-RBiLSTM model, from scratch."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from talkbase.errors import OptionError
from talklab.checkpoint import Checkpoint
from talklab.settings import Chance, Count
from talklab.training.settings import Optimizer, Schedule
from tsasr.models.acoustic import BLANK, Acoustic, Architecture
from tsasr.models.ctc_search import best_texts
from tsasr.models.cues import Cues
from tsasr.networks import align
from tsasr.training.base import Data, TargetSettings, TargetTask


class AcousticSettings(TargetSettings):
    out: Path = Path("exp/acoustic")
    model: Architecture = Architecture()
    data: Data = Data(seconds=7.5, together=0.3, turns_chance=0.7, short_share=0)
    alone_chance: Chance = 0.3
    """That the target is heard without the other, as on an array's track."""
    batch: Count = 8
    optimizer: Optimizer = Optimizer(name="muon", rate=3e-3)
    schedule: Schedule = Schedule(name="trapezoid", warmup=30)


def plain(text: str) -> str:
    """In small letters, without punctuation."""
    return " ".join(re.findall(r"\w+(?:'\w+)*", text.lower()))


class AcousticTask(TargetTask):
    Settings = AcousticSettings
    settings: AcousticSettings

    def __init__(self, settings: AcousticSettings) -> None:
        start = settings.start("acoustic")
        shape = Architecture(**start.config["model"]) if start else settings.model
        if shape.multichannel and settings.simulation.rooms.microphones < 2:
            raise OptionError("model.multichannel: needs simulation.rooms.microphones of 2 or more")
        super().__init__(settings.model_copy(update={"model": shape}))
        said = (plain(spoken.utterance.text or "") for reader in self.readers for spoken in reader.utterances)
        self.letters = start.config["letters"] if start else "".join(sorted({" ", *"".join(said)}))
        self.network = Acoustic(shape, 1 + len(self.letters))
        self.network.auxiliary.requires_grad_(settings.auxiliary > 0)
        if start:
            self.network.load_state_dict(start.state(self.network))

    def losses(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        settings, cues = self.settings, self._cues(batch)
        alone = torch.rand(len(cues.own), device=cues.own.device) < settings.alone_chance
        cues = cues._replace(rest=cues.rest - batch["parts"][:, 1] * alone[:, None], anchors=self.thinned(cues.anchors))
        hidden = self.network.encode(cues)
        losses = {"target": self._ctc(self.network.main(hidden), batch["own_text"])}
        if settings.auxiliary:
            texts = ["" if gone else text for text, gone in zip(batch["other_text"], alone.tolist(), strict=True)]
            losses["other"] = settings.auxiliary * self._ctc(self.network.auxiliary(hidden), texts)
        return losses

    def validate(self) -> dict[str, float]:
        """Letter error rates in percent: of the target alone, and of each talker in a mixture."""
        wrong, total = dict.fromkeys(("alone", "target", "other"), 0), dict.fromkeys(("alone", "target", "other"), 0)
        for batch in self.valid_batches():
            cues = self._cues(batch)
            asked = (cues._replace(rest=0 * cues.rest), cues, cues.swapped())
            for name, item, key in zip(wrong, asked, ("own_text", "own_text", "other_text"), strict=True):
                for chances, text in zip(self.network(item).float().softmax(2).cpu().numpy(), batch[key], strict=True):
                    heard, said = [self.letters[t - 1] for t in best_texts(chances, BLANK, 1)[0][0]], plain(text)
                    pairs = align([[letter] for letter in said], [[letter] for letter in heard])
                    wrong[name] += sum(i is None or j is None or said[i] != heard[j] for i, j in pairs)
                    total[name] += len(said)
        return {f"{name}_cer": 100 * wrong[name] / total[name] for name in wrong if total[name]}

    def checkpoint(self) -> Checkpoint:
        config: dict[str, Any] = {"task": "acoustic", "model": self.settings.model.model_dump(), "encoder": "ge2e"}
        config |= {"letters": self.letters, "language": self.settings.data.language}
        return Checkpoint.of(config | {"auxiliary": self.settings.auxiliary > 0}, self.network)

    def _cues(self, batch: dict[str, Any]) -> Cues:
        """The model hears `own` and `rest` as their sum."""
        own, channels, anchors = batch["parts"][:, 0], batch["channels"], self.anchors(batch["anchor"])
        return Cues(own, channels[:, 0] - own, batch["activity"], anchors, batch["frames"] < 0, channels)

    def _ctc(self, logits: Tensor, texts: Sequence[str]) -> Tensor:
        """The mean for a frame."""
        rows = [[1 + self.letters.index(c) for c in plain(text) if c in self.letters] for text in texts]
        tokens = torch.tensor([token for row in rows for token in row], dtype=torch.long, device=logits.device)
        frames, lengths = torch.full((len(rows),), logits.shape[1]), torch.tensor(list(map(len, rows)))
        chances = logits.float().log_softmax(2).transpose(0, 1)
        return functional.ctc_loss(chances, tokens, frames, lengths, BLANK, "sum", zero_infinity=True) / frames.sum()
