import pysubs2
import pytest

from talkbase.errors import InputError
from talkbase.formats import read_transcripts, write_transcript
from talkbase.formats.cues import cues_of
from talkbase.formats.script import width
from talkbase.transcript import Segment, Transcript, Word


def said(speaker, start, texts, step=0.25, blank=" "):
    words = tuple(Word(text, start + i * step, start + (i + 1) * step) for i, text in enumerate(texts))
    return Segment(speaker, start, words[-1].end, blank.join(texts), words)


def cues(*segments):
    return cues_of(Transcript("a", 100, segments), label_in_text=False)


def read(folder, name, content):
    (folder / name).write_text(content, "utf-8")
    return [(s.speaker, s.start, s.end, s.text) for s in read_transcripts(folder / name)["a"].segments]


def test_cues_break_at_sentences_and_lines_at_clauses():
    text = "Thank you for calling the bank. Before we go any further today, may I have your name and number?"
    assert [(cue.start, cue.end, cue.lines) for cue in cues(said("A", 0, text.split()))] == [
        (0, 1.5, ("Thank you for calling the bank.",)),
        (1.5, 4.75, ("Before we go any further today,", "may I have your name and number?")),
    ]


def test_slow_speech_and_pauses_end_a_cue():
    assert [cue.end - cue.start for cue in cues(said("A", 0, ["ah"] * 12, step=1))] == [6, 6]
    paused = Segment("A", 0, 4, "one two", (Word("one", 0, 0.2), Word("two", 3, 4)))
    assert [(cue.start, cue.end) for cue in cues(paused)] == [(0, 1), (3, 4)]


@pytest.mark.parametrize("word_times", [True, False])
def test_script_without_blanks(word_times):
    segment = said("A", 0, ["今日は", "とても", "いい", "天気", "ですね。"] * 8, blank="")
    found = cues(segment if word_times else Segment("A", 0, 10, segment.text))
    lines = [line for cue in found for line in cue.lines]
    assert "".join(lines) == segment.text
    assert all(width(line) <= 42 and line.endswith("。") for line in lines)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("srt", "1\n00:00:00,000 --> 00:00:03,000\nAnn: so then\n\n2\n00:00:01,000 --> 00:00:02,000\nBo: yes\n\n"),
        (
            "vtt",
            "WEBVTT\n\n00:00:00.000 --> 00:00:03.000\n<v Ann>so then</v>\n\n"
            "00:00:01.000 --> 00:00:02.000\n<v Bo>yes</v>\n\n",
        ),
    ],
)
def test_overlapping_speakers_keep_their_own_cues(tmp_path, format, expected):
    path = tmp_path / f"a.{format}"
    write_transcript(Transcript("a", 3, (Segment("Ann", 0, 3, "so then"), Segment("Bo", 1, 2, "yes"))), path, format)
    assert path.read_text() == expected
    assert [(event.start, event.end) for event in pysubs2.load(path)] == [(0, 3000), (1000, 2000)]


def test_markup_stays_text(tmp_path):
    transcript = Transcript("a", 1, (Segment("<b>", 0, 1, "<i>x</i> & y --> z"),))
    write_transcript(transcript, tmp_path / "a.vtt", "vtt")
    assert "<v &lt;b&gt;>&lt;i&gt;x&lt;/i&gt; &amp; y --&gt; z</v>" in (tmp_path / "a.vtt").read_text()
    write_transcript(transcript, tmp_path / "a.srt", "srt")
    assert pysubs2.load(tmp_path / "a.srt")[0].plaintext.replace("\u2060", "") == "<b>: <i>x</i> & y --> z"


def test_srt_of_other_programs(tmp_path):
    content = (
        "1\n00:00:01,5 --> 00:00:02.000 X1:0\n<i>Note: one</i>\n{\\an8}two\n"
        "2\n0:00:03,000-->0:00:04,000\n[S1]: three\n\nfour\n\n"
        "3\n00:00:05,000 --> 00:00:06,000\n42\n"
    )
    assert read(tmp_path, "a.srt", content) == [
        ("unknown", 1.5, 2, "Note: one two"),
        ("S1", 3, 4, "three four"),
        ("unknown", 5, 6, "42"),
    ]


def test_vtt_of_other_programs(tmp_path):
    content = (
        "WEBVTT - a call\nKind: captions\n\nSTYLE\n::cue {color: red}\n\nNOTE a\nremark\n\n"
        "NOTES-1\n01:00.000 --> 01:02.000 align:start\n<v.loud Ann Lee>one <01:01.000><c>&amp;</c>\n<v Bo>two\n"
    )
    assert read(tmp_path, "a.vtt", content) == [("Ann Lee", 60, 62, "one &"), ("Bo", 60, 62, "two")]
    assert read(tmp_path, "a.vtt", "WEBVTT\n\n1\n00:01.000 --> 00:02.000\nAnn: hi\n") == [("Ann", 1, 2, "hi")]


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
@pytest.mark.parametrize(
    "timing",
    ["00:00:03,000 -> 00:00:04,000", "00:00:03,000 --> 00:00:02,000", "-00:00:03,000 --> 00:00:04,000", "3 to 4"],
)
def test_damaged_timing_is_named(tmp_path, name, timing):
    with pytest.raises(InputError, match=f"{name}, line 8"):
        read(tmp_path, name, f"WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\none\n\n2\n{timing}\ntwo\n")
