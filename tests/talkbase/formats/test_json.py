import json
from pathlib import Path

import numpy as np
import pytest

from talkbase.errors import InputError
from talkbase.formats import read_transcripts, write_transcript
from talkbase.formats.native import to_dict
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Turn

STORED = Path(__file__).with_name("version-1.json")
CALL = Transcript(
    "call.1",
    6.5,
    (
        Segment("Zoë Ann", 0.5, 1.5, "Hello there.", (Word("Hello", 0.5, 0.9, 0.75), Word("there.", 1.0, 1.5))),
        Segment("B", 1.25, 2.0, "Hi"),
    ),
    (Turn(0.4, 1.6, "Zoë Ann"), Turn(1.2, 2.1, "B")),
    "en",
    {"asr": "openai/whisper-base"},
)


def test_version_1_opens():
    assert read_transcripts(STORED) == {"call.1": CALL}


def test_written_keys():
    assert to_dict(CALL) == json.loads(STORED.read_bytes())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format 2.*upgrade"),
        ('"format": 1,', "", "format: Field required"),
        ('"start": 1.25', '"start": NaN', r"segments\[1\].start"),
        ('"start": 1.25', '"start": -1', r"segments\[1\].start"),
        ('"start": 1.25', '"start": 3', r"segments\[1\]: the end 2.0 is before"),
        ('"duration": 6.5,', '"duration": 6.5', "line 5.*: not valid JSON"),
        ('"duration": 6.5', '"duration": ' + "[" * 3000, "recursion limit"),
        ('"duration": 6.5', '"\\ud800": 1', "not valid JSON"),
        ('"segments"', '"windows"', "neither"),
    ],
)
def test_refused(tmp_path, old, new, message):
    path = tmp_path / "a.json"
    path.write_text(STORED.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        read_transcripts(path)


@pytest.mark.parametrize("format", ["json", "seglst"])
def test_numpy_times_are_written(tmp_path, format):
    segment = Segment("A", np.float32(0.5), np.float32(1.5), "hi")
    write_transcript(Transcript("a", np.float32(2), (segment,)), tmp_path / "a.json", format)
    assert read_transcripts(tmp_path / "a.json")["a"].segments == (segment,)


def test_seglst_as_chime_writes_it(tmp_path):
    path = tmp_path / "ref.json"
    path.write_text('[{"session_id": "S1", "speaker": 3, "start_time": "1.5", "end_time": "2", "words": "hi", "x": 0}]')
    assert read_transcripts(path)["S1"].segments == (Segment("3", 1.5, 2.0, "hi"),)


@pytest.mark.parametrize(("name", "format"), [("a.seglst.json", "seglst"), ("a.stm", "stm")])
def test_meeteval_reads_ours(tmp_path, name, format):
    meeteval = pytest.importorskip("meeteval")
    write_transcript(CALL, tmp_path / name, format)
    entries = meeteval.io.asseglst(meeteval.io.load(tmp_path / name))
    assert [(e["session_id"], float(e["end_time"]), e["words"]) for e in entries] == [
        ("call.1", 1.5, "Hello there."),
        ("call.1", 2.0, "Hi"),
    ]
