"""A data directory's audio, decoded once into files that training reads at any place."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from talkbase.audio import Recording
from talkbase.channels import PEAK, Scene
from talkbase.errors import InputError
from talkbase.kaldi import DataDirectory
from talkbase.machine import cores
from talkbase.signal import RATE, Samples, to_samples
from talklab import hub
from talklab.cache import cached_folder
from talklab.settings import Settings

log = logging.getLogger(__name__)

STEP = np.float32(PEAK / 32767)
"""The level of one unit of a stored sample."""
_SHARD = 200  # recordings
_FAULTS_SHOWN = 5  # of each shard
_LATE = 1.0  # seconds by which a time may pass its recording's end


@dataclass(frozen=True, eq=False)
class Dump:
    """Each recording as the diarizer hears it: mixed to one channel, at 16 kHz and a standard level."""

    data: DataDirectory
    cache: Path
    places: Mapping[str, tuple[Path, int, int]]
    """Each recording's file, and its first and one-past-last sample there."""

    @classmethod
    def of(cls, data: DataDirectory, cache: Path, allow_pipes: bool = False) -> "Dump":
        """Recordings are kept in shards, so that a kill, or a change to one of them, costs only its shard."""
        shards = defaultdict(list)
        for id in sorted(data.recordings):
            shards[crc32(ascii(id).encode()) % (1 + len(data.recordings) // _SHARD)].append(id)

        def decode(ids: list[str]) -> dict[str, tuple[Path, int, int]]:
            fill = partial(_decode, [data.recording(id, allow_pipes) for id in ids])
            folder = cached_folder(cache / "audio", "shard", [(id, _state(data.recordings[id])) for id in ids], fill)
            file, edges = folder.resolve() / "samples", pairwise(np.load(folder / "edges.npy").tolist())
            return {id: (file, *span) for id, span in zip(ids, edges, strict=True)}

        pool = ThreadPoolExecutor(cores())
        try:
            jobs = [pool.submit(decode, ids) for ids in shards.values()]
            faults = [str(fault) for job in jobs if isinstance(fault := job.exception(), InputError)]
        finally:
            pool.shutdown(cancel_futures=True)
        if faults:
            raise InputError("\n".join(faults))
        return cls(data, cache, dict(sorted(place for job in jobs for place in job.result().items())))

    def duration(self, recording: str) -> float:
        _, first, last = self.places[recording]
        return (last - first) / RATE

    def stored(self, recording: str) -> NDArray[np.int16]:
        """A view of a recording's samples, in units of `STEP`."""
        file, first, last = self.places[recording]
        return _mapped(file)[first:last]

    def read(self, recording: str, start: float, seconds: float) -> Samples:
        """That many seconds, with zeros past the recording's end."""
        samples = self.stored(recording)[to_samples(start) :][: to_samples(seconds)] * STEP
        return np.pad(samples, (0, to_samples(seconds) - len(samples)))


def _state(entry: str) -> str:
    return entry if entry.endswith("|") else hub.identity(entry)


def _decode(recordings: Sequence[Recording], folder: Path) -> None:
    log.info("Decoding %d recordings", len(recordings))
    edges, faults = [0], []
    with (folder / "samples").open("wb") as file:
        for recording in recordings:
            try:
                signal = Scene.of(recording.load(), separate=False).mix
            except InputError as error:
                faults.append(str(error))
                continue
            file.writelines(np.round(block / STEP).astype(np.int16).data for block in signal.blocks())
            edges.append(edges[-1] + signal.spool.length)
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] if len(faults) > _FAULTS_SHOWN else []
        raise InputError("\n".join(faults[:_FAULTS_SHOWN] + more))
    np.save(folder / "edges.npy", edges)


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
