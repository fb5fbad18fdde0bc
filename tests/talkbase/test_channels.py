import numpy as np
import pytest

from talkbase.channels import Scene
from talkbase.signal import RATE, Spool
from talkbase.turns import Turn


def scene(*channels, separate=None):
    return Scene.of(Spool([np.array(channels, np.float32)]), separate)


def delayed(samples, seconds):
    return np.roll(samples, round(seconds * RATE))


@pytest.fixture(scope="module")
def parties(examples, load):
    """Ann from 0 to 8 s and John from 9 to 17 s, each on a channel."""
    channels = np.zeros((2, 18 * RATE), np.float32)
    channels[0, : 8 * RATE] = load(examples / "ann.opus")[0, : 8 * RATE]
    channels[1, 9 * RATE : 17 * RATE] = load(examples / "john.opus")[0, : 8 * RATE]
    return channels


@pytest.mark.parametrize(
    "channels",
    [
        lambda x: (x, x),
        lambda x: (x, -x),
        lambda x: (x, 0 * x),
        lambda x: (0 * x, x),
        lambda x: (x, 0 * x + 0.2),
        lambda x: (x, 0.1 * x),
        lambda x: (x * 1e-4,),
        lambda x: (x + 0.3,),
    ],
    ids=["equal", "inverted", "right silent", "left silent", "constant", "unequal gains", "quiet", "offset"],
)
def test_same_as_mono(talk, channels):
    found = scene(*channels(talk))
    assert len(found.sides) == 1
    np.testing.assert_allclose(found.mix.read(0, 40), scene(talk).mix.read(0, 40), atol=2e-4)


def test_silence_stays_silent():
    assert not scene(np.zeros(RATE), np.zeros(RATE)).mix.read(0, 1).any()


@pytest.mark.parametrize(("leak", "lag"), [(0, 0), (0.03, 0), (0.1, 0.002), (0.3, 0), (0.1, 0.25)])
@pytest.mark.parametrize("gain", [1, 0.2])
def test_crosstalk_is_muted_and_speech_kept(parties, leak, lag, gain):
    ann, john = parties + np.random.default_rng(0).normal(0, 1e-4, parties.shape)
    sides = scene(ann + leak * delayed(john, lag), gain * (john + leak * delayed(ann, lag))).sides
    assert len(sides) == 2
    for side, clean, own, other in zip(sides, parties, [(0, 8), (9, 17)], [(9, 17), (0.1, 8)], strict=True):
        assert np.corrcoef(side.read(*own), clean[own[0] * RATE : own[1] * RATE])[0, 1] > 0.99
        assert side.read(*other).std() < 0.005 * side.read(*own).std()


def test_voices_panned_a_little_are_one_scene(parties):
    ann, john = parties
    assert len(scene(ann + 0.6 * john, john + 0.6 * ann).sides) == 1


def test_the_user_overrides_the_guess(parties, talk):
    assert len(scene(*parties, separate=False).sides) == 1
    assert len(scene(talk, 0.5 * talk, separate=True).sides) == 2


def test_given_turns_find_their_channel(parties):
    ann, john = Turn(0, 8, "ann"), Turn(9, 17, "john")
    assert scene(*parties).place([john, ann]) == [(ann,), (john,)]


def test_real_calls_have_two_sides_and_arrays_one(corpora, load):
    assert {len(scene(*load(file)).sides) for file in (corpora / "calls/stereo").iterdir()} == {2}
    assert {len(scene(*load(file)).sides) for file in (corpora / "rooms").glob("*.flac")} == {1}


@pytest.mark.parametrize("lag", [0, 0.3])
def test_crosstalk_is_removed_from_double_talk_too(parties, lag):
    ann, john = parties[0], delayed(parties[1], -4)
    side = scene(ann + 0.2 * delayed(john, lag), john + 0.2 * delayed(ann, lag)).sides[0]
    assert np.corrcoef(side.read(5, 8), ann[5 * RATE : 8 * RATE])[0, 1] > 0.997


def test_crosstalk_that_no_filter_explains_is_muted(parties):
    scrambled = np.abs(parties[::-1]) * np.random.default_rng(0).choice([-0.1, 0.1], parties.shape)
    ann, john = scene(*(parties + scrambled)).sides
    assert ann.read(9, 17).std() < 0.005 * ann.read(0, 8).std()
    assert john.read(0, 8).std() < 0.005 * john.read(9, 17).std()


@pytest.mark.parametrize("noise", [0, 1e-4, 1e-3])
def test_a_party_who_says_one_word_is_kept(parties, noise):
    call = np.random.default_rng(0).normal(0, noise, (2, 108 * RATE))
    call[0] += np.tile(parties[0], 6)
    call[1, 12 * RATE :][: RATE // 2] += parties[1, 10 * RATE :][: RATE // 2]
    _, side = scene(*call).sides
    assert 0.02 < side.read(12, 12.5).std() < 0.4


def test_a_voice_in_the_centre_makes_a_stereo_mix(parties, talk):
    ann, john = parties
    centre = 0.7 * talk[: 3 * RATE]
    assert len(scene(np.append(ann + 0.1 * john, centre), np.append(john + 0.1 * ann, centre)).sides) == 1


def test_a_given_speaker_on_both_channels(parties):
    first, second = Turn(0, 8, "anyone"), Turn(9, 17, "anyone")
    assert scene(*parties).place([first, second]) == [(first,), (second,)]
