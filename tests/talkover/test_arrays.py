import json
from itertools import pairwise

import numpy as np
import pytest
import soundfile
import soxr

import talkover
from talkbase.formats import read_diarizations, read_transcripts, write_diarization
from talkbase.scoring.separation import sdr
from talkbase.scoring.wer import score_transcripts
from talkbase.signal import RATE
from talkbase.turns import Diarization, Turn
from talklab.simulation.acoustics import reverberate
from talklab.simulation.rooms import room_responses
from talklab.simulation.settings import Rooms

SECONDS = 22


@pytest.fixture(scope="module")
def room(corpora, load):
    """The beginning of a simulated scene with six microphones."""
    return load(corpora / "rooms/room1.flac")[:, : SECONDS * RATE]


@pytest.fixture(scope="module")
def turns(corpora):
    found = read_diarizations(corpora / "rooms/ref.rttm")["room1"].turns
    return [Turn(t.start, min(t.end, SECONDS), t.speaker) for t in found if t.start < SECONDS - 1]


@pytest.fixture(scope="module")
def dry(corpora, load, turns):
    return {t.speaker: load(corpora / f"rooms/dry/room1-{t.speaker}.flac")[0] for t in turns}


@pytest.fixture(scope="module")
def separate(tmp_path_factory, turns):
    def run(samples, turns=turns, use="auto", **gss):
        rttm = tmp_path_factory.mktemp("turns") / "audio.rttm"
        write_diarization(Diarization("audio", tuple(turns)), rttm)
        tracks = talkover.separate(samples, RATE, rttm=rttm, channels=use, gss=gss)
        found = {speaker: track.samples() for speaker, track in tracks.items()}
        assert all(len(track) == samples.shape[1] and np.isfinite(track).all() for track in found.values())
        return found

    return run


@pytest.fixture(scope="module")
def quality(turns, dry):
    """The mean SDR of the turns that begin after a time."""

    def measure(tracks, after=0.0):
        chosen = [turn for turn in turns if turn.start >= after and turn.duration > 1]
        scores = [sdr(during(dry[turn.speaker], turn), during(tracks[turn.speaker], turn)) for turn in chosen]
        return np.average(scores, weights=[turn.duration for turn in chosen])

    return measure


@pytest.fixture(scope="module")
def usual(room, separate):
    return separate(room)


def during(samples, turn):
    return samples[..., round(turn.start * RATE) : round(turn.end * RATE)]


def decibels(samples, reference):
    return 20 * np.log10(samples.std() / reference.std())


def test_each_step_gains(room, separate, quality, usual):
    one = separate(room, beamformer="none", reference=1, wpe_iterations=0)
    steps = [quality(one), quality(separate(room, beamformer="none", reference=1)), quality(usual)]
    assert all(better > worse + 1.5 for worse, better in pairwise(steps))
    first = Turn(0.6, 2.0, "7312")
    assert decibels(during(one["7312"] - room[0], first), during(room[0], first)) < -25


@pytest.mark.parametrize(
    "settings", [{"beamformer": "gev"}, {"normalize": True}, {"normalize": False}, {"mask_floor": 0.2}, {"block": 6}]
)
def test_other_settings_work_about_as_well(room, separate, quality, usual, settings):
    assert quality(separate(room, **settings)) > quality(usual) - 2


def test_tracks_are_aligned_at_the_recordings_level_and_silent_between_turns(room, usual):
    alone = Turn(7.5, 12.4, "226")
    track, heard = during(usual["226"], alone), during(room, alone)
    assert abs(decibels(track, heard)) < 4
    assert max(np.corrcoef(track, channel)[0, 1] for channel in heard) > 0.7
    assert not during(usual["3664"], Turn(8, 12, "")).any()


def with_stretch(samples, value, channels=slice(None)):
    samples = samples.copy()
    samples[channels, 2 * RATE : 6 * RATE] = value
    return samples


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: with_stretch(x, 0),
        lambda x: with_stretch(x, 0.25),
        lambda x: with_stretch(x, 0, 0),
        lambda x: x * [[0], [1], [1], [1], [1], [1]],
        lambda x: np.concatenate([x, x[:1], -0.5 * x[2:3]]),
        lambda x: x * 1e-5 + 1e-4,
        lambda x: x * 32767,
    ],
    ids=["zeros", "constant", "dropout", "dead", "duplicated", "quiet with an offset", "integers' range"],
)
def test_later_speech_survives_faults(room, separate, quality, usual, spoil):
    spoiled = spoil(room).astype(np.float32)
    tracks, late = separate(spoiled), Turn(7.5, 12.4, "226")
    assert quality(tracks, after=6.5) > quality(usual, after=6.5) - 2.5
    assert abs(decibels(during(tracks["226"], late), during(spoiled[1], late))) < 4


