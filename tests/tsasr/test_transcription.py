from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkbase.signal import RATE, Signal, runs
from talkbase.transcript import Word
from talkbase.turns import Turn
from tsasr.models.recognizer import Heard, Recognizer
from tsasr.packing import Stretch, pack
from tsasr.transcription import Transcriber

NOISE = Signal.of(np.random.default_rng(0).normal(0, 0.1, 400 * RATE).astype(np.float32))


@given(st.lists(st.tuples(st.floats(0.01, 3), st.floats(0.01, 70)), max_size=5))
def test_windows_hold_all_the_speech_once_and_never_overflow(lengths):
    edges = np.cumsum(lengths).reshape(-1, 2)
    packs = list(pack([Stretch(start, end) for start, end in edges], [NOISE], 30))
    parts = [stretch for window in packs for stretch in window.stretches]
    assert all(0 < len(window.samples([NOISE])) <= 30 * RATE for window in packs)
    assert all(before.start < before.end <= after.start for before, after in pairwise(parts))
    assert sum(part.duration for part in parts) == pytest.approx(np.diff(edges).sum())
    assert len(packs) <= 1 + np.diff(edges).sum() / 24


def test_a_long_stretch_is_cut_at_a_pause():
    samples = NOISE.read(0, 50)
    samples[round(24.2 * RATE) : round(24.5 * RATE)] = 0
    first, _ = pack([Stretch(0, 50)], [Signal.of(samples)], 30)
    assert 24.2 < first.stretches[0].end < 24.5


class Counter(Recognizer):
    """Hears each run of a constant as a word that names the constant, but gives up after `patience` words."""

    window, languages = 30.0, ("en",)

    def __init__(self, patience):
        self.patience = patience

    def recognize(self, clips, language):
        heard = [[Word(f" {clip[a]:.0f}", a / RATE, b / RATE, 0.9) for a, b in runs(clip > 0)] for clip in clips]
        return Heard([words[: self.patience] for words in heard], "en")


@pytest.mark.parametrize("patience", [99, 5])
def test_words_return_to_their_time_and_side_even_if_the_recognizer_stops_early(patience):
    channels, turns = np.zeros((2, 60 * RATE), np.float32), [[], []]
    for number in range(1, 11):
        start, side = 5 * number, number % 2
        channels[side, start * RATE : (start + 2) * RATE] = number
        turns[side].append(Turn(start, start + 2, "ab"[side]))
    segments, language = Transcriber(Counter(patience)).transcribe([Signal.of(side) for side in channels], turns)
    found = sorted((word.start, word.end, segment.speaker, word.text) for segment in segments for word in segment.words)
    assert found == [(5 * number, 5 * number + 2, "ab"[number % 2], str(number)) for number in range(1, 11)]
    assert language == "en"
