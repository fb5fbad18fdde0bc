from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from separation.catalog import load_separator
from separation.episodes import episodes
from separation.following import _CONTINUES, best_path
from separation.models.pitch import _PITCHES, Harmonics
from separation.unmixing import Unmixer
from talkbase.scoring.separation import si_sdr
from talkbase.signal import RATE, Signal
from talkbase.turns import Turn, TurnIndex, overlaps
from talklab.activity import Activity
from talklab.compute import Compute
from talklab.speakers.model import SpeakerModel

TURNS = st.lists(
    st.builds(lambda s, d, who: Turn(s, s + d, who), st.integers(0, 30), st.integers(1, 9), st.sampled_from("abc")),
    max_size=10,
)


def seconds(turns):
    return {second for turn in turns for second in range(turn.start, turn.end)}


@given(TURNS)
def test_overlaps_are_the_times_that_two_speakers_share(turns):
    found = overlaps(turns)
    for ours, theirs in product("abc", repeat=2):
        a, b = (seconds(turn for turn in turns if turn.speaker == who) for who in (ours, theirs))
        assert seconds(t for t in found.get(ours, ()) if t.speaker == theirs) == (a & b if ours != theirs else set())


@given(TURNS, st.integers(0, 40), st.integers(1, 9))
def test_the_index_finds_what_a_scan_does(turns, start, length):
    wanted = sorted(turn for turn in turns if turn.end >= start and turn.start < start + length)
    assert TurnIndex(turns).between(start, start + length) == wanted


def test_an_hour_of_overlap_is_cut_into_episodes_that_meet():
    own = [e for e in episodes([Turn(0, 3600, "a"), Turn(5, 3600, "b")]) if e.speaker == "a"]
    assert [e.start for e in own[1:]] == [e.end for e in own[:-1]]
    assert (own[0].start, own[-1].end) == (5, 3600)
    assert max(e.end - e.start for e in own) <= 60


@given(st.integers(0, 1000), st.integers(1, 7))
def test_the_best_path_is_the_best_of_all(seed, windows):
    rng = np.random.default_rng(seed)
    odds, agreement = rng.normal(0, 3, windows), rng.uniform(-1, 1, windows - 1)

    def score(path):
        signs = 1 - 2 * np.array(path)
        return signs @ odds + _CONTINUES * (signs[1:] * signs[:-1]) @ agreement

    assert score(best_path(odds, agreement)) == pytest.approx(max(map(score, product((0, 1), repeat=windows))))


@pytest.mark.parametrize("pitch", [75, 110, 220, 390])
def test_the_taught_pitch_is_the_true_one_and_noise_has_none(pitch):
    times = torch.arange(RATE) / RATE
    voice = sum(torch.sin(2 * torch.pi * pitch * h * times) / h for h in range(1, 15))
    chances = Harmonics().pitch(voice / voice.std())[25]
    assert _PITCHES[chances.argmax()] == pytest.approx(pitch, rel=0.02)
    assert chances.sum() == pytest.approx(1, abs=0.01)
    assert Harmonics().pitch(torch.randn(RATE, generator=torch.manual_seed(0))).sum(1).mean() < 0.1


@pytest.mark.parametrize("length", [1, 319, 320, 16001])
@pytest.mark.parametrize("level", [0, 1e-5, 1])
def test_the_outputs_are_finite_and_add_up_at_any_length_and_level(length, level):
    mixture = level * torch.randn(1, length, generator=torch.manual_seed(0))
    outputs = load_separator("harmonic")(mixture, torch.full((1, 1 + length // 320), Activity.UNKNOWN))
    assert outputs.shape == (1, 2, length)
    torch.testing.assert_close(outputs.sum(1), mixture)


def test_a_mask_of_one_gives_the_input_back(talk):
    network = load_separator("harmonic")
    with torch.no_grad():
        network.draw.bias[:160] = network.draw.bias[-40:] = 1e4
        first = network(torch.from_numpy(talk[None, :40_001]), torch.zeros(1, 126, dtype=torch.long))[0, 0]
    assert si_sdr(talk[:40_001], first.numpy()) > 40


class Shuffling(torch.nn.Module):
    """Parts low tones from high ones perfectly, and gives them in a random order."""

    def forward(self, waveforms, activity):
        spectra = torch.fft.rfft(waveforms)
        low = torch.fft.irfft(spectra * (torch.fft.rfftfreq(waveforms.shape[1], 1 / RATE) < 1000))
        outputs = torch.stack([low, waveforms - low], 1)
        return torch.stack([pair[torch.randperm(2)] for pair in outputs])


def test_a_talker_is_followed_through_any_order_and_only_overlap_changes():
    torch.manual_seed(0)
    times, compute = np.arange(100 * RATE) / RATE, Compute.choose("cpu")
    turns = [Turn(0, 80, "low"), Turn(10, 90, "high"), Turn(92, 100, "low")]
    parts = {"low": np.sin(2 * np.pi * 300 * times), "high": np.sin(2 * np.pi * 2000 * times)}
    for who, part in parts.items():
        part *= 0.1 * sum((times >= t.start) & (times < t.end) for t in turns if t.speaker == who)
    mixture = sum(parts.values()).astype(np.float32)
    tracks = Unmixer(Shuffling(), SpeakerModel.load("ge2e", compute), compute).unmix(Signal.of(mixture), turns, {})
    for who, part in parts.items():
        assert si_sdr(part[10 * RATE : 80 * RATE], tracks[who].read(10, 80)) > 30
        assert np.array_equal(tracks[who].read(81, 100), mixture[81 * RATE :])
