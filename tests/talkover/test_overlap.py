"""Two people at once on one microphone."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

import talkover
from talkbase.formats import read_diarizations, read_transcripts
from talkbase.scoring.separation import si_sdr
from talkbase.scoring.wer import score_transcripts
from talkbase.signal import RATE
from talkover.bench.targets import as_roles, speaker_wer


@pytest.fixture(scope="module")
def pairs(corpora):
    return corpora / "pairs"


@pytest.fixture(scope="module")
def said(pairs):
    return read_transcripts(pairs / "ref.stm")


@pytest.fixture(scope="module")
def duet(talk, talk_turns):
    """The example's two voices, which nothing was trained on: each one's turns end to end, the second 2 s late."""
    parts = np.zeros((2, 10 * RATE), np.float32)
    for part, speaker, start in zip(parts, talk_turns.speakers, (0, 2 * RATE), strict=True):
        own = (talk[int(t.start * RATE) : int(t.end * RATE)] for t in talk_turns.turns if t.speaker == speaker)
        part[start:][: 8 * RATE] = np.concatenate(list(own))[: 8 * RATE]
    return parts


def test_each_step_recovers_more_of_both_talkers(pairs, said):
    def cpwer(**options):
        ids = ["pair07", "pair16", "pair18"]
        found = {id: talkover.transcribe(pairs / f"{id}.flac", **options) for id in ids}
        assert all(0 <= w.start < w.end <= t.duration for t in found.values() for s in t.segments for w in s.words)
        return score_transcripts({id: said[id] for id in ids}, found, ["cpwer"]).rates["cpwer"]

    assert cpwer(overlap="ignore") > 45
    assert cpwer(overlap="separate") < 25
    assert cpwer() < 18


@pytest.mark.parametrize("reader", ["19", "7312"])
def test_an_anchor_picks_its_owner_and_the_other_is_written_too(pairs, said, reader):
    found = talkover.transcribe(pairs / "pair09.flac", target=pairs / f"anchors/{reader}.flac")
    assert set(found.speakers) == {"target", "other"}
    assert found.models["separation"] == "harmonic"
    for role in found.speakers:
        assert speaker_wer([(as_roles(said["pair09"], reader), found)], role) < 25


def test_an_absent_target_gets_no_word(pairs):
    found = talkover.transcribe(pairs / "pair09.flac", target=pairs / "anchors/3664.flac")
    assert found.speakers == ("other",)
    assert len(found.text.split()) > 40


def test_separate_takes_one_channel_apart(duet):
    tracks = talkover.separate(duet.sum(0), RATE, speakers=2)
    for part, track in zip(duet, tracks.values(), strict=True):
        assert si_sdr(part, track.samples()) > si_sdr(part, duet.sum(0)) + 6


def test_every_command_takes_a_target(command, examples, talk_turns, der):
    given = [examples / "conversation.opus", "--target", examples / "ann.opus", "-o", "out"]
    for name in ("transcribe", "diarize", "separate"):
        command(name, *given)
    assert "target: Hi" in Path("out/conversation.txt").read_text(encoding="utf-8")
    assert json.loads(Path("out/conversation.json").read_bytes())["speakers"] == ["target", "other"]
    turns = read_diarizations(Path("out/conversation.rttm"))["conversation"]
    assert turns.speakers == ("target", "other")
    assert der(talk_turns, turns) < 5
    assert sorted(file.name for file in Path("out/conversation").glob("*.flac")) == ["other.flac", "target.flac"]
    assert "1 up to date" in command("diarize", *given)
    assert "1 done" in command("diarize", given[0], "-o", "out")


@pytest.mark.parametrize("channels", ["mix", "array"])
def test_all_others_share_one_label_and_one_track(corpora, pairs, load, channels):
    scene = load(corpora / "rooms/room1.flac")[:, : 30 * RATE]
    tracks = talkover.separate(scene, RATE, target=pairs / "anchors/3664.flac", channels=channels)
    assert set(tracks) == {"target", "other"}
    source = load(corpora / "rooms/dry/room1-3664.flac")[0, : 30 * RATE]
    target, other = (
        np.corrcoef(*(np.abs(s).reshape(-1, 1600).mean(1) for s in (source, tracks[who].samples())))[0, 1]
        for who in ("target", "other")
    )
    assert target > 0.7 > 0.3 > other


@pytest.mark.parametrize(
    ("kind", "cause"),
    [("silent", "0.0 s of speech"), ("short", "needs 1.5 s"), ("in turn", "2 voices"), ("at once", "2 voices")],
)
def test_an_anchor_that_will_not_do_is_named(command, examples, load, talk, duet, kind, cause):
    ann = load(examples / "ann.opus")[0]
    anchors = {"silent": 0 * ann, "short": ann[:RATE], "in turn": talk, "at once": duet.sum(0)}
    soundfile.write("anchor.wav", anchors[kind], RATE)
    printed = command("transcribe", examples / "conversation.opus", "--target", "anchor.wav", "-o", "out", status=1)
    assert "anchor.wav: " in printed
    assert cause in " ".join(printed.split())
    assert not list(Path("out").glob("conversation*"))


def test_options_that_will_not_do(talk, examples):
    ann = examples / "ann.opus"
    with pytest.raises(talkover.OptionError, match="voices cannot be named"):
        talkover.diarize(talk, RATE, target=ann, voices={"Ann": ann})
    with pytest.raises(talkover.OptionError, match="overlap must be one of"):
        talkover.transcribe(talk, RATE, overlap="always")
    with pytest.raises(talkover.ModelError, match="no such file"):
        talkover.separate(talk, RATE, separator_model="missing.safetensors")
    other = Path(talkover.__file__).parents[1] / "eend/weights/fast.safetensors"
    with pytest.raises(talkover.ModelError, match="not a checkpoint of a separator"):
        talkover.separate(talk, RATE, separator_model=other)
    with pytest.raises(talkover.ModelError, match="not a checkpoint of adapters"):
        talkover.transcribe(talk, RATE, asr_model=other)


def test_silence_and_given_turns_that_overlap_in_it(examples, tmp_path):
    assert talkover.transcribe(np.zeros(RATE), RATE, target=examples / "ann.opus").speakers == ()
    (tmp_path / "a.rttm").write_text("".join(f"SPEAKER audio 1 0 3 - - {who} - -\n" for who in "abc"))
    assert talkover.transcribe(np.zeros(2 * RATE), RATE, rttm=tmp_path / "a.rttm").text == ""


def test_speech_without_overlap_loads_nothing_more(examples, monkeypatch):
    monkeypatch.setattr("talkover.models.Models.unmixer", None)
    monkeypatch.setattr("tsasr.models.whisper.Whisper.for_targets", None)
    transcript = talkover.transcribe(examples / "ann.opus")
    assert transcript.text
    assert "separation" not in transcript.models


def given(path, *turns):
    path.write_text("".join(f"SPEAKER audio 1 {start} {end - start} - - {who} - -\n" for who, start, end in turns))
    return path


def test_a_third_talker_in_the_turns_repeats_no_words(duet, tmp_path):
    rttm = given(tmp_path / "a.rttm", *((who, 2, 8) for who in "abc"), ("d", 4, 4.25))
    said = [word for word in talkover.transcribe(duet.sum(0), RATE, rttm=rttm).text.lower().split() if len(word) > 5]
    assert len(said) > 3
    assert len(said) - len(set(said)) < 2


def test_someone_on_two_sides_keeps_the_speech_of_both(duet, tmp_path):
    stereo = np.stack([np.pad(duet.sum(0), (0, 10 * RATE)), np.pad(duet[0], (10 * RATE, 0))])
    rttm = given(tmp_path / "a.rttm", ("a", 0, 8), ("b", 2, 10), ("a", 10, 18))
    track = talkover.separate(stereo, RATE, rttm=rttm, channels="speakers")["a"].samples()
    assert si_sdr(duet[0], track[10 * RATE :]) > 15
    assert track[: 2 * RATE].std() == pytest.approx(duet[0, : 2 * RATE].std(), rel=0.2)


def test_others_who_overlap_each_other_are_in_their_track_once(duet, pairs, tmp_path, caplog):
    rttm = given(tmp_path / "a.rttm", ("a", 0, 8), ("b", 2, 10))
    tracks = talkover.separate(duet.sum(0), RATE, rttm=rttm, target=pairs / "anchors/7312.flac", overlap="ignore")
    np.testing.assert_allclose(tracks["other"].samples(), duet.sum(0), atol=2e-3)
    assert "target's voice was not found" in caplog.text


def test_an_overlap_that_is_not_there_adds_no_words(examples, load, tmp_path):
    ann = load(examples / "ann.opus")[0]
    rttm = given(tmp_path / "a.rttm", ("a", 0, len(ann) / RATE), ("b", 1, 2.6))
    assert (
        talkover.transcribe(ann, RATE, rttm=rttm).text
        == talkover.transcribe(ann, RATE, rttm=rttm, overlap="ignore").text
    )


def test_two_brief_talkers_who_are_hardly_alone_are_two(corpora, load):
    def said(actor, sentences):
        files = (next(corpora.glob(f"ravdess/**/03-01-01-01-{sentence}-01-{actor}.*")) for sentence in sentences)
        samples = np.concatenate([load(file)[0] for file in files])
        return np.pad(samples, (0, 8 * RATE - len(samples))) / samples.std() / 40

    transcript = talkover.transcribe(said("03", ("01", "02")) + np.roll(said("04", ("02", "01")), 7000), RATE)
    openings = [[s.text.split()[0] for s in transcript.segments if s.speaker == who] for who in transcript.speakers]
    assert openings == [["Kids", "Dogs"], ["Dogs", "Kids"]]
