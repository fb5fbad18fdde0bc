"""What `talkover train` and the harness ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from talklab.checkpoint import Checkpoint
from talklab.settings import Settings as BaseSettings
from talklab.training.settings import Training

Example = dict[str, Any]
"""Arrays of the same shapes in every example, and under `name` a text that says where it came from."""


class Trainable(ABC):
    """What `talkover train` runs."""

    Settings: ClassVar[type[BaseSettings]]
    groups: ClassVar[Mapping[str, str | None]] = {}
    """The default choice in each of Hydra's config groups."""
    package: ClassVar[str]
    """The one whose `conf` folder has the task's presets."""

    @classmethod
    def presets(cls) -> dict[str, dict[str, Mapping[str, Any]]]:
        """The choices in each config group that have no YAML file."""
        return {}

    @classmethod
    @abstractmethod
    def fit(cls, settings: Any) -> None:
        """Write the model into `settings.out`."""


class Task(nn.Module, Trainable):
    """Owns the data and the loss, for the harness. Its constructor takes its settings, and refuses faulty data."""

    examples: Callable[[np.random.Generator], Example]
    """Runs in worker processes, so it can be pickled and does not hold the model."""
    settings: Training
    """Those that it was given, with all that they left open filled in."""
    sources: Mapping[str, Path | None]
    """The data directories and files that it learns from, by role."""

    @classmethod
    def fit(cls, settings: Training) -> None:
        from talklab.training import harness

        harness.train(cls, settings)

    @abstractmethod
    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The terms whose sum is minimized. Each is a mean over the examples, so that processes can share them."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Figures on the validation data; none without it."""

    @abstractmethod
    def checkpoint(self) -> Checkpoint:
        """The model, as the product loads it."""

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """Without what is frozen, which is gigabytes for a large model."""
        state, prefix = super().state_dict(*args, **kwargs), kwargs.get("prefix", "")
        for name in (name for name, p in self.named_parameters() if not p.requires_grad):
            state.pop(prefix + name)
        return state

    def pictures(self) -> dict[str, dict[str, NDArray[np.float32]]]:
        """Pictures by name, each of titled matrices."""
        return {}

    def rate_factor(self, parameter: str) -> float:
        """The multiple of the learning rate for the parameter of that name."""
        return 1.0


def fitting(state: Mapping[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """The weights that the module has a place for."""
    own = module.state_dict()
    return {name: tensor for name, tensor in state.items() if name in own and tensor.shape == own[name].shape}
