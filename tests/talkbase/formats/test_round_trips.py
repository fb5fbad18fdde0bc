from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from talkbase.formats import SUFFIXES, read_diarizations, read_transcripts, read_uem, write_transcript, write_uem
from talkbase.transcript import Segment, Transcript, Word

AWKWARD = [
    "<unk>",
    "<i>",
    "{\\an8}",
    "-->",
    "&amp;",
    '"',
    "!",
    ";;",
    "#",
    "1,5",
    "42",
    "a:",
    "item",
    "[1]:",
    "NOTE",
    "|",
]
tokens = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
names = st.sampled_from(["A", "Ann Lee", "李明", "José", "Dr: <X> & co", 'O"Neil', "[a]", "1", "a,b;c"])


@st.composite
def transcripts(draw):
    segments, now = [], 0
    for speaker, texts in draw(st.lists(st.tuples(names, st.lists(tokens, min_size=1, max_size=14)), max_size=3)):
        words = []
        for text in texts:
            start = now + draw(st.integers(0, 1200))
            now = start + draw(st.integers(10, 900))
            words.append(Word(text, start / 1000, now / 1000))
        segments.append(Segment(speaker, words[0].start, words[-1].end, " ".join(texts), tuple(words)))
    return Transcript(draw(st.sampled_from(["a", "a.b", "#1", "会議"])), now / 1000, tuple(segments))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def again(folder, transcript, format, read=read_transcripts):
    path = folder / (transcript.recording + SUFFIXES[format])
    write_transcript(transcript, path, format)
    found = read(path)
    assert list(found) == [transcript.recording]
    return found[transcript.recording]


def without_blanks(segments):
    return [(segment.speaker, character) for segment in segments for character in segment.text.replace(" ", "")]


@given(transcripts())
def test_each_format_keeps_what_it_can_hold(folder, transcript):
    bare = tuple(replace(segment, words=()) for segment in transcript.segments)
    fields = {speaker: speaker.replace(" ", "_") for speaker in transcript.speakers}
    assert again(folder, transcript, "json") == transcript
    assert again(folder, transcript, "textgrid").segments == transcript.segments
    assert again(folder, transcript, "seglst").segments == bare
    assert again(folder, transcript, "stm").segments == tuple(replace(s, speaker=fields[s.speaker]) for s in bare)
    assert again(folder, transcript, "rttm", read_diarizations) == transcript.diarization.renamed(fields)
    words = [word for segment in transcript.segments for word in segment.words]
    assert [word for segment in again(folder, transcript, "ctm").segments for word in segment.words] == words
    for format in ("srt", "vtt"):
        assert without_blanks(again(folder, transcript, format).segments) == without_blanks(bare)


@given(speaker=st.text(), text=st.text())
@example("", "a\x00b\n\n2\n00:00:01,000 --> 00:00:02,000\nc")
@example("<NA>", "-1:00:00.0 - 1:00:01.0")
def test_any_name_and_text_give_a_valid_file(folder, speaker, text):
    transcript = Transcript("a", 1, (Segment(speaker, 0, 1, f"x {text}"),))
    for format in SUFFIXES.keys() - {"txt"}:
        assert len(again(folder, transcript, format, read_diarizations).speakers) == 1


@given(st.dictionaries(st.sampled_from(["a", "a.b", "é"]), st.lists(st.integers(0, 10**7), min_size=1), min_size=1))
def test_uem(folder, starts):
    regions = {name: [(start / 1000, (start + 5) / 1000) for start in sorted(ms)] for name, ms in starts.items()}
    write_uem(regions, folder / "all.uem")
    assert read_uem(folder / "all.uem") == regions
