import numpy as np
import pytest
import soundfile

import talkover
from talkbase.formats import read_diarizations, read_uem
from talkbase.scoring.der import score_diarization
from talkbase.signal import RATE
from talklab.simulation import acoustics, lines
from talklab.simulation.conversation import converse
from talklab.simulation.music import tune
from talklab.simulation.settings import Sound
from talklab.simulation.studio import Studio
from talklab.simulation.style import Style
from talkover.bench.sets import unseen_readers
from tools.export_campplus import export


def over(speech, noise, snr):
    return speech + np.resize(noise, len(speech)) * speech.std() / noise.std() * 10 ** (-snr / 20)


@pytest.fixture(scope="module")
def clean(talk):
    return talkover.diarize(talk, RATE)


def test_the_example(clean, talk_turns, der):
    assert clean.speakers == ("speaker1", "speaker2")
    assert der(talk_turns, clean) < 3
    assert any(a.speaker != b.speaker and a.start < b.start < a.end for a in clean.turns for b in clean.turns)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x, rng: x * 1e-3,
        lambda x, rng: np.clip(x * 8, -1, 1),
        lambda x, rng: x + 0.4,
        lambda x, rng: (x * 32767).astype(np.int16),
        lambda x, rng: np.stack([x, -x]),
        lambda x, rng: lines.transmit(acoustics.filtered(x, acoustics.high_pass(300)), "mulaw"),
        lambda x, rng: over(x, np.convolve(rng.normal(size=len(x)), np.ones(4)), 15),
        lambda x, rng: over(x, tune(40, rng), 15),
    ],
    ids=["quiet", "clipped", "offset", "integers", "inverted", "telephone", "noise", "music"],
)
def test_about_the_same_as_clean(talk, clean, der, spoil):
    found = talkover.diarize(spoil(talk, np.random.default_rng(0)), RATE)
    assert len(found.speakers) == 2
    assert der(clean, found) < 3


def test_a_recording_played_over_and_over_has_the_same_speakers(corpora, load):
    call = load(corpora / "calls/mono/3715af35862a4e14.flac")[0]
    assert len(talkover.diarize(np.tile(call, 12), RATE).speakers) == 2


def test_one_talker_over_music(examples, load):
    rng = np.random.default_rng(1)
    speech = np.pad(load(examples / "john.opus")[0], 6 * RATE)
    assert len(talkover.diarize(over(speech, tune(30, rng), 12), RATE).speakers) == 1


@pytest.mark.parametrize("seed", range(6))
def test_music_has_no_speakers(seed):
    assert talkover.diarize(tune(15, np.random.default_rng(seed)), RATE).turns == ()


def test_crying_has_no_speakers(corpora, load):
    clips = [load(file)[0] for file in sorted((corpora / "noise").glob("baby_cry*"))[:4]]
    assert talkover.diarize(np.concatenate(clips), RATE).turns == ()


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [({"speakers": 1}, 1), ({"speakers": 3}, 3), ({"max_speakers": 1}, 1), ({"min_speakers": 2, "max_speakers": 9}, 2)],
)
def test_bounds(talk, bounds, expected):
    assert len(talkover.diarize(talk, RATE, **bounds).speakers) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"speakers": 0},
        {"min_speakers": 3, "max_speakers": 2},
        {"channels": "left"},
        {"device": "cuda:99"},
        {"rate": None},
    ],
)
def test_wrong_options(talk, options):
    with pytest.raises(talkover.OptionError):
        talkover.diarize(talk, **{"rate": RATE} | options)


def test_known_voices_are_named_and_others_are_not(examples, talk, talk_turns, der):
    ann, john = examples / "ann.opus", examples / "john.opus"
    found = talkover.diarize(talk, RATE, voices={"john": john, "ann": [ann]})
    assert found.speakers == talk_turns.speakers
    assert talkover.diarize(talk, RATE, voices={"John Doe": john}).speakers == ("speaker1", "John Doe")
    assert talkover.diarize(john, voices={"Ann": ann}).speakers == ("speaker1",)
    assert len(talkover.diarize(talk, RATE, voices={"speaker1": john}).speakers) == 2


