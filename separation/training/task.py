"""`talkover train separator`: permutation-invariant training of masks and pitches."""

from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from separation.models.files import Size, locate, read_network, to_checkpoint
from separation.models.harmonic import Harmonic
from separation.training.examples import Examples
from talkbase.errors import OptionError
from talkbase.scoring.separation import si_sdr
from talklab.checkpoint import Checkpoint
from talklab.pit import pit
from talklab.settings import Count, NonNegative
from talklab.simulation.duets import DuetData
from talklab.simulation.settings import Sound
from talklab.training.batches import fixed_batches
from talklab.training.settings import Optimizer, Schedule, Training
from talklab.training.task import Task

_ENOUGH = 10 ** (-25 / 10)  # an error this far below the mixture is not worth lessening


class SeparatorSettings(Training):
    out: Path = Path("exp/separator")
    model: Size = Size()
    """Unless `init` names a checkpoint, or `harmonic` for the shipped one."""
    data: DuetData = DuetData()
    simulation: Sound = Sound()
    weak_bins: NonNegative = 0.5
    """The weight of a second error, in which quiet bins count nearly as much as loud ones, as they do for words."""
    pitch: NonNegative = 1.0
    """The weight of the cross-entropy against the pitch of each clean source."""
    batch: Count = 12
    optimizer: Optimizer = Optimizer(name="muon", rate=4e-3, weight_decay=0.03)
    schedule: Schedule = Schedule(name="trapezoid", warmup=30)


class SeparatorTask(Task):
    Settings = SeparatorSettings
    groups: ClassVar = {"simulation": "duets"}
    package = "separation"
    settings: SeparatorSettings

    def __init__(self, settings: SeparatorSettings) -> None:
        super().__init__()
        data, size = settings.data, settings.model
        if settings.init:
            self.network, size = read_network(locate(settings.init))
        elif size.width % 3:
            raise OptionError("model.width: must be a multiple of 3, the number of attention heads")
        else:
            self.network = Harmonic(**dict(size))
        self.settings = settings.model_copy(update={"model": size})
        training, validation = data.duets(settings.simulation, settings, settings.seed)
        self.examples = Examples(training, data.turns_chance)
        self.valid = fixed_batches(Examples(validation, 0), data.valid_mixtures) if validation else []
        self.sources = {"speech": data.speech, "valid": data.valid, "noise": settings.simulation.noise.data}

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Both masks follow from one, so an order is costed as a whole: (batch, order) until the best is taken."""
        level = batch["mixture"].square().mean(1, keepdim=True).sqrt().clamp(min=1e-8)
        parts = batch["parts"] / level[:, None]
        spectra, logits, pitches = self.network.masking(batch["mixture"] / level, batch["activity"])
        with torch.no_grad(), torch.autocast(level.device.type, enabled=False):
            clean = self.network.analyse(parts)
            own, mixed = (s.real.square() + s.imag.square() for s in (clean, spectra[:, None]))
            shared = (clean * spectra[:, None].conj()).real
            ideal = (own + 1e-9) / (own + 1e-9).sum(1, keepdim=True)
            weights = torch.minimum(mixed, own.sum(1, keepdim=True)).pow(0.3) + 1e-9
            wanted = self.network.harmonics.pitch(parts).transpose(1, 2)
        mask, total = logits.sigmoid()[:, None], own.sum((1, 2, 3))[:, None] + 1e-6
        powers = ((mask.square() + (1 - mask).square()) * mixed).sum((2, 3)) + total
        errors = powers - 2 * (mask * (shared - shared.flip(1)) + shared.flip(1)).sum((2, 3))
        weak = (weights * (mask - ideal).square()).sum((2, 3)) / weights.sum((2, 3))
        surprise = -torch.stack([(order * pitches).sum((1, 2, 3)) for order in (wanted, wanted.flip(2))], 1)
        terms = {
            "snr": 10 * (errors.clamp(min=0) / total + _ENOUGH).log10(),
            "weak_bins": self.settings.weak_bins * 10 * (weak + _ENOUGH).log10(),
            "pitch": self.settings.pitch * surprise / (wanted.sum((1, 2, 3))[:, None] + 1),
        }
        best = torch.stack(list(terms.values())).sum(0).argmin(1, keepdim=True)
        return {name: term.gather(1, best).mean() for name, term in terms.items()}

    def validate(self) -> dict[str, float]:
        """The gain in SI-SDR, in dB, where both talk throughout and no turns are known."""
        gains, device = [], self.network.window.device
        for batch in self.valid:
            found = self.network(batch["mixture"].to(device), batch["activity"].to(device)).cpu().numpy()
            for mixture, parts, outputs in zip(batch["mixture"].numpy(), batch["parts"].numpy(), found, strict=True):
                table = [[si_sdr(part, mixture) - si_sdr(part, output) for part in parts] for output in outputs]
                gains.append(-float(pit(torch.tensor([table])).mean()))
        return {"si_sdr_gain": float(np.mean(gains))} if gains else {}

    def checkpoint(self) -> Checkpoint:
        return to_checkpoint(self.network, self.settings.model)
