"""Adapting online to a stream of unlabelled utterances.

The state is the latest utterances' cues of sound and sight, and their evidence: no words, and no audio. Each estimate
starts again from the trained model, so errors cannot pile up.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from dialogue.obligation.cues import MODALITIES, Cues, joined, taken
from dialogue.obligation.model import Classifier
from dialogue.obligation.shifts import SENSORS, estimate_shifts
from talkbase.atomic import replacing
from talkbase.errors import InputError
from talkbase.stored import check_version

FORMAT = 1
MEMORY = 512
"""Utterances."""

_STALE = 1 / 16  # the share of the memory that is new when the shifts are estimated again
_KEY = "talkover-adaptation"


class Adapter:
    def __init__(self, model: Classifier) -> None:
        self.model = model
        self.reset()

    def reset(self) -> None:
        """Go back to the trained model."""
        widths = {name: len(self.model.experts[name].spread) for name in SENSORS} | {"evidence": len(MODALITIES)}
        self._memory = {name: np.zeros((0, width), np.float32) for name, width in widths.items()}
        self._shifts: dict[str, torch.Tensor] = {}
        self._fresh = 0

    @property
    def remembered(self) -> int:
        return len(self._memory["evidence"])

    @torch.inference_mode()
    def evidence(self, cues: Cues) -> NDArray[np.float32]:
        """(utterance, modality) terms of the log odds, with NaN where a modality is missing."""
        shifted = {name: values - self._shifts.get(name, 0) for name, values in _tensors(cues).items()}
        return self.model.weighted(self.model(shifted)).numpy()

    @torch.inference_mode()
    def learn(self, cues: Cues) -> None:
        self._remember({name: cues[name] for name in SENSORS} | {"evidence": self.model(_tensors(cues)).numpy()})

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_bytes(save(self._memory, {_KEY: json.dumps({"format": FORMAT, "model": self._digest()})}))

    def load(self, path: Path) -> None:
        """Go on from a saved state, in place of the present one."""
        digest, memory = read_state(path)
        if digest != self._digest():
            raise InputError(f"{path}: was adapted from another model; reset it, or name another file")
        widths = {name: cues.shape[1:] for name, cues in memory.items()}
        if widths != {name: c.shape[1:] for name, c in self._memory.items()} or len({*map(len, memory.values())}) > 1:
            raise InputError(f"{path}: is damaged; reset it")
        self.reset()
        self._remember(memory)

    @torch.inference_mode()
    def _remember(self, more: Cues) -> None:
        self._memory = taken(joined([self._memory, more]), slice(-MEMORY, None))
        self._fresh += len(more["evidence"])
        if self._fresh > _STALE * self.remembered:
            memory = _tensors(self._memory)
            self._shifts, self._fresh = estimate_shifts(self.model, memory, memory["evidence"]), 0

    def _digest(self) -> str:
        return hashlib.sha256(b"".join(t.numpy().tobytes() for t in self.model.state_dict().values())).hexdigest()


def read_state(path: Path) -> tuple[str, Cues]:
    """The hash of a saved state's model, and its memory."""
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            check_version(path, header["format"], FORMAT)
            return header["model"], {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path}: is not a saved state of adaptation ({error})") from error


def _tensors(cues: Cues) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(values) for name, values in cues.items()}
