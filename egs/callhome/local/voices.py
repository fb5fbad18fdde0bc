"""Many synthetic voices from eSpeak NG, which is GPL."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
import soxr

from dialogue.speech import espeak
from talkbase.signal import Samples

_VARIANTS = (
    "m1 f1 m2 f2 m3 f3 m4 f4 m5 f5 m6 Alicia m7 Andrea m8 Annie Andy anika Denis aunty Lee belinda Mario linda "
    "Michael steph Mike shelby adam grandma antonio benjamin boris caleb david ed edward gustave iven john "
    "marcelo max michel miguel norbert pablo paul pedro quincy rob robert sandro travis victor zac"
)
_ACCENTS = ("en", "en-us", "en-029", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan")
_WORDS_PER_MINUTE, _PITCH = 1, 3  # from speak_lib.h
_LEVEL = 0.06
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


@dataclass(frozen=True)
class Voice:
    name: str
    pitch: int
    words_per_minute: int


def split_variants(held_out: int) -> tuple[list[str], list[str]]:
    """eSpeak's variants for training, and others for testing, of which half are women's."""
    variants = _VARIANTS.split()
    return variants[held_out:], variants[:held_out]


def draw_voices(variants: Sequence[str], count: int, random: Random) -> list[Voice]:
    """A variant that is used again gets another accent."""
    voices = []
    for index in range(count):
        lap, place = divmod(index, len(variants))
        name = f"{_ACCENTS[(place + lap) % len(_ACCENTS)]}+{variants[place]}"
        voices.append(Voice(name, random.randint(30, 70), random.randint(150, 195)))
    return voices


class Synthesizer:
    """The library's state is global, so a process has one of these."""

    def __init__(self, rate: int, seed: int) -> None:
        self._espeak, self._rate = espeak.engine(), rate
        self._chunks: list[bytes] = []
        self._callback = _Callback(self._collect)
        self._espeak.espeak_SetSynthCallback(self._callback)
        self._espeak.espeak_ng_SetRandSeed(ctypes.c_long(seed))

    def say(self, text: str, voice: Voice) -> Samples:
        """The speech at a fixed level, with no silence around it."""
        if self._espeak.espeak_SetVoiceByName(voice.name.encode()):
            raise RuntimeError(f"eSpeak NG has no voice {voice.name}")
        self._espeak.espeak_SetParameter(_WORDS_PER_MINUTE, voice.words_per_minute, 0)
        self._espeak.espeak_SetParameter(_PITCH, voice.pitch, 0)
        self._chunks.clear()
        if self._espeak.espeak_Synth(text.encode(), ctypes.c_size_t(len(text) + 1), 0, 1, 0, 0, None, None):
            raise RuntimeError(f"eSpeak NG could not say {text!r}")
        native = np.frombuffer(b"".join(self._chunks), np.int16).astype(np.float32)
        samples = soxr.resample(native, self._espeak.espeak_ng_GetSampleRate(), self._rate)
        audible = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
        samples = samples[audible[0] : audible[-1] + 1]
        return samples * (_LEVEL / samples.std())

    def _collect(self, samples: Any, count: int, _events: int) -> int:
        if count > 0:
            self._chunks.append(ctypes.string_at(samples, 2 * count))
        return 0
