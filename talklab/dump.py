"""A data directory's audio, decoded once into a file that training reads at any place."""

import logging
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from talkbase.channels import PEAK, Scene
from talkbase.errors import InputError
from talkbase.kaldi import DataDirectory
from talkbase.signal import RATE, Samples, to_samples
from talklab import hub
from talklab.cache import cached_folder
from talklab.settings import Settings

log = logging.getLogger(__name__)

STEP = np.float32(PEAK / 32767)
"""The level of one unit of a stored sample."""
_LATE = 1.0  # seconds by which a time may pass its recording's end


@dataclass(frozen=True, eq=False)
class Dump:
    """Each recording as the diarizer hears it: mixed to one channel, at 16 kHz and a standard level."""

    data: DataDirectory
    file: Path
    places: Mapping[str, tuple[int, int]]
    """Each recording's first and one-past-last sample in `file`."""

    @classmethod
    def of(cls, data: DataDirectory, cache: Path, allow_pipes: bool = False) -> "Dump":
        recordings = [data.recording(id, allow_pipes) for id in sorted(data.recordings)]

        def fill(folder: Path) -> None:
            log.info("Decoding %d recordings into %s", len(recordings), cache)
            edges, jobs = [0], os.cpu_count() or 1
            with (folder / "samples").open("wb") as file, ThreadPoolExecutor(jobs) as pool:
                for first in range(0, len(recordings), 4 * jobs):
                    some = recordings[first : first + 4 * jobs]
                    for signal in pool.map(lambda recording: Scene.of(recording.load(), separate=False).mix, some):
                        file.writelines(np.round(block / STEP).astype(np.int16).data for block in signal.blocks())
                        edges.append(edges[-1] + signal.spool.length)
            np.save(folder / "edges.npy", edges)

        entries = sorted((id, e if e.endswith("|") else hub.identity(e)) for id, e in data.recordings.items())
        folder = cached_folder(cache, "audio", entries, fill)
        edges = np.load(folder / "edges.npy").tolist()
        return cls(
            data, folder.resolve() / "samples", {r.id: tuple(edges[i : i + 2]) for i, r in enumerate(recordings)}
        )

    def duration(self, recording: str) -> float:
        first, last = self.places[recording]
        return (last - first) / RATE

    def stored(self, recording: str) -> NDArray[np.int16]:
        """A view of a recording's samples, in units of `STEP`."""
        return _mapped(self.file)[slice(*self.places[recording])]

    def read(self, recording: str, start: float, seconds: float) -> Samples:
        """That many seconds, with zeros past the recording's end."""
        samples = self.stored(recording)[to_samples(start) :][: to_samples(seconds)] * STEP
        return np.pad(samples, (0, to_samples(seconds) - len(samples)))


@cache
def _mapped(file: Path) -> NDArray[np.int16]:
    return np.asarray(np.memmap(file, np.int16, "r"))


class Storage(Settings):
    """Where decoded audio and simulated rooms are kept, and whether a wav.scp may run commands."""

    dump: Path = Path("dump")
    allow_pipes: bool = False

    def open(self, folder: Path) -> Dump:
        """Read a data directory and decode its audio. Any fault in it is named here, before it is used."""
        data = DataDirectory.read(folder)
        try:
            dump = Dump.of(data, self.dump, self.allow_pipes)
        except InputError as error:
            raise InputError(f"{folder}: {error}") from error
        ends = [(f"utterance {u.id}", u.recording, u.end or u.start) for u in data.utterances]
        ends += [(f"a turn of {t.speaker}", id, t.end) for id, turns in (data.turns or {}).items() for t in turns]
        for what, recording, end in ends:
            if end > (duration := dump.duration(recording)) + _LATE:
                raise InputError(f"{folder}: {what} lasts until {end:.2f} s, but {recording} has {duration:.2f} s")
        return dump
