"""The settings that every task has."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from talklab.checkpoint import Checkpoint
from talklab.dump import Storage
from talklab.settings import Count, NonNegative, Positive, Settings

Whole = Annotated[int, Field(ge=0)]


class Optimizer(Settings):
    name: Literal["adamw", "muon"] = "adamw"
    rate: Positive = 1e-3
    """The learning rate at the end of the warm-up."""
    weight_decay: NonNegative = 0.01
    clip: Positive = 5.0
    """The largest norm of a gradient."""


class Schedule(Settings):
    name: Literal["noam", "cosine", "trapezoid", "constant"] = "noam"
    """`trapezoid` holds the rate for half the steps, so until then a run can be made longer or shorter."""
    warmup: Whole = 500
    """Steps."""

    def factor(self, step: int, steps: int) -> float:
        """The share of the learning rate at `step`, counted from 0, of that many `steps`."""
        if step < self.warmup:
            return (step + 1) / self.warmup
        if self.name == "trapezoid":
            return min(2 * (1 - step / steps), 1.0)
        if self.name == "cosine":
            return (1 + math.cos(math.pi * (step - self.warmup) / (steps - self.warmup))) / 2
        return math.sqrt(max(self.warmup, 1) / (step + 1)) if self.name == "noam" else 1.0


class Training(Storage):
    out: Path = Path("exp")
    """The experiment folder."""
    seed: Whole = 0
    init: str | None = None
    """A model to adapt."""
    epochs: Count = 20
    steps: Count = 500
    """In an epoch, after which the model is validated and saved."""
    batch: Count = 16
    """Examples in a step, over all processes."""
    optimizer: Optimizer = Optimizer()
    schedule: Schedule = Schedule()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    devices: Count = 1
    """Processes on each node: one for each GPU, or several on a CPU."""
    nodes: Count = 1
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"
    workers: Whole = 1
    """Processes that make examples, for each that trains."""
    threads: Count | None = None
    """For each process that trains; by default the cores that the workers leave."""

    def start(self, task: str) -> Checkpoint | None:
        """That of `init`, which must be this task's."""
        return Checkpoint.read(Path(self.init), task) if self.init else None

    @model_validator(mode="after")
    def _shared_evenly(self) -> Self:
        if self.batch % (self.devices * self.nodes):
            raise ValueError(f"batch={self.batch} cannot be shared evenly by {self.devices * self.nodes} processes")
        return self
