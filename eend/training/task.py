"""`talkover train eend`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from eend.catalog import Model, architectures, default_settings
from eend.layers.blocks import SelfAttention
from eend.methods.whole import Whole
from eend.training.examples import Examples, Recordings, frame_labels
from talkbase.errors import OptionError
from talkbase.scoring.der import score_diarization
from talkbase.signal import Signal, to_samples
from talkbase.turns import Diarization
from talklab.checkpoint import Checkpoint
from talklab.settings import Chance, Count, Settings
from talklab.simulation.settings import Simulation
from talklab.simulation.simulator import Simulator
from talklab.training.settings import Training
from talklab.training.task import Task, fitting

log = logging.getLogger(__name__)

_COLLAR = 0.25  # seconds


class Data(Settings):
    speech: Path | None = None
    """A data directory of single speakers, to simulate from as training goes."""
    recordings: Path | None = None
    """One of conversations with their turns."""
    simulated_share: Chance = 0.5
    """Where both are given."""
    valid: Path | None = None
    valid_chunks: Count = 100
    seconds: Annotated[float, Field(ge=1, le=600)] | None = None
    """The length of an example; by default the model's window."""


class EendSettings(Training):
    out: Path = Path("exp/eend")
    model: dict[str, Any] = Field(default_factory=dict)
    """Without a `name`, these change the model of `init`, or else `sa`."""
    data: Data = Data()
    simulation: Simulation = Simulation()


class EendTask(Task):
    Settings = EendSettings
    groups: ClassVar = {"model": None, "simulation": "conversations"}
    package = "eend"

    def __init__(self, settings: EendSettings) -> None:
        super().__init__()
        data = settings.data
        if not (data.speech or data.recordings):
            raise OptionError("there is nothing to train on: set data.speech, data.recordings, or both")
        self.model = _initial_model(settings.model, settings.init)
        self.network = self.model.network
        self.network.window = seconds = data.seconds or self.network.window
        self.settings = settings.model_copy(
            update={"model": self.model.config, "data": data.model_copy(update={"seconds": seconds})}
        )
        with torch.no_grad():
            frames = self.network.eval()(torch.zeros(1, to_samples(seconds))).shape[1]
        self.examples = Examples(
            Simulator.of(settings.simulation, data.speech, settings, settings.seed) if data.speech else None,
            Recordings.open(data.recordings, settings) if data.recordings else None,
            data.simulated_share,
            seconds,
            self._times(frames),
        )
        self.valid = Recordings.open(data.valid, settings).spread(seconds, data.valid_chunks) if data.valid else []
        self.sources = {"speech": data.speech, "recordings": data.recordings, "valid": data.valid}
        if data.speech:
            self.sources |= {"noise": settings.simulation.noise.data, "turns": settings.simulation.turns.rttm}

    @classmethod
    def presets(cls) -> dict[str, dict[str, Mapping[str, Any]]]:
        return {"model": {name: default_settings(name) for name in architectures()}}

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.network.losses(batch["waveforms"], batch["labels"])

    def validate(self) -> dict[str, float]:
        """The DER and its parts over chunks, with the default thresholds and the usual collar."""
        if not self.valid:
            return {}
        references, found = {}, {}
        for chunk in self.valid:
            (turns,) = Whole(self.network).diarize([Signal.of(chunk.samples)])
            references[chunk.name] = Diarization(chunk.name, tuple(chunk.turns))
            found[chunk.name] = Diarization(chunk.name, turns)
        rates = score_diarization(references, found, collar=_COLLAR).rates
        return {name: rate for name in ("der", "miss", "false_alarm", "confusion") if (rate := rates[name]) is not None}

    def pictures(self) -> dict[str, dict[str, NDArray[np.float32]]]:
        """The activity in a chunk with many turns, and the last layer's attention on it."""
        if not self.valid:
            return {}
        chunk, maps = max(self.valid, key=lambda chunk: len(chunk.turns)), []
        last = [module for module in self.network.modules() if isinstance(module, SelfAttention)][-1:]
        hooks = [
            layer.register_forward_pre_hook(lambda m, inputs: maps.append(m.weights(*inputs)[0])) for layer in last
        ]
        activity = Whole(self.network).analyse(Signal.of(chunk.samples)).chances
        for hook in hooks:
            hook.remove()
        labels = frame_labels(chunk.turns, self._times(len(activity)))
        speakers = max(labels.any(axis=0).sum(), 1)
        pictures = {
            "activity": {f"reference: {chunk.name}": labels.T[:speakers], "model, in its own order": activity.T}
        }
        if maps:
            pictures["attention"] = {f"head {n}": head.float().cpu().numpy() for n, head in enumerate(maps[0], start=1)}
        return pictures

    def checkpoint(self) -> Checkpoint:
        return self.model.checkpoint()

    def _times(self, frames: int) -> NDArray[np.float64]:
        return self.network.frame_offset + self.network.frame_step * np.arange(frames)


def _initial_model(config: Mapping[str, Any], init: str | None) -> Model:
    """The model that the config describes, with all the weights of `init` that fit it."""
    if init is None:
        return Model.build({"name": "sa", **config})
    start = Model.load(init)
    model = Model.build(config if "name" in config else {**start.config, **config})
    model.network.window, kept = start.network.window, fitting(start.network.state_dict(), model.network)
    if 2 * sum(map(Tensor.numel, kept.values())) < sum(map(Tensor.numel, model.network.state_dict().values())):
        raise OptionError(f"init: {init} has less than half the weights of this model; its own is {start.config}")
    if new := model.network.load_state_dict(kept, strict=False).missing_keys:
        log.info("Not in %s, and so new: %s", init, ", ".join(new))
    return model
