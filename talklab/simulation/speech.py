"""Where the speech is in each utterance. It is found once, and kept beside the decoded audio."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkbase.kaldi import Utterance
from talkbase.signal import RATE, frame_levels, runs, to_samples
from talklab.cache import cached_folder
from talklab.dump import Dump

SHORTEST = 0.2
"""The seconds of the shortest phrase."""

_FRAME = 0.02  # seconds
_RANGE_DB = 32  # speech lies within this of an utterance's loud frames
_PAUSE = 0.3  # seconds of quiet that end a phrase


class Spoken(NamedTuple):
    utterance: Utterance
    spans: NDArray[np.float64]
    """(phrase, 2), in seconds from the utterance's start."""
    level: float
    """The root mean square of the stored samples in them."""


def utterance_audio(utterance: Utterance, dump: Dump) -> NDArray[np.int16]:
    last = None if utterance.end is None else to_samples(utterance.end)
    return dump.stored(utterance.recording)[to_samples(utterance.start) : last]


def find_speech(dump: Dump) -> list[Spoken]:
    """The utterances that have any, in order of their ids."""
    utterances = sorted(dump.data.utterances, key=lambda utterance: utterance.id)

    def fill(folder: Path) -> None:
        _, spans, levels = zip(*(_examine(utterance, dump) for utterance in utterances), strict=True)
        np.savez(folder / "speech.npz", spans=np.concatenate(spans), counts=list(map(len, spans)), levels=levels)

    identity = (utterances, dump.data.turns, dump.places)
    with np.load(cached_folder(dump.cache, "speech", identity, fill) / "speech.npz") as stored:
        spans, levels = np.split(stored["spans"], np.cumsum(stored["counts"])[:-1]), stored["levels"].tolist()
    return [spoken for spoken in map(Spoken, utterances, spans, levels) if spoken.level]


def _examine(utterance: Utterance, dump: Dump) -> Spoken:
    """Speech is where the directory's rttm has anyone talk or, without that file, where the level is high."""
    audio = utterance_audio(utterance, dump).astype(np.float32)
    if not len(audio):
        return Spoken(utterance, np.zeros((0, 2)), 0.0)
    levels = frame_levels(audio, _FRAME)
    floor, loud = np.percentile(levels, [5, 95])
    talking = levels > max(loud - _RANGE_DB, floor + 6)
    if dump.data.turns is not None:
        talking[:] = False
        for turn in dump.data.turns.get(utterance.recording, ()):
            first, last = (to_samples(max(time - utterance.start, 0), 1 / _FRAME) for time in (turn.start, turn.end))
            talking[first:last] = True
    spans = (runs(talking, bridge=to_samples(_PAUSE, 1 / _FRAME)) * _FRAME).clip(max=len(audio) / RATE)
    spans = spans[spans[:, 1] - spans[:, 0] >= SHORTEST]
    speech = [audio[to_samples(start) : to_samples(end)] for start, end in spans]
    return Spoken(utterance, spans, float(np.concatenate(speech).std()) if speech else 0.0)
