"""Recordings of one person each, cut into phrases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from talkbase.audio import Recording
from talkbase.signal import Samples, frame_levels, runs, to_samples

_FRAME = 0.02  # seconds
_RANGE_DB = 32  # speech lies within this of an utterance's loud frames
_PAUSE = 0.3  # seconds of quiet that end a phrase
_LEVEL = 0.05
_UNSEEN_VOICES = 30


@dataclass(frozen=True)
class Reader:
    name: str
    files: tuple[Path, ...]

    def phrases(self, rng: np.random.Generator) -> Iterator[Samples]:
        """Each phrase once, at a standard level, going round from a random file."""
        first = rng.integers(len(self.files))
        for path in self.files[first:] + self.files[:first]:
            yield from _phrases(path)


def find_readers(folders: Iterable[Path]) -> list[Reader]:
    """The readers of files named as in LibriSpeech, `READER-CHAPTER-UTTERANCE`, by ascending number."""
    files: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for folder in folders:
        for path in sorted(folder.rglob("*-*-*")):
            if path.suffix in (".flac", ".opus", ".wav"):
                files[path.stem.split("-")[0]][path.stem] = path
    return [Reader(name, tuple(files[name].values())) for name in sorted(files, key=lambda name: (len(name), name))]


def split_readers(corpora: Path) -> tuple[list[Reader], list[Reader]]:
    """The readers to train on and those to evaluate on: `librispeech/test` and the highest numbers in `voices`."""
    unseen = find_readers([corpora / "librispeech/test"]) + find_readers([corpora / "voices"])[-_UNSEEN_VOICES:]
    names = {reader.name for reader in unseen}
    others = find_readers([corpora / "librispeech/train", corpora / "voices"])
    return [reader for reader in others if reader.name not in names], unseen


@lru_cache(maxsize=2048)
def _phrases(path: Path) -> list[Samples]:
    samples = np.concatenate([block[0] for block in Recording.from_file(path).blocks()])
    levels = frame_levels(samples, _FRAME)
    floor, loud = np.percentile(levels, [5, 95])
    spans = runs(levels > max(loud - _RANGE_DB, floor + 6), bridge=to_samples(_PAUSE, 1 / _FRAME)) * _FRAME
    gain = np.float32(_LEVEL / samples.std())
    return [gain * samples[to_samples(start) : to_samples(end)] for start, end in spans if end - start >= _PAUSE]
