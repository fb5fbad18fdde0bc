import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkbase.signal import RATE, runs
from talklab.simulation import acoustics
from talklab.simulation.conversation import Style, converse
from talklab.simulation.readers import split_readers


@given(st.integers(0, 999), st.integers(1, 6), st.floats(0, 1))
def test_turns_are_exactly_where_the_sources_sound(seed, people, overlap_chance):
    rng = np.random.default_rng(seed)
    voices = {str(n): iter([np.ones(rng.integers(RATE // 2, 2 * RATE), np.float32)] * 4) for n in range(people)}
    talk = converse(voices, 10, Style(overlap_chance=overlap_chance), rng)
    for speaker, source in talk.sources.items():
        turns = [(turn.start, turn.end) for turn in talk.turns if turn.speaker == speaker]
        assert turns
        np.testing.assert_allclose(runs(source > 0) / RATE, turns, atol=1e-3)


@pytest.mark.parametrize("snr", [0, 20])
def test_noise_has_the_stated_level(talk, snr):
    noise = acoustics.add_noise(talk, snr, np.random.default_rng(0)) - talk
    assert 20 * np.log10(talk.std() / noise.std()) == pytest.approx(snr, abs=0.01)


def test_the_telephone_passes_only_its_band():
    power = np.abs(np.fft.rfft(acoustics.telephone(np.random.default_rng(0).normal(size=RATE).astype("f")))) ** 2
    assert max(power[:60].mean(), power[4200:].mean()) < 0.01 * power[500:3000].mean()


def test_training_and_evaluation_readers_are_apart(corpora):
    training, unseen = ({reader.name for reader in readers} for readers in split_readers(corpora))
    assert len(training) > 200 and len(unseen) == 34
    assert not training & unseen
