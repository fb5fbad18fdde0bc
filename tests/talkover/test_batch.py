import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from talkbase.formats import SUFFIXES, read_diarizations, read_transcripts
from talkbase.signal import RATE
from talkover.cli import app
from talkover.pipeline import Pipeline


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def names(folder):
    return sorted(file.name for file in folder.iterdir() if file.is_file())


@pytest.fixture
def clip(tmp_path, talk, monkeypatch):
    """Write the example's first two turns, or other samples, under a folder that is made the current one."""
    monkeypatch.chdir(tmp_path)

    def write(name, samples=talk[: 9 * RATE]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / name, samples, RATE)
        return tmp_path / name

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_default_outputs(clip, out):
    assert run("transcribe", clip("a.wav"), "-o", out).exit_code == 0
    assert names(out) == ["a.html", "a.json", "a.txt"]
    document = json.loads((out / "a.json").read_bytes())
    assert {"format", "recording", "duration", "speakers", "models", "segments"} <= document.keys()
    assert "train tickets" in document["segments"][0]["text"]


def test_silence_gives_every_output(clip, out):
    result = run("transcribe", clip("a.wav", np.zeros(RATE)), "-o", out, "--formats", ",".join([*SUFFIXES, "HTML"]))
    assert result.exit_code == 0
    assert "a.wav: no speech was found" in result.stderr
    assert len(names(out)) == 10
    assert (out / "a.rttm").read_bytes() == b""


def test_one_bad_file_does_not_stop_the_rest(clip, out, tmp_path):
    clip("in/good.wav")
    (tmp_path / "in/bad.mp3").write_text("not audio")
    (tmp_path / "in/notes.txt").write_text("not asked for")
    result = run("diarize", "in", "absent.wav", "-o", out)
    assert result.exit_code == 1
    assert "bad.mp3: not audio" in result.stderr and "absent.wav: No such file" in result.stderr
    assert names(out) == ["good.rttm"]


@pytest.mark.parametrize(
    "wrong",
    [["--formats", "docx"], ["--speakers", "0"], ["--voice", "ann.wav"], ["--channels", "x"], ["--language", "xx"]],
)
def test_a_wrong_call_exits_with_2(clip, out, wrong):
    assert run("transcribe", clip("a.wav"), "-o", out, *wrong).exit_code == 2
    assert not out.exists() or not names(out)


def test_colliding_ids_get_distinct_names(clip, out):
    silence = np.zeros(99)
    files = [clip(name, silence) for name in ("x/call.wav", "y/Call.wav", "z/a.wav", "z/a.flac", "b c.wav", "b_c.wav")]
    assert run("diarize", *files, files[0], "-o", out).exit_code == 0
    assert {"x_call.rttm", "y_Call.rttm", "a_wav.rttm", "a_flac.rttm"} < set(names(out))
    assert len(names(out)) == 6


def test_any_file_name_under_an_ascii_locale(clip, out, examples):
    file = clip("会議 1.5 é.wav")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "talkover", "diarize", file, "-o", out, f"--voice=Zoë Ann={examples / 'ann.opus'}"]
    subprocess.run(command, env=os.environ | ascii_only, check=True)
    assert read_diarizations(out / "会議_1.5_é.rttm")["会議_1.5_é"].speakers == ("Zoë_Ann", "speaker2")


def test_kaldi_directories_run_commands_only_when_allowed(clip, out, tmp_path):
    clip("data/a.wav")
    lines = ["../plain data/a.wav", "piped touch ran; cat data/a.wav |", "sick echo broken >&2; false |"]
    (tmp_path / "data/wav.scp").write_text("\n".join(lines))
    result = run("diarize", "data", "-o", out)
    assert (result.exit_code, names(out), (tmp_path / "ran").exists()) == (1, [".._plain.rttm"], False)
    assert "--allow-pipes" in result.stderr
    result = run("diarize", "data", "-o", out, "--allow-pipes")
    assert (result.exit_code, names(out)) == (1, [".._plain.rttm", "piped.rttm"])
    assert "sick:" in result.stderr and "status 1: broken" in result.stderr


