import json
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from talkbase.errors import InputError
from talkbase.formats import read_diarizations
from talkbase.kaldi import DataDirectory
from talkbase.signal import RATE, runs
from talkbase.turns import Diarization, Turn
from talklab.simulation import lines
from talklab.simulation.conversation import converse
from talklab.simulation.readers import Phrase, speaking_readers
from talklab.simulation.settings import Simulation
from talklab.simulation.simulator import Simulator
from talklab.simulation.statistics import describe
from talklab.simulation.style import Style

QUIET = {"noise": {"chance": 0}}


@pytest.fixture(scope="module")
def simulator(hummers, storage):
    return lambda **settings: Simulator.of(Simulation(**{"seconds": 15} | settings), hummers, storage, seed=0)


def rng(seed=0):
    return np.random.default_rng(seed)


def spans(turns, speaker):
    return [(turn.start, turn.end) for turn in turns if turn.speaker == speaker]


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@given(
    st.integers(0, 999), st.integers(1, 8), st.sampled_from(["conversation", "mixture"]), st.booleans(), st.booleans()
)
def test_turns_are_where_the_sources_sound(simulator, seed, people, kind, words, excerpt):
    voices = {"words": words, "speeds": [0.9, 1, 1.1], "margin": 0.3}
    made = simulator(speakers=people, turns={"kind": kind, "overlap_chance": [0, 1]}, voices=voices, **QUIET)
    mixture = made.excerpt(6, rng(seed)) if excerpt else made.recording(rng(seed))
    assert mixture.samples.shape == (1, 6 * RATE) if excerpt else len(mixture.dry) == people
    np.testing.assert_allclose(mixture.samples, sum(mixture.heard.values()), atol=1e-6)
    for speaker, source in mixture.dry.items():
        sounding = np.zeros(len(source), bool)
        for first, last in runs(np.abs(source) > 0.01, bridge=RATE // 100):
            sounding[first:last] = True
        for start, end in spans(mixture.turns, speaker):
            sounding[round(start * RATE) : round(end * RATE)] ^= True
        assert np.diff(runs(sounding)).max(initial=0) < 0.03 * RATE


def test_a_seed_decides_everything(simulator):
    settings = {"rooms": {"chance": 0.5, "count": 1}, "noise": {"events": 30}, "line": {"chance": 0.5}}
    first, again, other = (simulator(**settings).recording(rng(seed)) for seed in (1, 1, 2))
    assert first.turns == again.turns != other.turns
    np.testing.assert_array_equal(first.samples, again.samples)


def test_speed_moves_the_pitch_and_words_stay_whole(simulator):
    mixture = simulator(voices={"words": True, "speeds": 1.1}).recording(rng())
    for speaker, source in mixture.dry.items():
        assert pitch(source) == pytest.approx(1.1 * (400 + 300 * int(speaker[1])), abs=2)
    assert {s.text for s in mixture.segments} <= {f"words of {name}-{take}" for name in mixture.dry for take in "ab"}
    assert [s.end - s.start for s in mixture.segments] == pytest.approx([5 / 1.1] * (len(mixture.turns) // 3), abs=0.05)


@pytest.mark.parametrize("snr", [0, 20])
def test_noise_has_the_stated_level(simulator, snr):
    mixture = simulator(speakers=1, noise={"snr": snr}).recording(rng())
    (source,) = mixture.dry.values()
    power = np.square(source).sum() / RATE / sum(turn.duration for turn in mixture.turns)
    assert 10 * np.log10(power / np.square(mixture.samples - source).mean()) == pytest.approx(snr, abs=0.05)


@pytest.mark.parametrize(("people", "mean"), [(1, 2), (3, 5), (6, 9)])
def test_mixtures_have_the_papers_pauses(simulator, people, mean):
    made, generator, pauses = simulator(speakers=people, turns={"kind": "mixture"}, voices={"repeat": True}), rng(), []
    for _ in range(60):
        cues = made.script(made.cast(generator), 0, generator)
        assert 10 * people <= len(cues) <= 20 * people
        pauses += [b.start - a.end for a, b in pairwise(cues) if a.speaker == b.speaker]
    assert (np.mean(pauses), np.std(pauses)) == pytest.approx((mean, mean), rel=0.12)


def test_style_is_read_off_turns():
    turns = [(0, 2, "a"), (2.5, 4, "a"), (3, 3.25, "b"), (5, 8, "b"), (7.5, 9, "a")]
    style = Style.measured([Diarization("", tuple(Turn(*turn) for turn in turns))])
    assert style == Style([4, 3], [1], [0.5], 1 / 2, 1 / 3, [0.25], [0.5])


@pytest.mark.parametrize("references", ["calls/ref.rttm", "scoring/ref.rttm"])
def test_conversations_follow_real_statistics(corpora, references):
    real, generator = list(read_diarizations(corpora / references).values()), rng()
    style, audio = Style.measured(real), np.zeros(5 * RATE, np.int16)
    voices = {
        str(n): iter(lambda: Phrase(audio, 1, ((0, generator.uniform(1, 5)),)), None)
        for n in range(len(real[0].speakers))
    }
    made = [
        Diarization("", tuple(t for cue in converse(voices, 600, style, generator) for t in cue.turns))
        for _ in range(10)
    ]
    ours, theirs = (describe(talks, {"": 1})["overlap_percent"] for talks in (made, real))
    assert ours == pytest.approx(theirs, rel=0.35, abs=0.5)
    assert np.median(Style.measured(made).pause) == pytest.approx(np.median(style.pause), rel=0.25)


def test_an_array_hears_each_talker_with_delays_that_fit_its_size(simulator):
    made = simulator(rooms={"microphones": 4, "radius": 0.2, "rt60": 0.2, "count": 1}, **QUIET)
    mixture, responses = made.recording(rng()), made.studio.building.enter(rng()).seats
    assert len(mixture.samples) == 4
    np.testing.assert_allclose(mixture.samples, sum(mixture.heard.values()), atol=1e-6)
    arrivals = (np.abs(responses) > 0.3 * np.abs(responses).max(axis=2, keepdims=True)).argmax(axis=2)
    assert (arrivals.min(axis=1) == 16).all()
    assert 3 < np.ptp(arrivals, axis=1).min() <= np.ptp(arrivals, axis=1).max() <= 0.4 / 343 * RATE + 2


@pytest.mark.parametrize("codec", get_args(lines.Codec))
def test_a_line_keeps_time_and_level(talk, codec):
    sent = talk[: 3 * RATE]
    heard = lines.transmit(sent, codec)
    assert heard.shape == sent.shape and not np.allclose(heard, sent, atol=1e-4)
    assert abs(correlate(heard, sent).argmax() - len(sent) + 1) <= 2
    assert heard.std() == pytest.approx(sent.std(), rel=0.2)
    power = np.abs(np.fft.rfft(heard)) ** 2
    assert (power[3 * 4200 :].sum() < 1e-4 * power.sum()) == lines.is_narrow(codec)
    assert np.abs(lines.transmit(np.zeros(100, np.float32), codec)).max() < 0.01


def test_an_rttm_says_where_readers_speak(hummers, storage, tmp_path):
    data = DataDirectory.read(hummers)
    DataDirectory(data.recordings, data.utterances, turns={"s3-a": (Turn(0.6, 1.4, "x"),)}).write(tmp_path)
    (reader,) = speaking_readers(tmp_path, storage, 1)
    assert (reader.name, [phrase.spans for phrase in reader.phrases(rng())]) == ("s3", [(pytest.approx((0.6, 1.4)),)])
    with pytest.raises(InputError, match="has 1 speakers who say something, and 2 are needed"):
        speaking_readers(tmp_path, storage, 2)


def test_overlap_ratio():
    turns = (Turn(0, 4, "a"), Turn(1, 2, "a"), Turn(3, 6, "b"), Turn(3.5, 5, "c"), Turn(8, 10, "a"))
    facts = describe([Diarization("r", turns)], {"r": 16})
    assert (facts["speech_percent"], facts["overlap_percent"], facts["speakers_per_recording"]) == (50, 25, 3)


def test_the_command_writes_a_data_directory(command, hummers, tmp_path):
    options = ["simulate", f"speech={hummers}", "count=3", "simulation.voices.words=true", "simulation.noise.chance=0"]
    command(*options, "out=one", "sources=heard", "seed=1")
    command(*options, "out=one", "sources=heard", "simulation.speakers=3")
    command(*options, "out=two", "simulation.speakers=3", "jobs=2")
    data = DataDirectory.read(tmp_path / "one")
    assert len(data.recordings) == 3 and all(u.text.startswith(f"words of {u.speaker}") for u in data.utterances)
    assert (tmp_path / "one/rttm").read_text() == (tmp_path / "two/rttm").read_text()
    facts = json.loads((tmp_path / "one/statistics.json").read_text())
    assert facts == pytest.approx(describe(data.diarizations().values(), data.durations), rel=0.01)
    for id, file in data.recordings.items():
        parts = [soundfile.read(source)[0] for source in (tmp_path / "one/sources" / id).iterdir()]
        assert len(parts) == 3
        np.testing.assert_allclose(sum(parts), soundfile.read(file)[0], atol=1e-4)


@pytest.mark.parametrize(
    ("override", "status", "message"),
    [
        ("simulation.speaker=3", 2, "simulation.speaker"),
        ("simulation.speakers=9", 1, "has 8 speakers"),
        ("simulation.noise.snr=[20,5]", 2, "simulation.noise.snr: a range is"),
        ("simulation.line.codecs=gsm", 2, "simulation.line.codecs"),
        ("simulation=nothing", 2, "simulation/nothing"),
        ("simulation.turns.rttm=alone.rttm", 1, "alone.rttm: no speaker follows another"),
        ("out=.", 2, "is not empty"),
    ],
)
def test_the_command_refuses(command, hummers, tmp_path, override, status, message):
    (tmp_path / "alone.rttm").write_text("SPEAKER r 1 0 1 <NA> <NA> a <NA> <NA>\n")
    assert message in command("simulate", f"speech={hummers}", override, status=status)
    assert not list(tmp_path.rglob("wav.scp"))
