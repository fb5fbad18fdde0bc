import json
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from talkbase.errors import InputError
from talkbase.turns import Turn
from talkover.cli import app

SESSIONS = {"S03": "train", "S02": "dev", "S09": "dev", "S01": "eval"}
LAGS = {"original": 0, "U01": 0.01, "U02": 0.02, "U03": 0.03, "P05": 0}
SPOKEN = [
    ("P05", 0.2, 0.4, '[noise] Mhm, it\'s - "Zoë"? [inaudible 0:00:00.30]', "U01"),
    ("P06", 0.3, 0.5, "Mm. Mm-hmm, mmm!", "U02"),
    ("P06", 0.5, 0.6, "[laughs]", "U02"),
    (None, 0.6, 0.7, "Call [redacted]", "U02"),
    ("P06", 0.7, 0.6, "Backwards.", "U02"),
    ("P05", 0.8, 1.5, "Cut off.", "U02"),
    ("P05", 3700, 3701, "Too late.", "U03"),
]


@pytest.fixture
def corpus(stand_ins, root, tones):
    """Write an edition. The transcriptions know three arrays; two have audio, and in S09 only the first."""

    def clock(time):
        return f"{time // 3600:.0f}:{time // 60 % 60:02.0f}:{time % 60:.7f}"

    def write(edition):
        def times(time):
            return clock(time) if edition == 6 else {device: clock(time + lag) for device, lag in LAGS.items()}

        folder = root / f"CHiME{edition}"
        for name, part in SESSIONS.items():
            stand_ins.write_wav(folder / f"audio/{part}/{name}_P05.wav", tones(50, 50))
            for array in (1,) if name == "S09" else (1, 2):
                for channel in (1, 2):
                    path = folder / f"audio/{part}/{name}_U0{array}.CH{channel}.wav"
                    stand_ins.write_wav(path, tones(1000 * array + 100 * channel))
            entries = [
                {"session_id": name, "start_time": times(start), "end_time": times(end), "words": words}
                | ({"speaker": speaker} if speaker else {})
                | ({} if part == "train" else {"ref": array, "location": "kitchen"})
                for speaker, start, end, words, array in SPOKEN
            ]
            stand_ins.write_lines(folder / f"transcriptions/{part}/{name}.json", [json.dumps(entries)])
        return folder

    return write


def channels(directory, id):
    return [Path(path).stem[4:] for path in shlex.split(directory.recordings[id]) if Path(path).is_file()]


def test_chime6_has_all_arrays_and_the_scored_text(corpus, prepared, caplog):
    parts = prepared("chime6", corpus(6))
    expected = {"train": ["S03"], "dev": ["S02", "S09"], "eval": ["S01"]}
    assert {name: list(part.recordings) for name, part in parts.items()} == expected
    dev = parts["dev"]
    assert channels(dev, "S02") == ["U01.CH1", "U01.CH2", "U02.CH1", "U02.CH2"]
    assert channels(dev, "S09") == ["U01.CH1", "U01.CH2"]
    assert dev.durations == {"S02": 1, "S09": 1}
    assert dev.turns["S02"] == (Turn(0.2, 0.4, "P05"), Turn(0.3, 0.5, "P06"), Turn(0.8, 1, "P05"))
    assert [s.text for s in dev.transcripts()["S02"].segments] == ["hmm it's zoë", "hmm mm-hmm hmm", "cut off"]
    assert "utterances after the end of" in caplog.text


@pytest.mark.parametrize(("name", "array"), [("S02", "U02"), ("S09", "U01"), ("S03", "U01")])
def test_chime5_has_the_main_array_and_its_times(corpus, prepared, name, array):
    part = prepared("chime6", corpus(5))[SESSIONS[name]]
    assert channels(part, name) == [f"{array}.CH1", f"{array}.CH2"]
    assert part.turns[name][0].start == pytest.approx(0.2 + LAGS[array])


def test_a_copy_from_windows_with_its_transcriptions_in_one_folder(corpus, prepared, root):
    folder = corpus(6)
    for path in list(folder.rglob("*.json")):
        (root / path.name.upper()).write_text(path.read_text(), "utf-8-sig")
        path.unlink()
    assert list(prepared("chime6", root)["dev"].recordings) == ["S02", "S09"]


def test_incomplete_copies(corpus, prepared, root, caplog):
    folder = corpus(6)
    shutil.rmtree(folder / "audio/train")
    shutil.rmtree(folder / "transcriptions/eval")
    assert list(prepared("chime6", folder)) == ["dev"]
    assert "no array audio: 1, such as S03" in caplog.text and "no transcription: 1, such as S01" in caplog.text
    with pytest.raises(InputError, match=r"(?s)found no transcriptions.*openslr.org/150"):
        prepared("chime6", folder / "audio")
    corpus(5)
    with pytest.raises(InputError, match=r"CHiME5.*CHiME6.*pass one copy"):
        prepared("chime6", root)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{", "line 1.*: not valid JSON"),
        ("{}", "expected a list"),
        ("[]", "no utterance with words"),
        ('[{"words": "a"}]', "utterance 1: 'start_time' is missing"),
        ('[{"words": "a", "start_time": "soon"}]', "utterance 1: the start_time 'soon'"),
        ('[{"words": "a", "speaker": "P05", "start_time": {}, "end_time": {}}]', "no array with audio"),
    ],
)
def test_a_bad_transcription_is_named(corpus, prepared, text, cause):
    folder = corpus(6)
    (folder / "transcriptions/dev/S02.json").write_text(text)
    with pytest.raises(InputError, match=rf"S02\.json.*{cause}"):
        prepared("chime6", folder)


@pytest.mark.parametrize(("command", "key"), [("der", "der"), ("wer", "cpwer")])
def test_a_part_is_a_reference_and_the_enrolment_can_be_left_out(corpus, tmp_path, command, key):
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        assert result.exit_code == 0, result.output
        return result.stdout

    run("prepare", "chime6", corpus(6), "-o", tmp_path)
    lines = ["a 0 0.15 enrolment", "a 0.2 0.4 Mhm, it's Zoë", "b 0.3 0.5 Mm-hmm", "a 0.8 1 Cut off."]
    (tmp_path / "hyp.stm").write_text("".join(f"S01 1 {line}\n" for line in lines), "utf-8")
    score = ["score", command, "--ref", tmp_path / "eval", "--hyp", tmp_path / "hyp.stm", "--json"]
    assert json.loads(run(*score))[key] > 10
    assert json.loads(run(*score, "--from-first-turn"))[key] == pytest.approx(0)