def test_only_what_is_missing_or_stale_is_done_again(clip, out, talk, examples, tmp_path):
    def done(*options):
        return int(run("diarize", "a.wav", "b.wav", "-o", out, *options).stderr.split(": ")[-1].split()[0])

    first, _ = clip("a.wav"), clip("b.wav")
    assert [done(), done(), done("--threads", 1)] == [2, 0, 0]
    (out / "b.rttm").unlink()
    assert done() == 1
    before = first.stat()
    clip("a.wav", talk[9 * RATE : 18 * RATE])
    os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert done() == 1
    assert [done("--speakers", 1), done("--speakers", 1), done()] == [2, 0, 2]
    for name in ("ann", "john"):
        shutil.copy(examples / f"{name}.opus", tmp_path / "voice.opus")
        assert done("--voice", "X=voice.opus") == 2
    for speaker in ("x", "y"):
        (tmp_path / "given.rttm").write_text(
            "".join(f"SPEAKER {id} 1 1 2 <NA> <NA> {speaker} <NA> <NA>\n" for id in "ab")
        )
        assert done("--rttm", "given.rttm") == 2
    assert names(out) == ["a.rttm", "b.rttm"]


def test_a_run_killed_between_outputs_resumes_from_its_json(clip, out, monkeypatch):
    def killed(*arguments, **keywords):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("talkover.report.page.write_page", killed)
        assert run("transcribe", clip("a.wav"), "-o", out).exit_code == 130
    assert "a.html" not in names(out)
    monkeypatch.setattr(Pipeline, "transcribe", killed)
    assert run("transcribe", "a.wav", "-o", out, "--formats", "html,srt").exit_code == 0
    assert read_transcripts(out / "a.srt")["a"].text == read_transcripts(out / "a.json")["a"].text
    assert "a.html" in names(out)


def test_the_users_own_files_are_never_lost(clip, out):
    out.mkdir()
    (out / "a.rttm").write_text("a reference")
    run("diarize", clip("a.wav"), "-o", out)
    (out / "a.rttm").write_text("corrections")
    run("diarize", "a.wav", "-o", out, "--speakers", 1)
    assert [(out / f"a.rttm.{number}.bak").read_text() for number in (1, 2)] == ["a reference", "corrections"]
    assert read_diarizations(out / "a.rttm")["a"].speakers == ("speaker1",)


@pytest.mark.parametrize("arguments", [["--help"], ["transcribe", "--help"], ["score", "der", "--help"]])
def test_help_loads_no_torch(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "talkover", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported and "torch" not in imported


def test_a_namesake_in_a_later_run_does_not_destroy_a_result(clip, out):
    run("diarize", clip("monday/call.wav"), "-o", out)
    monday = (out / "call.rttm").read_bytes()
    assert "another recording's" in run("diarize", clip("tuesday/call.wav", np.zeros(99)), "-o", out).stderr
    assert [(out / name).read_bytes() for name in names(out)] == [b"", monday]


def test_awkward_names_and_linked_folders(clip, out, tmp_path):
    for name in ("in/a.wav", "in/a.seglst.wav", "elsewhere/" + "é" * 125 + ".wav"):
        clip(name, np.zeros(99))
    (tmp_path / "in/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert run("transcribe", "in", "-o", out, "--formats", "json,seglst").exit_code == 0
    assert len(names(out)) == 6


def test_an_unexpected_failure_spares_the_other_recordings(clip, out, monkeypatch):
    diarize = Pipeline.diarize

    def hungry(self, recording, advance):
        if recording.id == "big":
            raise MemoryError
        return diarize(self, recording, advance)

    monkeypatch.setattr(Pipeline, "diarize", hungry)
    result = run("diarize", clip("big.wav"), clip("small.wav", np.zeros(99)), "-o", out)
    assert (result.exit_code, names(out)) == (1, ["small.rttm"])
    assert "big.wav: MemoryError" in result.stderr
