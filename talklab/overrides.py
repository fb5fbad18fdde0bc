"""Settings from Hydra's command line: presets, overrides, sweeps and launchers."""

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from talkbase.errors import OptionError
from talklab.settings import Settings, refusing

Kind = TypeVar("Kind", bound=Settings)

_GRAMMAR = re.compile(
    r"""[\[{'"]|(choice|range|glob|sort|shuffle|int|float|str|bool)\(|[-\w/:+.,$%*@?|{}\\ ]*$""", re.ASCII
)
_ROOT = "talkover_defaults"
_HYDRA = {
    "run": {"dir": "${out}"},
    "sweep": {"dir": "${out}", "subdir": "${hydra.job.num}"},
    "output_subdir": None,
}


def run_configured(
    kind: type[Kind],
    job: Callable[[Kind], object],
    arguments: Sequence[str],
    groups: Mapping[str, str | None],
    presets: Mapping[str, Mapping[str, Mapping[str, Any]]] | None = None,
    package: str = "talklab",
) -> None:
    """Run `job` on the settings that `arguments` make; in a sweep, once for each.

    Each of these overrules the last: the defaults of `kind`, the choice in each of the `groups`, the file given by
    `--config`, and the overrides. A group's choices are the `presets` and the YAML files in the `conf` folders of
    `package` and of talklab. A job's `out` is its own folder.
    """
    flags, overrides, files = _parted(arguments)
    store = ConfigStore.instance()
    for group, choices in (presets or {}).items():
        for choice, values in choices.items():
            store.store(choice, dict(values), group)
    values = kind.model_construct().model_dump(mode="json")
    # An empty mapping takes any key; the job checks those.
    overrides = [f"++{item}" if values.get(item.partition(".")[0]) == {} else item for item in overrides]
    defaults = ["_self_", *({group: choice} for group, choice in groups.items()), *(file.name for file in files)]
    defaults += [{f"override hydra/{part}_logging": "none"} for part in ("job", "hydra")]
    store.store(_ROOT, {"defaults": defaults, **values, "hydra": _HYDRA})
    search = ",".join(f"pkg://{folder}.conf" for folder in dict.fromkeys([package, "talklab"]))
    # Hydra wants all overrides in one run, and reads them from the process's arguments alone.
    argv = [sys.argv[0], *flags, *overrides, f"hydra.searchpath=[{search}]"]
    single: list[dict[Any, Any]] = []

    def run(chosen: dict[Any, Any]) -> None:
        with refusing():
            settings = kind.model_validate(chosen)
        job(settings)

    def main(config: DictConfig) -> None:
        chosen, job_config = OmegaConf.to_container(config, resolve=True, throw_on_missing=True), HydraConfig.get()
        assert isinstance(chosen, dict)
        chosen["out"] = job_config.runtime.output_dir
        if job_config.mode == RunMode.MULTIRUN:
            run(chosen)
        else:  # it runs once Hydra is done, which would otherwise add a report of its own to every error
            single.append(chosen)

    try:
        with patch.object(sys, "argv", argv), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
            hydra.main(None, _ROOT, version_base="1.3")(main)()
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise OptionError(
            str(error).partition("\nTo append")[0].partition("\nConfig search path")[0].strip()
        ) from error
    for chosen in single:
        run(chosen)


def _parted(arguments: Sequence[str]) -> tuple[list[str], list[str], list[Path]]:
    """Hydra's flags, the overrides, and the file of `--config` if there is one."""
    flags: list[str] = []
    overrides: list[str] = []
    files: list[Path] = []
    rest = iter(part for item in arguments for part in (item.split("=", 1) if item.startswith("--") else [item]))
    for argument in rest:
        if argument == "--config":
            file = Path(next(rest, ""))
            if not file.is_file() or file.suffix != ".yaml":
                raise OptionError(f"--config takes a .yaml file, and {file} is none")
            flags, files = [*flags, f"--config-dir={file.resolve().parent}"], [file.resolve()]
        elif "=" in argument or argument.startswith("~"):
            overrides.append(_quoted(argument))
        else:
            flags.append(argument)
    return flags, overrides, files


def _quoted(override: str) -> str:
    """Quote a value that Hydra's grammar would refuse, such as a path with brackets or in another script."""
    key, _, value = override.partition("=")
    return override if _GRAMMAR.match(value) else "{}='{}'".format(key, value.replace("'", "\\'"))
