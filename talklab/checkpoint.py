"""Weights that we train: float16 safetensors with their config and a format version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from talkbase.errors import ModelError

FORMAT = 1


@dataclass(frozen=True)
class Checkpoint:
    config: Mapping[str, Any]
    arrays: Mapping[str, NDArray[np.float32]]

    def write(self, path: Path) -> None:
        halves = {name: np.ascontiguousarray(array, np.float16) for name, array in self.arrays.items()}
        save_file(halves, path, metadata={"talkover": json.dumps({"format": FORMAT, "config": self.config})})

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {})["talkover"])
                arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError) as error:
            raise ModelError(f"{path}: not a Talkover checkpoint ({error})") from error
        if header["format"] > FORMAT:
            raise ModelError(f"{path}: has format {header['format']}, and needs a newer Talkover")
        return cls(header["config"], arrays)
