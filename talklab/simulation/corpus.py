"""Simulated recordings written as a Kaldi data directory."""

import json
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import numpy as np
import soundfile
from pydantic import Field

from talkbase.atomic import open_atomic, replacing
from talkbase.errors import OptionError
from talkbase.kaldi import DataDirectory, Utterance
from talkbase.signal import RATE, Samples
from talklab.dump import Storage
from talklab.settings import Count
from talklab.simulation.settings import Simulation
from talklab.simulation.simulator import Simulator
from talklab.simulation.statistics import describe

log = logging.getLogger(__name__)

_RECORD = "simulation.json"
_FLAC_CHANNELS = 8


class CorpusSettings(Storage):
    speech: Path | None = None
    """A data directory of single speakers."""
    out: Path = Path("data/simulated")
    count: Count = 100
    seed: Annotated[int, Field(ge=0)] = 0
    prefix: Annotated[str, Field(pattern=r"^[\w.-]+$")] = "simulated"
    """Of the recordings' ids."""
    sources: Literal["none", "dry", "heard"] = "none"
    """Also write each talker's speech, before the room or as the microphones hear it."""
    jobs: Count = 1
    simulation: Simulation = Simulation()


def write_corpus(settings: CorpusSettings) -> None:
    out = settings.out.resolve()
    if settings.speech is None:
        raise OptionError("set speech= to a data directory of single speakers")
    if out in (folder.resolve() for folder in (settings.speech, settings.simulation.noise.data) if folder):
        raise OptionError(f"{out}: is also an input; choose another out=")
    if out.is_dir() and any(out.iterdir()) and not (out / _RECORD).exists():
        raise OptionError(f"{out}: is not empty, and is no earlier simulation; choose another out=")
    simulator = Simulator.of(settings.simulation, settings.speech, settings, settings.seed)
    out.mkdir(parents=True, exist_ok=True)
    (out / "wav.scp").unlink(missing_ok=True)
    for earlier in filter(Path.exists, (out / "audio", out / "sources")):
        shutil.rmtree(earlier)
    _write_json(out / _RECORD, settings.model_dump(mode="json"))
    with ThreadPoolExecutor(settings.jobs) as pool:
        data = DataDirectory.combine(list(pool.map(partial(_record, simulator, settings, out), range(settings.count))))
    statistics = describe(data.diarizations().values(), data.durations)
    _write_json(out / "statistics.json", statistics)
    data.write(out)
    log.info("%s: %s", out, ", ".join(f"{name} {value:.4g}" for name, value in statistics.items()))


def _record(simulator: Simulator, settings: CorpusSettings, out: Path, number: int) -> DataDirectory:
    mixture, id = simulator.recording(np.random.default_rng([settings.seed, number])), f"{settings.prefix}-{number:06d}"
    sources = {"none": {}, "dry": mixture.dry, "heard": mixture.heard}[settings.sources]
    gain = min(1, 0.99 / max(np.abs(samples).max() for samples in (mixture.samples, *sources.values())))
    for speaker, samples in sources.items():
        _write_audio(out / "sources" / id, quote(speaker, safe=""), gain * samples)
    words = settings.simulation.voices.words
    utterances = tuple(
        Utterance(
            f"{s.speaker}-{id}-{index:04d}",
            id,
            round(s.start, 3),
            round(s.end, 3),
            s.speaker,
            s.text if words else None,
        )
        for index, s in enumerate(mixture.segments)
    )
    file = _write_audio(out / "audio", id, gain * mixture.samples)
    return DataDirectory({id: str(file)}, utterances, {id: mixture.samples.shape[1] / RATE}, {id: mixture.turns})


def _write_audio(folder: Path, name: str, samples: Samples) -> Path:
    format = "flac" if len(np.atleast_2d(samples)) <= _FLAC_CHANNELS else "wav"
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{name}.{format}") as partial:
        soundfile.write(partial, samples.T, RATE, "PCM_16", format=format)
    return folder / f"{name}.{format}"


def _write_json(path: Path, content: object) -> None:
    with open_atomic(path) as file:
        json.dump(content, file, indent=2)
