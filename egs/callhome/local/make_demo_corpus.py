#!/usr/bin/env python3
"""Synthesize stand-ins for Switchboard, SRE, CALLHOME and a noise corpus, each in the real one's layout."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
from sentences import sentence
from stand_ins import RATE, Call, Conversation, write_callhome, write_sre, write_switchboard, write_wav
from voices import Synthesizer, Voice, draw_voices, split_variants

from talkbase.corpora.callhome import halves
from talkbase.signal import Samples, to_samples
from talkbase.turns import Turn

TEST_VOICES = 12
LINE_NOISE = 3e-4
NOISE_SECONDS = 5


@dataclass(frozen=True)
class Size:
    training_voices: int
    seconds_per_voice: float
    calls_per_half: int
    seconds_per_call: float
    noises: int


SIZES = {"small": Size(18, 10, 3, 15, 3), "demo": Size(60, 40, 8, 40, 10)}


class Studio:
    """Makes calls and noises, the same ones for the same seed."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self._noise = np.random.default_rng(seed)
        self._synthesizer = Synthesizer(RATE, seed)

    def talk(self, voices: Sequence[Voice], seconds: float) -> tuple[list[Turn], Samples]:
        """The turns of A, B and so on, and a channel for each. Everyone speaks, and some cut in."""
        spoken: list[tuple[int, float, Samples]] = []
        free_at = [0.0] * len(voices)
        for who in self._order(len(voices)):
            if max(free_at) >= seconds and all(free_at):
                break
            pause = -self.random.uniform(0.2, 1.2) if self.random.random() < 0.35 else self.random.uniform(0.1, 0.8)
            start = round(max(max(free_at) + pause, free_at[who] + 0.3), 2)
            speech = self._synthesizer.say(sentence(self.random), voices[who])
            spoken.append((who, start, speech))
            free_at[who] = start + len(speech) / RATE
        shape = len(voices), to_samples(max(free_at) + 0.3, RATE)
        audio = self._noise.standard_normal(shape, np.float32) * np.float32(LINE_NOISE)
        for who, start, speech in spoken:
            audio[who, to_samples(start, RATE) :][: len(speech)] += speech
        return [Turn(start, start + len(speech) / RATE, "ABCD"[who]) for who, start, speech in spoken], audio

    def noise(self) -> Samples:
        """Noise of some colour between white and brown, which swells and fades."""
        time = np.arange(to_samples(NOISE_SECONDS, RATE)) / RATE
        slope = (np.fft.rfftfreq(len(time), 1 / RATE) + 50) ** -self.random.uniform(0, 1)
        noise = np.fft.irfft(np.fft.rfft(self._noise.standard_normal(len(time))) * slope)
        noise *= 1 + self.random.uniform(0, 0.6) * np.sin(2 * np.pi * self.random.uniform(0.2, 2) * time)
        return (0.05 * noise / noise.std()).astype(np.float32)[None]

    def _order(self, speakers: int) -> Iterator[int]:
        yield from range(speakers)
        who = speakers - 1
        while True:
            if self.random.random() < 0.8:
                who = (who + self.random.randrange(1, speakers)) % speakers
            yield who


def make_corpora(out: Path, size: Size, seed: int) -> None:
    studio = Studio(seed)
    for_training, for_testing = split_variants(TEST_VOICES)
    voices = draw_voices(for_training, size.training_voices, studio.random)
    calls = [
        Call((1000 + first, 1001 + first), studio.talk(voices[first : first + 2], 2 * size.seconds_per_voice)[1])
        for first in range(0, len(voices), 2)
    ]
    write_switchboard(out / "switchboard", calls[::2])
    write_sre(out / "sre", calls[1::2])

    voices = draw_voices(for_testing, TEST_VOICES, studio.random)
    conversations = {}
    for half, cast in zip(halves(), (voices[: TEST_VOICES // 2], voices[TEST_VOICES // 2 :]), strict=True):
        for name, speakers in zip(half[: size.calls_per_half], cycle([2, 3, 4, 2, 2, 3, 2, 2])):
            turns, audio = studio.talk(studio.random.sample(cast, speakers), size.seconds_per_call)
            conversations[name] = Conversation(turns, audio.sum(axis=0, keepdims=True))
    write_callhome(out / "callhome", conversations)

    for number in range(size.noises):
        write_wav(out / "noise" / f"noise-{number:04d}.wav", studio.noise())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="gets the folders switchboard, sre, callhome and noise")
    parser.add_argument("--size", choices=SIZES, default="demo")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    make_corpora(arguments.out, SIZES[arguments.size], arguments.seed)


if __name__ == "__main__":
    main()
