"""Weights that we train: float16 safetensors with their config and a format version."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from talkbase.atomic import replacing
from talkbase.errors import ModelError
from talkbase.stored import check_version

FORMAT = 1

_MODELS = {
    "eend": "an EEND model",
    "speaker": "the speaker encoder",
    "separator": "a separator",
    "tsasr": "adapters",
    "acoustic": "an acoustic model",
    "tone": "a tone model",
    "obligation": "a response obligation detector",
    "tts": "a speech synthesizer",
    "vocoder": "a vocoder",
}


@dataclass(frozen=True)
class Checkpoint:
    config: Mapping[str, Any]
    arrays: Mapping[str, NDArray[np.float32]]

    @classmethod
    def of(cls, config: Mapping[str, Any], module: torch.nn.Module) -> "Checkpoint":
        return cls(config, {name: tensor.float().cpu().numpy() for name, tensor in module.state_dict().items()})

    @classmethod
    def average(cls, paths: Sequence[Path]) -> "Checkpoint":
        """The mean of several checkpoints of one model."""
        first = cls.read(paths[0])
        sums = {name: array.astype(np.float64) for name, array in first.arrays.items()}
        for path in paths[1:]:
            other = cls.read(path)
            if other.config != first.config or other.arrays.keys() != sums.keys():
                raise ModelError(f"{path}: is another model than {paths[0]}, so the two cannot be averaged")
            for name, array in other.arrays.items():
                sums[name] += array
        return cls(first.config, {name: (total / len(paths)).astype(np.float32) for name, total in sums.items()})

    def state(self, like: torch.nn.Module) -> dict[str, torch.Tensor]:
        """The arrays as that module's state. A scalar, which is stored as one item, has its shape again."""
        scalars = {name for name, tensor in like.state_dict().items() if not tensor.ndim}
        return {name: torch.from_numpy(a.reshape(()) if name in scalars else a) for name, a in self.arrays.items()}

    def write(self, path: Path) -> None:
        halves = {name: np.ascontiguousarray(array, np.float16) for name, array in self.arrays.items()}
        for name in (name for name, half in halves.items() if not np.isfinite(half).all()):
            raise ModelError(f"{path}: {name} has values that float16 cannot hold")
        with replacing(path) as partial:
            partial.write_bytes(save(halves, {"talkover": json.dumps({"format": FORMAT, "config": self.config})}))

    @classmethod
    def read(cls, path: Path, *tasks: str) -> "Checkpoint":
        """With `tasks`, it must be one of theirs."""
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {})["talkover"])
                arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError) as error:
            raise ModelError(f"{path}: not a Talkover checkpoint ({error})") from error
        check_version(path, header["format"], FORMAT, ModelError)
        if tasks and header["config"].get("task") not in tasks:
            raise ModelError(f"{path}: is not a checkpoint of {' or of '.join(_MODELS[task] for task in tasks)}")
        return cls(header["config"], arrays)
