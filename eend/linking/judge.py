"""The small network that weighs the evidence on two groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eend.linking.groups import Floats
from talklab.checkpoint import Checkpoint

SHIPPED = Path(__file__).parents[1] / "weights"


def judge_file(folder: Path, encoder: str) -> Path:
    return folder / f"judge-{encoder}.safetensors"


@dataclass(frozen=True)
class Judge:
    """A perceptron, run in numpy since it is asked thousands of small questions.

    `weights` holds `low` and `high`, the range of each clue in training, and `weightN` and `biasN` for three layers.
    """

    weights: Mapping[str, Floats]

    @classmethod
    def load(cls, encoder: str, folder: Path | None = None) -> "Judge":
        """The judge that was fitted for an encoder: the shipped one, or that in a speaker model's own `folder`."""
        return cls(Checkpoint.read(judge_file(folder or SHIPPED, encoder)).arrays)

    def __call__(self, clues: Floats) -> Floats:
        """(..., clue) to the log odds (...) that the two groups are one person."""
        low, high = self.weights["low"], self.weights["high"]
        hidden = (np.clip(clues, low, high).reshape(-1, len(low)) - (low + high) / 2) * (4 / (high - low))
        for layer in range(3):
            hidden = (np.tanh(hidden) if layer else hidden) @ self.weights[f"weight{layer}"]
            hidden += self.weights[f"bias{layer}"]
        return hidden.reshape(clues.shape[:-1])
