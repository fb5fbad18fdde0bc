import json
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import talkover
from dialogue.obligation import adaptation, detector, task
from dialogue.obligation.corpus import Utterance, read_corpus
from dialogue.obligation.detector import Detector
from dialogue.obligation.model import SHIPPED, Classifier
from dialogue.obligation.visual import Footage
from talkbase.errors import InputError
from talkbase.transcript import Segment, Transcript
from talklab.sentences import SentenceEncoder
from talkover.cli import app
from talkover.live.decisions import LiveResponder
from talkover.responding import Responder


@pytest.fixture(scope="module")
def encoder():
    return SentenceEncoder()


@pytest.fixture(autouse=True)
def loaded_once(monkeypatch, encoder):
    for module in (detector, task):
        monkeypatch.setattr(module, "SentenceEncoder", lambda _: encoder)


@pytest.fixture(scope="module")
def kiosk(examples):
    return read_corpus(examples / "kiosk.csv")[0]


def decisions(printed):
    return [json.loads(line) for line in printed.splitlines() if line.startswith('{"type": "decision"')]


def test_sentences_of_like_meaning_are_near_whatever_their_batch(encoder):
    vectors = encoder(["When is the next train?", "I like soup. " * 200, "What time does the train leave?"])
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.4
    np.testing.assert_allclose(encoder(["When is the next train?"])[0], vectors[0], atol=1e-5)
    assert encoder([]).shape == (0, encoder.dimension)


def test_one_sentence_is_answered_only_when_said_to_the_agent(command, examples, kiosk):
    found = decisions(command("respond", examples / "kiosk.csv"))
    assert [d["respond"] for d in found] == [label for label in kiosk.labels if label is not None]
    assert [d["respond"] for d in found if "When does the restaurant close?" in d["text"]] == [False, True]
    assert list(found[0]["evidence"]) == ["words", "sound", "context", "visual"]


def test_any_modality_may_be_missing_and_gain_does_not_matter(kiosk):
    segment, samples, frames = next(kiosk.utterances())

    def evidence(*parts):
        return Detector.load().listener().hear(Utterance(*parts)).evidence

    assert list(evidence(segment)) == ["words", "context"]
    assert list(evidence(replace(segment, text="[noise]"), samples * 0, frames * np.nan)) == ["context"]
    assert evidence(segment, samples / 100) == pytest.approx(evidence(segment, samples), abs=0.01)
    facing, away = ([[yaw, *[np.nan] * 5]] for yaw in (0, -60))
    assert evidence(segment, None, facing)["visual"] > 0 > evidence(segment, None, away)["visual"]


def test_an_answer_to_the_agents_question_is_likelier_meant_for_it():
    def after(speaker, **options):
        said = (Segment(speaker, 0, 2, "Which one would you like?"), Segment("guest", 2.6, 3.5, "The red one."))
        return talkover.respond(Transcript("a", 4, said), **options)[-1].probability

    assert after("Agent") == after("robot", agent="robot") > after("friend") + 0.1


def test_the_state_is_kept_between_runs_until_it_is_reset(command, examples):
    def run(*options):
        return decisions(command("respond", examples / "kiosk.csv", "--adapt", "state", *options))

    first = run()
    assert run() != first == run("--reset")
    Path("state").write_text("my notes")
    for options in ([], ["--reset"]):
        assert "not a saved state" in command("respond", examples / "kiosk.csv", "--adapt", "state", *options, status=1)
    assert Path("state").read_text() == "my notes"


def test_a_live_stream_gets_decisions_with_all_modalities(examples, load, kiosk, tmp_path):
    pcm = (load(examples / "kiosk.opus")[0, : int(16000 * (kiosk.segments[0].end + 0.5))] * 32000).astype("<i2")
    options = ["--rate", 16000, "--visual", kiosk.visual, "--adapt", tmp_path / "state", "--language", "en"]
    arguments = list(map(str, ["respond", "-", *options, "--asr-model", "tiny"]))
    printed = CliRunner().invoke(app, arguments, pcm.tobytes(), catch_exceptions=False).stdout
    found = decisions(printed)
    assert found and all(len(d["evidence"]) == 4 and not d["respond"] for d in found)
    assert json.loads(printed.splitlines()[-1])["type"] == "end"
    assert len(adaptation.read_state(tmp_path / "state")[1]["evidence"]) == len(found)


def test_live_frames_go_by_name_and_unknown_labels_are_told(monkeypatch, caplog, tmp_path):
    (tmp_path / "frames.csv").write_text("time,speaker,yaw\n0.5,Ann,9")
    said = [{"type": "words", "speaker": f"speaker{n}", "start": 0, "end": 1, "text": "Hello"} for n in (1, 2, 2)]
    events = [{"type": "name", "speaker": "speaker1", "name": "Ann"}, *said]
    monkeypatch.setattr("talkover.live.decisions.LiveCall", lambda *_: SimpleNamespace(events=lambda *_: events))
    responder = Responder(Detector.load(), talkover.Options(agent=["robot"]), visual=tmp_path / "frames.csv")
    found = LiveResponder(responder, 16000).events(np.zeros((1, 16000), np.float32), last=True)
    assert ["visual" in event["evidence"] for event in found if event["type"] == "decision"] == [True, False, False]
    assert (
        caplog.text.count("has no speaker") == caplog.text.count("frames.csv: has no speaker speaker2, only Ann") == 1
    )
    assert "the agent never speaks" in caplog.text


