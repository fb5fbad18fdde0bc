"""The sets of recordings to measure on."""

import math
import wave
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import numpy as np

from talkbase.audio import Recording
from talkbase.corpora import librispeech
from talkbase.formats import write_diarizations
from talkbase.kaldi import DataDirectory
from talkbase.signal import RATE, Samples, Signal
from talkbase.turns import Diarization, Turn
from talklab.dump import Dump, Storage
from talklab.simulation.conversation import converse
from talklab.simulation.readers import Reader, find_readers
from talklab.simulation.settings import Noise, Sound, Voices
from talklab.simulation.studio import Mixture, Studio
from talklab.simulation.style import Style

_UNSEEN_VOICES = 30
_CLEAN = Sound(voices=Voices(level_db=0), noise=Noise(chance=0))
_TALK_SIZES = (3, 6, 10)
_TALKS_OF_EACH_SIZE = 4


@dataclass(frozen=True)
class TestSet:
    """`references` is a folder with `ref.rttm`, and perhaps `all.uem` and `ref.stm`."""

    name: str
    audio: Path
    references: Path

    @property
    def files(self) -> list[Path]:
        return sorted(file for file in self.audio.iterdir() if file.suffix.lower() in (".flac", ".wav"))


def standard_sets(corpora: Path, scratch: Path) -> Iterator[TestSet]:
    yield TestSet("calls/mono", corpora / "calls/mono", corpora / "calls")
    yield TestSet("calls/stereo", corpora / "calls/stereo", corpora / "calls")
    yield TestSet("meetings", corpora / "meetings", corpora / "meetings")
    rooms = _folder(scratch / "rooms")
    for file in (corpora / "rooms").glob("*.flac"):
        _write_wav(rooms / f"{file.stem}.wav", (block[0] for block in Recording.from_file(file).blocks()))
    yield TestSet("rooms, first channel (simulated)", rooms, corpora / "rooms")
    talks, rng = _folder(scratch / "talks"), np.random.default_rng(0)
    readers = unseen_readers(corpora, scratch)
    references = [
        _write_talk(talks / f"talk{size}-{index}.wav", [_talk(_cast(readers, size, rng), rng.uniform(60, 300), rng)])
        for size in _TALK_SIZES
        for index in range(_TALKS_OF_EACH_SIZE)
    ]
    write_diarizations(references, talks / "ref.rttm")
    yield TestSet("talks among 3, 6 and 10 (simulated)", talks, talks)


def long_set(corpora: Path, scratch: Path, hours: float) -> TestSet:
    """One recording of four readers, whose phrases come round again in ever new order."""
    folder, rng = _folder(scratch / "long"), np.random.default_rng(1)
    cast = _cast(unseen_readers(corpora, scratch), 4, rng)
    talks = (_talk(cast, 300, rng) for _ in range(max(round(hours * 12), 1)))
    write_diarizations([_write_talk(folder / "long.wav", talks)], folder / "ref.rttm")
    return TestSet(f"{hours:g} hours among 4 (simulated)", folder, folder)


def sized_set(corpora: Path, scratch: Path, seconds: float, count: int) -> TestSet:
    """`count` recordings of that length, cut from one new talk between two readers."""
    folder, rng = _folder(scratch / f"{count} of {seconds:g}"), np.random.default_rng(3)
    cast = _cast(unseen_readers(corpora, scratch), 2, rng)
    talk = Signal.of(_talk(cast, 300, rng).samples[0] for _ in range(math.ceil(1.2 * seconds * count / 300)))
    for number, start in enumerate(np.arange(count) * seconds):
        blocks = (talk.read(start + at, start + min(at + 300, seconds)) for at in np.arange(0, seconds, 300))
        _write_wav(folder / f"talk{number}.wav", blocks)
    return TestSet(f"{count} of {seconds:g} s (simulated)", folder, folder)


def long_array(corpora: Path, scratch: Path, hours: float) -> Path:
    """One scene over and over, with two more channels made from its first two by delay and noise."""
    scene, rng = Recording.from_file(min((corpora / "rooms").glob("*.flac"))).load(), np.random.default_rng(2)
    samples = scene.read(0, scene.duration)
    more = np.roll(samples[:2], 3, axis=1) + rng.normal(0, 0.1 * samples.std(), samples[:2].shape).astype(np.float32)
    path = _folder(scratch / "array") / "long.wav"
    _write_wav(path, repeat(np.concatenate([samples, more])[:8], math.ceil(hours * 3600 / scene.duration)), 8)
    return path


def unseen_readers(corpora: Path, cache: Path) -> list[Reader]:
    """Those whom nothing shipped was trained on: `librispeech/test`, and the highest numbers in `voices`."""
    test, voices = (librispeech.prepare([corpora / folder])[""] for folder in ("librispeech/test", "voices"))
    numbers = sorted({str(utterance.speaker) for utterance in voices.utterances}, key=int)
    return find_readers(
        Dump.of(DataDirectory.combine([test, voices.subset(speakers=numbers[-_UNSEEN_VOICES:])]), cache)
    )


def _folder(path: Path) -> Path:
    path.mkdir(parents=True)
    return path


def _cast(readers: Sequence[Reader], size: int, rng: np.random.Generator) -> list[Reader]:
    """First those with much to say, then those with one utterance."""
    shuffled = [readers[index] for index in rng.permutation(len(readers))]
    return sorted(shuffled, key=lambda reader: len(reader.utterances) == 1)[:size]


def _talk(cast: Sequence[Reader], duration: float, rng: np.random.Generator) -> Mixture:
    cues = converse({reader.name: reader.phrases(rng) for reader in cast}, duration, Style(), rng)
    return Studio.of(_CLEAN, len(cast), Storage(), seed=0).record(cues, rng)


def _write_talk(path: Path, talks: Iterable[Mixture]) -> Diarization:
    turns: list[Turn] = []

    def mixtures() -> Iterator[Samples]:
        offset = 0.0
        for talk in talks:
            turns.extend(replace(turn, start=turn.start + offset, end=turn.end + offset) for turn in talk.turns)
            mixture = talk.samples[0]
            offset += len(mixture) / RATE
            yield mixture

    _write_wav(path, mixtures())
    return Diarization(path.stem, tuple(turns))


def _write_wav(path: Path, blocks: Iterable[Samples], channels: int = 1) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        for block in blocks:
            file.writeframes(np.round(block.T.clip(-1, 1) * 32767).astype("<i2").tobytes())