@pytest.mark.parametrize("seconds", [0.3, 1, 3])
def test_a_few_seconds_keep_their_level(room, separate, seconds):
    clip = during(room, Turn(8, 8 + seconds, ""))
    (track,) = separate(clip, [Turn(0, seconds, "a")]).values()
    assert abs(decibels(track, clip)) < 4
    assert max(np.corrcoef(track, channel)[0, 1] for channel in clip) > 0.7


def test_a_talker_who_is_never_alone_keeps_their_level(room, separate):
    other = np.zeros_like(during(room, Turn(7.5, 12.4, "")))
    other[:, RATE : 3 * RATE] = during(room, Turn(0.5, 2.5, ""))
    tracks = separate(during(room, Turn(7.5, 12.4, "")) + other, [Turn(0, 4.9, "a"), Turn(1, 3, "b")])
    assert abs(decibels(tracks["b"], other)) < 4
    assert max(np.corrcoef(tracks["b"], channel)[0, 1] for channel in other) > 0.7


@pytest.mark.parametrize("samples", [np.zeros((3, RATE)), np.random.default_rng(0).normal(size=(3, 5))])
def test_next_to_no_sound(separate, samples):
    assert list(separate(samples, [Turn(0, 1, "a")])) == ["a"]


def test_of_many_channels_the_noisy_ones_are_left_out(room, separate, quality, usual):
    noisy = room[:2] + np.random.default_rng(0).normal(0, 2 * room.std(), (2, room.shape[1]))
    assert quality(separate(np.concatenate([noisy, room]), channels=6)) == pytest.approx(quality(usual), abs=0.01)


def test_the_command_writes_tracks_at_the_recordings_rate_and_resumes(command, tmp_path, room, turns, quality):
    fast = soxr.resample(room[:3].T, RATE, 44100)[:-7]
    soundfile.write(tmp_path / "talk.wav", fast, 44100)
    odd = {"19": "../Zoë", "226": "ann", "3664": "Ann", "7312": "late"}
    given = Diarization("talk", (*turns, Turn(500, 501, "19"))).renamed(odd)
    write_diarization(given, tmp_path / "turns.rttm")
    assert "before 1 of its given turns" in command("separate", "talk.wav", "--rttm", "turns.rttm", "-o", "out")
    files = {"19": "%2E.%2FZoë", "226": "ann_2", "3664": "Ann", "7312": "late"}
    assert {file.stem for file in (tmp_path / "out/talk").glob("*.flac")} == set(files.values())
    tracks = {who: soundfile.read(tmp_path / f"out/talk/{name}.flac") for who, name in files.items()}
    assert {(samples.shape, rate) for samples, rate in tracks.values()} == {((len(fast),), 44100)}
    assert (
        quality({who: np.pad(soxr.resample(x, 44100, RATE), (0, 9))[: room.shape[1]] for who, (x, _) in tracks.items()})
        > 8
    )
    assert "1 up to date" in command("separate", "talk.wav", "--rttm", "turns.rttm", "-o", "out")

    (tmp_path / "out/talk/Ann.flac").write_bytes(b"edited")
    write_diarization(Diarization("talk", (Turn(1, 2, "new"),)), tmp_path / "turns.rttm")
    command("separate", "talk.wav", "--rttm", "turns.rttm", "-o", "out", "--gss", "wpe-iterations=0")
    assert {file.stem for file in (tmp_path / "out/talk").glob("*.flac")} == {"Ann", "new"}


@pytest.mark.parametrize(
    ("setting", "status", "message"),
    [("tap=3", 2, "gss.tap: no such key"), ("taps=x", 2, "gss.taps"), ("reference=4", 1, "a.wav: has no channel 4")],
)
def test_wrong_settings(command, tmp_path, room, setting, status, message):
    soundfile.write(tmp_path / "a.wav", room[:3, :RATE].T, RATE)
    assert message in command("separate", "a.wav", "-o", "out", "--gss", setting, status=status)


