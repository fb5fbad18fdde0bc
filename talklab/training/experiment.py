"""An experiment folder: what was run, and what came of it."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from talkbase.atomic import open_atomic
from talkbase.errors import OptionError
from talkbase.stored import check_version

FORMAT = 1

_MAY_CHANGE = (
    *("out", "epochs", "optimizer.rate", "optimizer.weight_decay", "optimizer.clip", "schedule"),
    *("device", "devices", "nodes", "precision", "workers", "threads", "dump", "allow_pipes"),
)
_KALDI_FILES = ("wav.scp", "segments", "utt2spk", "text", "rttm")


@dataclass(frozen=True)
class Experiment:
    folder: Path

    @property
    def state(self) -> Path:
        """All that is needed to go on after the last finished epoch."""
        return self.folder / "resume.ckpt"

    def checkpoint(self, epoch: int) -> Path:
        return self.folder / "checkpoints" / f"epoch-{epoch:04d}.safetensors"

    def checkpoints(self) -> list[Path]:
        """In the order of their epochs."""
        return sorted(self.folder.glob("checkpoints/epoch-*.safetensors"))

    def begin(self, config: Mapping[str, Any], sources: Mapping[str, Path]) -> None:
        """Record the config and the data. If the run is resumed, refuse changes that would make it another."""
        data = {role: _describe(source) for role, source in sources.items()}
        record = {"format": FORMAT, "versions": {name: version(name) for name in ("talkover", "torch")}, "data": data}
        done = len(self.checkpoints())
        if done > 1 and not self.state.exists():
            raise OptionError(
                f"{self.folder}: has checkpoints but no {self.state.name} to go on from; choose another out="
            )
        if done > config["epochs"]:
            raise OptionError(f"{self.folder}: has finished {done} epochs, so epochs cannot be {config['epochs']}")
        if self.state.exists():
            before, now = dict(_flat(self._read("config.yaml"))), dict(_flat(config))
            recorded = self._read("record.yaml")
            check_version(self.folder, recorded["format"], FORMAT)
            changed = [
                f"{key} was {before[key]} and is {now[key]}"
                for key in before
                if before[key] != now.get(key, before[key]) and not {key, key.partition(".")[0]} & set(_MAY_CHANGE)
            ]
            changed += [f"{sources[r]} has changed" for r in data if not changed and data[r] != recorded["data"].get(r)]
            if changed:
                raise OptionError(
                    f"{self.folder}: cannot be resumed, since {'; '.join(changed)}. Choose another out=, and init= "
                    "to go on from one of its checkpoints"
                )
        self.checkpoint(0).parent.mkdir(parents=True, exist_ok=True)
        for name, content in (("config.yaml", config), ("record.yaml", record)):
            with open_atomic(self.folder / name) as file:
                yaml.safe_dump(content, file, sort_keys=False, allow_unicode=True)

    def _read(self, name: str) -> dict[str, Any]:
        return yaml.safe_load((self.folder / name).read_bytes())


def _describe(source: Path) -> dict[str, Any]:
    """The number of lines and the hash of each of a data directory's files, or the hash of one file."""
    if source.is_file():
        return {"sha256": hashlib.sha256(source.read_bytes()).hexdigest()}
    files = {name: (source / name).read_bytes() for name in _KALDI_FILES if (source / name).is_file()}
    return {
        name: {"lines": text.count(b"\n"), "sha256": hashlib.sha256(text).hexdigest()} for name, text in files.items()
    }


def _flat(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, value)]
