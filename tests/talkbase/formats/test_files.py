import subprocess
import sys

import pytest

from talkbase.errors import InputError, OptionError
from talkbase.formats import SUFFIXES, read_diarizations, read_transcripts, write_transcript, write_transcripts
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Diarization, Turn

READABLE = [format for format in SUFFIXES if format != "txt"]
CALL = Transcript("a.1", 4000, (Segment("Zoë", 3725.9, 3727, "hi", (Word("hi", 3725.9, 3727),)),), (Turn(1, 2, "Zoë"),))
OTHER = Transcript("b", 2, (Segment("B", 1, 2, "yes"),))


@pytest.mark.parametrize("format", READABLE)
def test_no_speech(tmp_path, format):
    path = tmp_path / f"quiet.1{SUFFIXES[format]}"
    write_transcript(Transcript("quiet.1", 0), path, format)
    assert read_diarizations(path) == {"quiet.1": Diarization("quiet.1")}


@pytest.mark.parametrize("format", READABLE)
@pytest.mark.parametrize("content", [b"Not Found\n", b"<html>\n<p>some words in a web page</p>\n", bytes(range(256))])
def test_garbage_is_not_an_empty_result(tmp_path, format, content):
    path = tmp_path / f"a{SUFFIXES[format]}"
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"{path.name}, line [12]"):
        read_diarizations(path)


@pytest.mark.parametrize("text", ["José 颗窖扛弓", "a好bccd", "иaשbc", "€ø dba", "한국어"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "a.stm").write_text(f"a 1 A 0 1 {text}\n", "utf-8")
    assert read_transcripts(tmp_path / "a.stm")["a"].text == text


@pytest.mark.parametrize(("text", "encoding"), [("Zoë", "cp1252"), ("张伟", "gbk"), ("Иван", "cp1251")])
def test_a_code_page_is_read_only_when_it_is_named(tmp_path, monkeypatch, text, encoding):
    (tmp_path / "a.stm").write_text(f"a 1 A 0 1 yes\r\na 1 A 1 2 {text}\n", encoding)
    (tmp_path / "b.stm").write_text(f"b 1 A 0 1 {text}\n", "utf-8")
    with pytest.raises(InputError, match=r"a.stm, line 2: not UTF-8.*TALKOVER_ENCODING"):
        read_transcripts(tmp_path)
    monkeypatch.setenv("TALKOVER_ENCODING", encoding)
    assert [found.text for found in read_transcripts(tmp_path).values()] == [f"yes {text}", text]
    monkeypatch.setenv("TALKOVER_ENCODING", "excel")
    with pytest.raises(OptionError, match="no such encoding"):
        read_transcripts(tmp_path)


def test_folder_gives_each_recording_once_from_its_best_format(tmp_path):
    for format, suffix in SUFFIXES.items():
        write_transcript(CALL, tmp_path / f"a.1{suffix}", format)
        if format in ("stm", "srt", "ctm"):
            write_transcript(OTHER, tmp_path / f"b{suffix.upper()}", format)
    for name in ("a.1.html", ".done.json", "a.1.tone.json"):
        (tmp_path / name).write_text('{"format": 7}')
    (tmp_path / "c.rttm").touch()
    assert read_transcripts(tmp_path) == {"a.1": CALL, "b": OTHER}
    assert read_diarizations(tmp_path) == {"a.1": CALL.diarization, "b": OTHER.diarization, "c": Diarization("c")}


def test_folder_with_two_results_for_a_recording(tmp_path):
    for name in ("ref.rttm", "hyp.rttm"):
        write_transcript(CALL, tmp_path / name, "rttm")
    with pytest.raises(InputError, match=r"hyp.rttm and .*ref.rttm both hold 'a.1'"):
        read_diarizations(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "holds no results"), ("a.rttm", "holds no words"), ("a.txt", "cannot tell"), ("b.stm", "no such file")],
)
def test_no_transcript_there(tmp_path, name, message):
    (tmp_path / "a.rttm").touch()
    (tmp_path / "a.txt").touch()
    with pytest.raises(InputError, match=message):
        read_transcripts(tmp_path / name)


def test_many_recordings_in_one_file(tmp_path):
    write_transcripts([OTHER, CALL], tmp_path / "all.stm", "stm")
    assert (tmp_path / "all.stm").read_text("utf-8") == "a.1 1 Zoë 3725.900 3727.000 hi\nb 1 B 1.000 2.000 yes\n"
    with pytest.raises(OptionError, match="rttm, stm, ctm"):
        write_transcripts([OTHER, CALL], tmp_path / "all.vtt", "vtt")


def test_readable_transcript(tmp_path):
    write_transcript(CALL, tmp_path / "a.txt", "txt")
    assert (tmp_path / "a.txt").read_text("utf-8") == "[01:02:05] Zoë: hi\n"


def test_import_is_light():
    code = "import sys, talkbase.formats; print(*{'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
