import numpy as np
import pytest

import talkover
from talkbase.formats import read_transcripts
from talkbase.scoring.wer import score_transcripts
from talkbase.signal import RATE, Signal
from talkbase.turns import Turn
from talklab.compute import Compute
from tsasr.models.whisper import Whisper
from tsasr.transcription import Transcriber


def words_of(transcript):
    return [word for segment in transcript.segments for word in segment.words]


def assert_well_formed(transcript):
    for segment in transcript.segments:
        assert segment.speaker in transcript.speakers
        assert segment.text.replace(" ", "") == "".join(word.text for word in segment.words).replace(" ", "")
        for word in segment.words:
            assert 0 <= segment.start <= word.start < word.end <= segment.end <= transcript.duration
            assert 0 <= word.confidence <= 1
    assert all(0 <= turn.start < turn.end <= transcript.duration for turn in transcript.turns)


@pytest.fixture(scope="module")
def errors(examples):
    reference = {"a": read_transcripts(examples / "conversation.stm")["conversation"]}
    return lambda found: score_transcripts(reference, {"a": found}, ["tcpwer"], collar=1).rates["tcpwer"]


def test_the_example(examples, errors):
    found = talkover.transcribe(examples / "conversation.opus")
    assert_well_formed(found)
    assert (found.recording, found.language, found.models["asr"]) == ("conversation", "en", "openai/whisper-base")
    assert errors(found) < 6
    (price,) = [word for word in words_of(found) if word.text == "$24.50"]
    assert 12.2 < price.start < 13.2 < price.end < 14.6


def test_given_turns_keep_their_names(examples, talk, talk_turns, errors):
    found = talkover.transcribe(examples / "conversation.opus", rttm=examples / "conversation.rttm", language="en-GB")
    assert found.turns == talk_turns.turns
    assert errors(found) < 6
    with pytest.raises(talkover.InputError, match="no turns for the recording audio"):
        talkover.transcribe(talk, RATE, rttm=examples / "conversation.rttm")


def test_two_parties_who_talk_at_once_are_both_heard_once(examples, load):
    ann, john = (load(examples / f"{name}.opus")[0, : 8 * RATE] for name in ("ann", "john"))
    call = np.stack([np.pad(ann, (0, 5 * RATE)), np.pad(john, (5 * RATE, 0))])
    found = talkover.transcribe(call + 0.1 * np.roll(call[::-1], 200, axis=1), RATE)
    alone = [talkover.transcribe(speech, RATE).segments for speech in (ann, john)]
    parts = [
        talkover.Segment(str(side), s.start, s.end, s.text) for side, segments in enumerate(alone) for s in segments
    ]
    reference = talkover.Transcript("audio", 13, tuple(parts))
    assert_well_formed(found)
    assert len(found.speakers) == 2
    assert score_transcripts({"a": reference}, {"a": found}, ["cpwer"]).rates["cpwer"] < 10


@pytest.mark.parametrize("samples", [1, 5, 300, RATE // 4, 10 * RATE + 3])
def test_short_clips(talk, samples):
    found = talkover.transcribe(talk[RATE // 2 :][:samples], RATE)
    assert found.duration == samples / RATE
    assert_well_formed(found)


def test_a_clip_of_one_second_keeps_its_words(talk):
    assert "good idea" in talkover.transcribe(talk[round(36.3 * RATE) : round(37.3 * RATE)], RATE).text.lower()


@pytest.mark.parametrize("level", [0, 0.1])
def test_no_text_is_invented(level, caplog):
    samples = np.random.default_rng(0).normal(0, level, 12 * RATE).astype(np.float32)
    found = talkover.transcribe(samples, RATE)
    assert (found.speakers, found.segments, found.language) == ((), (), None)
    assert "no speech was found" in caplog.text
    transcriber = Transcriber(Whisper("openai/whisper-base", Compute.choose()))
    assert transcriber.transcribe([Signal.of(samples)], [[Turn(1, 9, "given")]], "en")[0] == []


def test_an_unknown_language(talk):
    with pytest.raises(talkover.OptionError, match="no language 'klingon'"):
        talkover.transcribe(talk, RATE, language="Klingon")


def test_german_is_detected(corpora, load):
    speech = np.concatenate([load(file)[0] for file in sorted((corpora / "emodb/neutral").iterdir())[:4]])
    found = talkover.transcribe(speech, RATE)
    assert found.language == "de"
    assert "Lappen" in found.text


@pytest.mark.parametrize("kind", ["mono", "stereo"])
def test_real_calls(corpora, kind):
    found = {file.stem: talkover.transcribe(file) for file in sorted((corpora / "calls" / kind).iterdir())[:5]}
    reference = {id: said for id, said in read_transcripts(corpora / "calls/ref.stm").items() if id in found}
    for transcript in found.values():
        assert_well_formed(transcript)
    assert score_transcripts(reference, found, ["tcpwer"]).rates["tcpwer"] < 16


def test_a_click_in_a_quiet_file_loses_no_words(talk, errors):
    quiet = talk * 1e-3
    quiet[9 * RATE :][:30] = 1
    assert errors(talkover.transcribe(quiet, RATE)) < 6


def test_a_damaged_model_is_named(tmp_path, talk):
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(talkover.ModelError, match=tmp_path.name):
        talkover.transcribe(talk, RATE, asr_model=tmp_path)
