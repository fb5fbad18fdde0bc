"""The light classifier on the tone encoder, and what its classes say of a call.

It is linear in the mean of the frames' features. So each frame's logits are computed once, and those of any window
are their mean. Its classes are emotions and, last, no speech; every output is a sum or a mean over them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from talkbase.emotions import EMOTIONS, SENTIMENTS
from talklab.checkpoint import Checkpoint

Floats = NDArray[np.floating]

OUTPUTS = ("dsat", *SENTIMENTS, "arousal", "valence")
_ARRAYS = ("centre", "scale", "weight", "bias")


@dataclass(frozen=True)
class Classifier:
    emotions: tuple[str, ...]
    centre: Floats
    scale: Floats
    """(feature,)."""
    weight: Floats
    """(feature, class)."""
    bias: Floats
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and the offset that turn `grievance` into the log odds of dissatisfaction."""

    @classmethod
    def restore(cls, checkpoint: Checkpoint) -> "Classifier":
        centre, scale, weight, bias = (checkpoint.arrays[f"classifier.{name}"] for name in _ARRAYS)
        config = checkpoint.config
        return cls(tuple(config["emotions"]), centre, scale, weight, bias, tuple(config["calibration"]))

    def added_to(self, encoder: Checkpoint) -> Checkpoint:
        config: dict[str, Any] = {**encoder.config, "emotions": self.emotions, "calibration": self.calibration}
        return Checkpoint(config, {**encoder.arrays, **{f"classifier.{name}": getattr(self, name) for name in _ARRAYS}})

    def logits(self, features: Floats) -> Floats:
        """(..., feature) to (..., class)."""
        return ((features - self.centre) / self.scale) @ self.weight + self.bias

    def speech(self, logits: Floats) -> Floats:
        """(...): the probability that anyone talks."""
        return 1 - softmax(logits, axis=-1)[..., -1]

    def grievance(self, logits: Floats) -> Floats:
        """(...): the log odds of the dissatisfied classes against the other emotions."""
        chosen = np.array([EMOTIONS[name].dissatisfied for name in self.emotions])
        ours, others = (np.logaddexp.reduce(logits[..., :-1][..., own], axis=-1) for own in (chosen, ~chosen))
        return ours - others

    def outputs(self, logits: Floats) -> Floats:
        """(..., output), in the order of `OUTPUTS`, given that it is speech."""
        emotions = [EMOTIONS[name] for name in self.emotions]
        chances = softmax(logits[..., :-1], axis=-1)
        # Classes weigh the same in training, and more of them are negative. Each sentiment gets the same weight back.
        members = np.array([[emotion.sentiment == sentiment for sentiment in SENTIMENTS] for emotion in emotions])
        sentiments = chances @ members / members.sum(axis=0).clip(min=1)
        sentiments /= sentiments.sum(axis=-1, keepdims=True)
        places = np.array([(emotion.arousal, emotion.valence) for emotion in emotions])
        dsat = expit(self.calibration[0] * self.grievance(logits) + self.calibration[1])
        return np.concatenate([dsat[..., None], sentiments, chances @ places], axis=-1)