def test_a_bad_sample_of_a_voice(examples, tmp_path, talk):
    soundfile.write(tmp_path / "silent.wav", np.zeros(5 * RATE), RATE)
    with pytest.raises(talkover.InputError, match=r"silent\.wav: has 0\.0 s of speech"):
        talkover.diarize(talk, RATE, voices={"x": tmp_path / "silent.wav"})
    with pytest.raises(talkover.InputError, match=r"conversation\.opus: holds 2 voices"):
        talkover.diarize(talk, RATE, voices={"x": examples / "conversation.opus"})


def test_readers_are_named_in_a_room_from_their_dry_voices(corpora, load):
    voices = {name: sorted((corpora / "librispeech/test" / name).rglob("*.opus"))[-3:] for name in ("19", "7312")}
    stranger = {"stranger": max((corpora / "voices").glob("8*"))}
    reference, named = read_diarizations(corpora / "rooms/ref.rttm")["room1"], 0
    for channel in load(corpora / "rooms/room1.flac")[:4]:
        found = talkover.diarize(channel, RATE, voices=voices | stranger)
        assert len(found.speakers) == 4 and "stranger" not in found.speakers
        for name in set(found.speakers) & set(voices):
            longest = max((turn for turn in found.turns if turn.speaker == name), key=lambda turn: turn.duration)
            middle = longest.start + longest.duration / 2
            assert any(t.speaker == name and t.start < middle < t.end for t in reference.turns)
            named += 1
    assert named >= 6  # of 8: a doubtful voice gets no name


def test_a_transfer_brings_a_second_speaker_on_one_channel(corpora, storage):
    rng = np.random.default_rng(0)
    first, caller, second = [r for r in unseen_readers(corpora, storage.dump) if len(r.utterances) > 1][:3]
    halves = []
    for agent in (first, second):
        voices = {"agent": agent.phrases(rng), "caller": caller.phrases(rng)}
        sources = Studio.of(Sound(), 2, storage, 0).record(converse(voices, 25, Style(), rng), rng).dry
        halves.append(np.stack([sources["agent"], sources["caller"]]))
    call = np.concatenate(halves, axis=1)
    found = talkover.diarize(call + 0.08 * call[::-1], RATE)
    middle = halves[0].shape[1] / RATE
    before, after = ({t.speaker for t in found.turns if (t.start < middle - 0.3) == early} for early in (True, False))
    assert (len(before), len(after), len(before & after)) == (2, 2, 1)


@pytest.mark.parametrize(("audio", "bound"), [("calls/mono", 8), ("calls/stereo", 4), ("meetings", 23)])
def test_real_recordings(corpora, audio, bound):
    folder = corpora / audio.partition("/")[0]
    found = {file.stem: talkover.diarize(file) for file in (corpora / audio).glob("*.flac")}
    report = score_diarization(read_diarizations(folder / "ref.rttm"), found, read_uem(folder / "all.uem"), 0.25)
    assert report.rates["der"] < bound


def test_campplus(tmp_path, examples, talk, talk_turns, der):
    export(tmp_path / "campplus.onnx")
    found = talkover.diarize(
        talk, RATE, speaker_model=tmp_path / "campplus.onnx", voices={"Ann": examples / "ann.opus"}
    )
    assert found.speakers == ("Ann", "speaker2")
    assert der(talk_turns, found) < 3


@pytest.mark.parametrize("role", ["speaker_model", "diarization_model"])
def test_a_missing_model_is_an_error_not_another_model(tmp_path, talk, role):
    with pytest.raises(talkover.ModelError, match=tmp_path.name):
        talkover.diarize(talk, RATE, **{role: tmp_path})
