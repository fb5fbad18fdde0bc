"""Running and timing Talkover, warm and cold, and a peer."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rich.progress import Progress

from talkbase.errors import TalkoverError
from talkbase.extras import importing
from talklab import hub
from talkover.batch.runner import run_batch
from talkover.batch.tasks import Diarizing, Transcribing
from talkover.options import Options

_WHISPER_FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)
# A child's peak memory counts that of the process that started it, so a small one does the starting.
_WATCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def run_warm(files: Sequence[Path], folder: Path, formats: Sequence[str], **options: Any) -> float:
    """Transcribe into those formats or, with none, diarize."""
    task = partial(Transcribing, folder=folder, formats=formats) if formats else partial(Diarizing, folder=folder)
    return run_task(files, task, **options)


def run_task(files: Sequence[Path], task: "partial[Any]", **options: Any) -> float:
    """The seconds that a batch takes in this process, from reading the files to writing the results."""
    began = time.perf_counter()
    if run_batch(files, task, Options(**options), Progress(disable=True)).failed:
        raise TalkoverError(f"{files[0].parent}: not every recording could be processed")
    return time.perf_counter() - began


def run_cold(*arguments: str | Path) -> Cost:
    """What `python ARGUMENTS` costs as a new process."""
    began = time.perf_counter()
    peak = _last_line([sys.executable, "-c", _WATCHER, sys.executable, *arguments])
    return Cost(time.perf_counter() - began, int(peak))


def run_peer(command: Sequence[str], files: Sequence[Path], folder: Path, whisper: Path | None) -> dict[str, float]:
    """The seconds that the peer says it took to `diarize` and to `recognize`."""
    recognizer = ["--whisper", str(whisper)] if whisper else []
    return json.loads(_last_line([*command, folder, *files, *recognizer]))


def peers_whisper(source: str) -> Path:
    """A hub model as faster-whisper takes it."""

    def convert(folder: Path) -> None:
        with importing({"ctranslate2": "dev"}):
            from ctranslate2.converters import TransformersConverter

        config, *_ = (hub.fetch(source, name) for name in _WHISPER_FILES)
        converter = TransformersConverter(str(config.parent), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="float16", force=True)

    return hub.converted(source, "whisper", convert)


def _last_line(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise TalkoverError(f"{command[0]} failed with status {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout.splitlines()[-1]