def test_the_example_speaks_only_when_addressed(examples, kiosk, tmp_path, capsys):
    visitors = tuple(segment for segment in kiosk.segments if segment.speaker != "agent")
    runpy.run_path(examples / "agent.py")["attend"](Transcript("kiosk", 0, visitors), tmp_path / "agent.wav")
    assert [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines()] == [
        s.text for s in kiosk.segments
    ]
    sound, rate = soundfile.read(tmp_path / "agent.wav")
    for answer in (segment for segment in kiosk.segments if segment.speaker == "agent"):
        assert sound[int(answer.start * rate) :][: 2 * rate].std() > 0.03


def test_training_learns_the_users_own_rule_and_ignores_what_it_never_had(command, examples):
    texts = {"yes": "Bananas are yellow.", "no": "Please help me.", "": "Hm."}
    rows = [f"{3 * n};{3 * n + 1},5;{texts[label]};{label}" for n, label in enumerate(list(texts) * 4)]
    Path("own.csv").write_text("\n".join(["Start;End;Text;Addressed", *rows]))
    command("train", "obligation", "data.train=own.csv", "data.valid=own.csv", "epochs=1", "steps=15", "batch=16")
    model = "exp/obligation/checkpoints/epoch-0001.safetensors"
    found = decisions(command("respond", "own.csv", "--model", model, "--audio", examples / "kiosk.opus"))
    assert [(d["evidence"]["words"] > 0, len(d["evidence"])) for d in found[:2]] == [(True, 2), (False, 2)]
    Path("own.csv").write_text("start,end,addressed\n0,1,yes")
    assert "own.csv: needs both yes and no" in command("train", "obligation", "data.train=own.csv", status=1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", ": lists no utterances"),
        ("a,0,1,maybe,", ", line 2: addressed is 'maybe'"),
        ("a,2,1,,", ", line 2: the end 1.0 is before the start 2.0"),
        ("a,soon,1,,", ", line 2: the start 'soon' is not a number"),
        ("a,0,,,", ", line 2: has no end"),
        ("a,0,1,,\n,1,2,,", ", line 3: has no recording"),
        ("a,0,1,,\nA,1,2,,", ", line 3: the recording 'A' is nearly 'a'"),
        ("a,0,1,,gone.wav", ", line 2: there is no file"),
        ("a,0,1,,a.wav\na,1,2,,b.wav", ", line 3: audio is b.wav, but line 2 has a.wav"),
    ],
)
def test_a_malformed_utterance_is_named(command, rows, cause):
    Path("bad.csv").write_text(f"recording,start,end,addressed,audio\n{rows}")
    assert f"bad.csv{cause}" in command("respond", "bad.csv", status=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,yaw\n0,left", "line 2: head_yaw 'left' is not a number"),
        ("time,distance\n0,1200", "line 2: distance 1200 is outside 0 to 20"),
        ("time,yaw\n,3", "line 2: has no time"),
        ("time,yaw\n1700000000,3", "after kiosk ends"),
        pytest.param("time,yaw" + "\n1,0.7" * 200, "seem to be radians", id="radians"),
        ("time,smile\n0,1", "has none of the columns"),
        ("time,speaker,yaw\n0,face7,1", "has the speakers face7, but those of kiosk are"),
    ],
)
def test_a_malformed_frame_is_named(kiosk, tmp_path, text, cause):
    (tmp_path / "frames.csv").write_text(text)
    with pytest.raises(InputError, match=f"frames.csv.*{cause}"):
        next(replace(kiosk, visual=tmp_path / "frames.csv").utterances())


def test_frames_go_to_their_speaker_in_any_order(tmp_path):
    (tmp_path / "frames.csv").write_text("Time (s);Person;Yaw\n1,5;a;-2,5\n0,5;a;NaN\n1;b;40\n3;a;9")
    frames = Footage.read(tmp_path / "frames.csv").during(Segment("a", 0, 2, ""))
    np.testing.assert_array_equal(frames[:, 0], [np.nan, -2.5])


def test_wrong_calls_and_one_bad_file_among_several(command, examples):
    sheet = examples / "kiosk.csv"
    assert "only English, not 'de'" in command("respond", sheet, "--language", "de", status=2)
    with pytest.raises(InputError, match="a: is in the language 'ja'"):
        talkover.respond(Transcript("a", 1, (Segment("x", 0, 1, "hai"),), language="ja"))
    assert "--reset needs --adapt" in command("respond", sheet, "--reset", status=2)
    assert "for one conversation" in command("respond", sheet, sheet, "--visual", "a.csv", status=2)
    printed = command("respond", "gone.stm", examples / "conversation.stm", status=1)
    assert "gone.stm: no such file" in printed and len(decisions(printed)) == 9
    tone = next(SHIPPED.parents[2].glob("talklab/weights/ge2e*"))
    assert "not a checkpoint of a response" in command("respond", sheet, "--model", tone, status=1)


def test_the_shipped_model_is_small():
    assert SHIPPED.stat().st_size < 1 << 20 and Classifier.read().dimension == 384


def test_audio_on_one_row_and_an_agent_in_capitals(command, examples):
    rows = f"0,1,Agent,Where to?,{examples / 'kiosk.opus'}\n1,2,guest,The harbour.,\n"
    Path("talk.csv").write_text(f"start,end,speaker,text,audio\n{rows}")
    (decision,) = decisions(command("respond", "talk.csv", "--agent", "Agent"))
    assert decision["speaker"] == "guest" and "sound" in decision["evidence"]
