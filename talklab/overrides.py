"""Settings from Hydra's command line: presets, overrides, sweeps and launchers."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from talkbase.errors import OptionError
from talklab.settings import Settings, refusing

Kind = TypeVar("Kind", bound=Settings)

_HYDRA = {
    "run": {"dir": "${out}"},
    "sweep": {"dir": "${out}", "subdir": "${hydra.job.num}"},
    "output_subdir": None,
}


def run_configured(
    name: str,
    kind: type[Kind],
    job: Callable[[Kind], object],
    arguments: Sequence[str],
    groups: Mapping[str, str],
    presets: Mapping[str, Mapping[str, Mapping[str, Any]]] | None = None,
    package: str = "talklab",
) -> None:
    """Run `job` on the settings that `arguments` make of the config `name`; in a sweep, once for each.

    That config holds the defaults of `kind` and the default choice in each of the `groups`. The choices are the
    `presets` and the YAML files in the `conf` folders of `package` and of talklab. A job's `out` is its own folder.
    """
    store = ConfigStore.instance()
    for group, choices in (presets or {}).items():
        for choice, values in choices.items():
            store.store(choice, dict(values), group)
    values = kind.model_construct().model_dump(mode="json")
    defaults = ["_self_", *({group: choice} for group, choice in groups.items())]
    defaults += [{f"override hydra/{part}_logging": "none"} for part in ("job", "hydra")]
    store.store(name, {"defaults": defaults, **values, "hydra": _HYDRA})
    search = ",".join(f"pkg://{folder}.conf" for folder in dict.fromkeys([package, "talklab"]))
    # Hydra wants all overrides in one run, and reads them from the process's arguments alone.
    flags, overrides = _parted(arguments)
    argv = [sys.argv[0], *flags, *overrides, f"hydra.searchpath=[{search}]"]
    try:
        with patch.object(sys, "argv", argv), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
            hydra.main(None, name, version_base="1.3")(_checked(kind, job))()
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise OptionError(
            str(error).partition("\nTo append")[0].partition("\nConfig search path")[0].strip()
        ) from error


def _parted(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Hydra's flags, with `--config FILE` spelt out, and the overrides."""
    flags: list[str] = []
    overrides: list[str] = []
    rest = iter(part for item in arguments for part in (item.split("=", 1) if item.startswith("--") else [item]))
    for argument in rest:
        if argument == "--config":
            file = Path(next(rest, ""))
            if not file.is_file() or file.suffix != ".yaml":
                raise OptionError(f"--config takes a .yaml file, and {file} is none")
            flags += ["--config-path", str(file.resolve().parent), "--config-name", file.stem]
        else:
            (overrides if "=" in argument or argument.startswith("~") else flags).append(argument)
    return flags, overrides


def _checked(kind: type[Kind], job: Callable[[Kind], object]) -> Callable[[DictConfig], None]:
    def main(config: DictConfig) -> None:
        values = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        assert isinstance(values, dict)
        with refusing():
            settings = kind.model_validate(values | {"out": HydraConfig.get().runtime.output_dir})
        job(settings)

    return main