def test_devices_of_unequal_rate_start_and_length_are_one_recording(command, tmp_path, room, turns, quality, usual):
    soundfile.write(tmp_path / "a.wav", room[:2].T, RATE)
    soundfile.write(tmp_path / "b b.flac", soxr.resample(room[2:4, RATE // 4 :].T, RATE, 48000), 48000)
    soundfile.write(tmp_path / "c.wav", np.pad(room[4:, : 5 * RATE], ((0, 0), (RATE, 0))).T, RATE)
    write_diarization(Diarization("all", tuple(turns)), tmp_path / "turns.rttm")
    printed = command("separate", "a.wav", "b b.flac", "c.wav", "--join", "all", "--rttm", "turns.rttm", "-o", "out")
    for message in ("b b.flac: began 0.25 s after", "c.wav: began 1.00 s before", "c.wav: ends 17.00 s before"):
        assert message in " ".join(printed.split())
    tracks = {who: soundfile.read(tmp_path / f"out/all/{who}.flac")[0] for who in usual}
    assert quality(tracks) > quality(usual) - 3

    (tmp_path / "data").mkdir()
    (tmp_path / "data/wav.scp").write_text('all "a.wav" "b b.flac"\t"c.wav"\r\n')
    command("separate", "data", "--rttm", "turns.rttm", "-o", "listed")
    assert (tmp_path / "listed/all/19.flac").read_bytes() == (tmp_path / "out/all/19.flac").read_bytes()
    assert "lost.wav" in command("separate", "a.wav", "lost.wav", "--join", "all", "-o", "none", status=1)


def test_one_microphone_gives_its_turns(talk):
    tracks = talkover.separate(np.stack([talk, 0 * talk]), RATE)
    turn = tracks["speaker1"].turns[0]
    np.testing.assert_allclose(during(tracks["speaker1"].samples(), turn), during(talk, turn), atol=1e-3)


def test_blind_transcription_hears_everyone(command, tmp_path, corpora, der):
    command("transcribe", corpora / "rooms/room1.flac", "-o", "out")
    found, reference = read_transcripts(tmp_path / "out"), read_transcripts(corpora / "rooms/ref.stm")
    assert score_transcripts({"room1": reference["room1"]}, found, ["cpwer"]).rates["cpwer"] < 14
    assert der(read_diarizations(corpora / "rooms/ref.rttm")["room1"], found["room1"].diarization) < 5
    page = (tmp_path / "out/room1.html").stat().st_size
    command("transcribe", corpora / "rooms/room1.flac", "-o", "mixed", "--channels", "mix")
    assert page > 1.5 * (tmp_path / "mixed/room1.html").stat().st_size


def test_two_stages_recover_what_loose_turns_lose(room, separate, turns, quality):
    loose = Diarization("", tuple(Turn(max(t.start - 4, 0), t.end + 4, t.speaker) for t in turns)).merged().turns
    assert quality(separate(room, loose, stages=2)) > quality(separate(room, loose, stages=1)) + 1.5


def test_two_families_of_recognizer_vote(command, tmp_path, room, turns):
    soundfile.write(tmp_path / "a.wav", room[:, : 8 * RATE].T, RATE)
    write_diarization(Diarization("a", tuple(t for t in turns if t.end < 8)), tmp_path / "a.rttm")
    call = ["transcribe", "a.wav", "--rttm", "a.rttm", "--formats", "json", "--nbest", "4"]
    command(*call, "--asr-model", "base", "-o", "whisper")
    command(*call, "--asr-model", "facebook/wav2vec2-base-960h", "-o", "ctc")
    command(
        *call, "--asr-model", "base", "--asr-model", "facebook/wav2vec2-base-960h", "--asr-weights", "1,3", "-o", "both"
    )
    command("rover", "whisper", "ctc", "--weights", "1,3", "-o", "voted")
    found = {
        name: json.loads((tmp_path / name / "a.json").read_bytes()) for name in ("whisper", "ctc", "both", "voted")
    }
    assert found["both"]["segments"] == found["voted"]["segments"] != found["whisper"]["segments"]
    (words,) = (segment["words"] for segment in found["ctc"]["segments"] if segment["speaker"] == "3664")
    assert " ".join(word["text"] for word in words).startswith("they prepared to depart having declined")
    assert words[0]["start"] == pytest.approx(2.63, abs=0.3)
    assert any("alternatives" in word for segment in found["ctc"]["segments"] for word in segment["words"])
    assert "one positive weight for each of the 2" in command(
        "rover", "ctc", "both", "--weights", "1", "-o", "x", status=2
    )
    assert "is also an input" in command("rover", "ctc", "both", "-o", "ctc", status=2)


def test_gated_speech_is_kept_beside_a_channel_of_hiss(separate, talk):
    speech = np.pad(talk[RATE : 4 * RATE], RATE)
    hiss = np.random.default_rng(0).normal(0, 0.02 * speech.std(), len(speech))
    (track,) = separate(np.stack([hiss, speech]), [Turn(1, 4, "a")]).values()
    assert abs(decibels(track, speech)) < 3
    assert np.corrcoef(track, speech)[0, 1] > 0.8


def test_a_muted_microphone_still_gives_its_talker_and_a_loud_one_may_stop(room, separate, quality, usual, talk):
    ours, theirs = (
        np.pad(talk[RATE : 4 * RATE][::step], np.multiply(pad, RATE)) for step, pad in ((1, (0, 3)), (-1, (3, 0)))
    )
    open_line = theirs + np.random.default_rng(0).normal(0, 0.02 * theirs.std(), len(theirs))
    tracks = separate(np.stack([open_line, ours]), [Turn(0, 3, "a"), Turn(3, 6, "b")], use="array")
    assert abs(decibels(tracks["a"], ours)) < 3
    assert abs(decibels(tracks["b"], theirs)) < 3
    stopping = room * [[30], [1], [1], [1], [1], [1]]
    stopping[0, 6 * RATE :] = 0
    assert quality(separate(stopping), after=6.5) > quality(usual, after=6.5) - 4


def test_each_side_of_a_call_keeps_its_level(separate, talk):
    call = np.stack(
        [np.pad(talk[RATE : 4 * RATE], (0, 3 * RATE)), 0.1 * np.pad(talk[RATE : 4 * RATE][::-1], (3 * RATE, 0))]
    )
    tracks = separate(call, [Turn(0, 3, "a"), Turn(3, 6, "b")])
    assert [decibels(tracks[who], side) for who, side in zip("ab", call, strict=True)] == pytest.approx([0, 0], abs=1)


def test_tracks_are_not_taken_for_recordings_and_strange_devices_are_named(command, tmp_path, room, talk):
    soundfile.write(tmp_path / "a.wav", room[:2, : 5 * RATE].T, RATE)
    write_diarization(Diarization("a", (Turn(1, 2, "x"),)), tmp_path / "a.rttm")
    command("separate", ".", "--rttm", "a.rttm", "-o", "out")
    assert "0 done, 1 up to date" in command("separate", ".", "--rttm", "a.rttm", "-o", "out")
    soundfile.write(tmp_path / "other.wav", talk[: 5 * RATE], RATE)
    soundfile.write(tmp_path / "tiny.wav", [0.1], RATE)
    printed = command("separate", "a.wav", "other.wav", "tiny.wav", "--join", "a", "--rttm", "a.rttm", "-o", "out")
    assert "other.wav: no sound in common" in " ".join(printed.split())
    assert (tmp_path / "out/a/x.flac.1.bak").exists()


def test_someone_who_changes_seats_keeps_one_label(corpora, load):
    speech = np.concatenate([load(file)[0] for file in sorted((corpora / "librispeech/test/226").rglob("*.opus"))[:3]])
    seats = room_responses(2, Rooms(microphones=4, rt60=(0.25, 0.25)), np.random.default_rng(0)).seats
    parts = [np.pad(part, (0, 2 * RATE)) for part in np.split(speech[: 30 * RATE], 2)]
    heard = np.concatenate(list(map(reverberate, parts, seats)), axis=1)
    heard += np.random.default_rng(0).normal(0, 0.03 * heard.std(), heard.shape)
    assert talkover.diarize(heard, RATE).speakers == ("speaker1",)
