import pytest
from praatio import textgrid

from talkbase.errors import InputError
from talkbase.formats import read_transcripts, write_transcript
from talkbase.transcript import Segment, Transcript, Word

SHORT = """File type = "ooTextFile"
Object class = "TextGrid"

0 3 <exists> 3 ! the 3 tiers follow
"IntervalTier" "Zoë" 0 3 2
0 1.5 "say ""item [2]""
now!"
1.5 3 ""
"TextTier" "bell" 0 3 1
0.9 "ding"
"IntervalTier" "Zoë - phones" 0 3 1
0 3 "s"
"""


def tiers(path):
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=True, reportingMode="error")
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers}


def test_tiers_cover_the_recording_without_overlap(tmp_path):
    segments = (
        Segment("A", 1, 2, 'a "b"', (Word("a", 1, 1), Word('"b"', 1, 2))),
        Segment("A", 1.5, 2.5, "c"),
        Segment("A", 2.1, 2.2, "d"),
        Segment("B", 0, 1.5, "e"),
    )
    write_transcript(Transcript("a", 3, segments), tmp_path / "a.TextGrid", "textgrid")
    assert tiers(tmp_path / "a.TextGrid") == {
        "B": [(0, 1.5, "e"), (1.5, 3, "")],
        "A": [(0, 1, ""), (1, 2, 'a "b"'), (2, 2.5, "c d"), (2.5, 3, "")],
        "A - words": [(0, 1, ""), (1, 1.001, "a"), (1.001, 2, '"b"'), (2, 3, "")],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-8-sig"])
def test_short_form(tmp_path, encoding):
    (tmp_path / "a.textgrid").write_text(SHORT, encoding)
    expected = Transcript("a", 3, (Segment("Zoë", 0, 1.5, 'say "item [2]" now!'),))
    assert read_transcripts(tmp_path / "a.textgrid") == {"a": expected}


@pytest.mark.parametrize("form", ["short_textgrid", "long_textgrid"])
def test_an_aligners_words(tmp_path, form):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", [(0.5, 1, "one"), (1, 2, "two")], 0, 4))
    grid.save(tmp_path / "a.TextGrid", form, includeBlankSpaces=True)
    assert read_transcripts(tmp_path / "a.TextGrid")["a"].segments == (
        Segment("unknown", 0.5, 2, "one two", (Word("one", 0.5, 1), Word("two", 1, 2))),
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('0 3 "s"\n', "", "line 11: the file ends"),
        ("<exists> 3", "<exists> 2", "line 11: the file holds more"),
        ("1.5 3", "1.5 1", "line 8: the end 1.0 is before"),
        ("1.5 3", "-1.5 3", "line 8: the start '-1.5' is negative"),
        ('"TextGrid"', '"Pitch 1"', "line 2: expected Praat's TextGrid header"),
    ],
)
def test_refused_by_line(tmp_path, old, new, message):
    (tmp_path / "a.TextGrid").write_text(SHORT.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        read_transcripts(tmp_path / "a.TextGrid")
