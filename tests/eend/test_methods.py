import json
from pathlib import Path

import numpy as np
import pytest

import talkover
from eend.methods.whole import Whole
from talkbase.formats import read_diarizations
from talkbase.signal import RATE

METHODS = ["linked", "whole", "clustering"]


@pytest.mark.parametrize("method", METHODS)
def test_tuned_thresholds_give_the_der_that_tuning_saw(command, conversations, talk_turns, der, method):
    options = ["--method", method, "--diarization-model", "fast"]
    command("tune", conversations, *options, "-o", "tuned.json")
    command("diarize", conversations, *options, "-o", "plain")
    command("diarize", conversations, *options, "--thresholds", "tuned.json", "-o", "tuned")
    plain, tuned = (read_diarizations(Path(out, "conversation.rttm"))["conversation"] for out in ("plain", "tuned"))
    assert der(talk_turns, tuned) == pytest.approx(json.loads(Path("tuned.json").read_text())["der"], abs=0.05)
    assert der(talk_turns, tuned) <= der(talk_turns, plain) < 12


def test_new_thresholds_are_applied_to_finished_recordings(command, conversations):
    turns = []
    for pause in (0, 30):
        Path("t.json").write_text(json.dumps({"method": "linked", "thresholds": {"pause": pause}}))
        command("diarize", conversations, "--thresholds", "t.json", "-o", "out")
        turns.append(len(Path("out/conversation.rttm").read_text().splitlines()))
    assert turns[0] > turns[1] == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"method": "whole", "thresholds": {}}', "tuned for the method whole"),
        ('{"method": "linked", "thresholds": {"median": 1}}', "median cannot be 1"),
        ('{"method": "linked", "thresholds": {"pause": -1}}', "pause cannot be -1"),
        ('{"format": 2, "method": "linked", "thresholds": {}}', "format 2.*upgrade"),
        ("pause: 1", "not valid JSON"),
    ],
)
def test_wrong_thresholds(tmp_path, talk, content, message):
    (tmp_path / "t.json").write_text(content)
    with pytest.raises(talkover.TalkoverError, match=rf"t\.json.*{message}"):
        talkover.diarize(talk, RATE, thresholds=tmp_path / "t.json")


@pytest.mark.parametrize("model", [None, "fast"])
@pytest.mark.parametrize("method", METHODS)
def test_silence_scraps_and_bounds(talk, method, model):
    options = {"method": method, "diarization_model": model}
    assert talkover.diarize(np.zeros(3 * RATE), RATE, **options).turns == ()
    for length in (3, RATE // 3, 2 * RATE):
        turns = talkover.diarize(talk[RATE:][:length], RATE, **options).turns
        assert all(0 <= turn.start < turn.end <= length / RATE for turn in turns)
    assert turns
    assert talkover.diarize(talk[: 12 * RATE], RATE, max_speakers=1, **options).speakers == ("speaker1",)


def test_too_long_for_one_pass(talk, monkeypatch):
    monkeypatch.setattr(Whole, "longest", 36.0)
    with pytest.raises(talkover.InputError, match=r"the method whole takes up to 0\.01 hours"):
        talkover.diarize(talk, RATE, method="whole")
