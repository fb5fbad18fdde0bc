import csv
import io

import pytest

from talkbase.errors import InputError
from talkbase.formats import read_diarizations, read_transcripts, read_uem, read_unscored, write_diarization
from talkbase.transcript import Segment, Word
from talkbase.turns import Diarization, Turn

TABLES = {
    "rttm": [
        ["type", "file", "channel", "start", "duration", "ortho", "stype", "speaker", "conf", "slat"],
        ["SPEAKER", "a.1", "1", "0.1", "0.2", "<NA>", "<NA>", "José", "<NA>", "<NA>"],
        ["SPEAKER", "a.1", "1", "2.000", "1.500", "<NA>", "<NA>", "B", "<NA>", "<NA>"],
    ],
    "uem": [["file", "channel", "start", "end"], ["a.1", "1", "0.5", "9.250"], ["é", "1", "0", "3"]],
    "stm": [
        ["file", "channel", "speaker", "start", "end", "text"],
        ["a.1", "1", "José", "0.5", "2.250", 'yes, we got 1 2; say "no"'],
        ["a.1", "1", "B", "3", "4.5", ""],
    ],
    "ctm": [
        ["file", "channel", "start", "duration", "word", "conf"],
        ["a.1", "A", "0.5", "0.25", "café,", "0.5"],
        ["a.1", "A", "1", "0.5", "no", ""],
    ],
}
EXPECTED = {
    "rttm": {"a.1": (Turn(0.1, 0.3, "José"), Turn(2.0, 3.5, "B"))},
    "uem": {"a.1": [(0.5, 9.25)], "é": [(0.0, 3.0)]},
    "stm": {"a.1": (Segment("José", 0.5, 2.25, 'yes, we got 1 2; say "no"'), Segment("B", 3.0, 4.5, ""))},
    "ctm": {"a.1": (Segment("A", 0.5, 1.5, "café, no", (Word("café,", 0.5, 0.75, 0.5), Word("no", 1.0, 1.5))),)},
}


def read(folder, suffix, content):
    path = folder / f"ref.{suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    if suffix == "uem":
        return read_uem(path)
    if suffix.lower() == "rttm":
        return {name: found.turns for name, found in read_diarizations(path).items()}
    return {name: found.segments for name, found in read_transcripts(path).items()}


def plain(rows, blank=" "):
    return "".join(blank.join(row) + "\n" for row in rows)


def sheet(rows, delimiter, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def with_decimal_commas(rows):
    return [[cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row] for row in rows]


SAVED_AS = {
    "clean": lambda rows: plain(rows[1:]),
    "bom": lambda rows: plain(rows[1:]).encode("utf-8-sig"),
    "utf-16": lambda rows: sheet(rows, "\t").encode("utf-16"),
    "utf-16-be": lambda rows: ("\ufeff" + plain(rows[1:])).encode("utf-16-be"),
    "windows": lambda rows: plain(rows[1:]).replace("\n", "\r\n"),
    "carriage returns": lambda rows: plain(rows[1:]).replace("\n", "\r"),
    "joined files": lambda rows: b"".join(plain([row]).encode("utf-8-sig") for row in rows[1:]),
    "aligned": lambda rows: plain(rows[1:], " \t\t "),
    "comments": lambda rows: ";; one\n\n" + plain(rows[1:]).replace("\n", "\n# 1 2 3 4 5\n \n"),
    "title and header": lambda rows: "Speaker turns of the calls, with start and end\n\n" + plain(rows),
    "commas": lambda rows: sheet(rows, ","),
    "bars": lambda rows: sheet(rows, "|"),
    "all quoted": lambda rows: sheet(rows, ",", quoting=csv.QUOTE_ALL),
    "quoted with blanks": lambda rows: sheet(rows, " ", quoting=csv.QUOTE_ALL),
    "one column": lambda rows: sheet([[" ".join(row)] for row in rows[1:]], ","),
    "empty rows and columns": lambda rows: sheet([[*row, "", ""] for row in [[], *rows, [""] * 3]], ","),
    "decimal commas": lambda rows: plain(with_decimal_commas(rows[1:])),
    "semicolons": lambda rows: sheet(with_decimal_commas(rows), ";"),
    "quoted decimal commas": lambda rows: sheet(with_decimal_commas(rows), ","),
}


@pytest.mark.parametrize("suffix", TABLES)
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_same_result_however_saved(tmp_path, suffix, saved_as):
    assert read(tmp_path, suffix, SAVED_AS[saved_as](TABLES[suffix])) == EXPECTED[suffix]


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("rttm", "SPEAKER a 1 0 1 <NA> <NA> A\nSPEAKER a 1 0 1\n", "line 2: found 5 fields"),
        ("rttm", "SPEAKER a\nSPEAKER a 1 0 1 <NA> <NA> A\n", "line 1: found 2 fields"),
        ("rttm", "\nSPEAKER a 1 nan 1 <NA> <NA> A\n", "line 2: the start 'nan'"),
        ("rttm", "SPEAKER a 1 0 inf <NA> <NA> A\n", "line 1: the duration 'inf'"),
        ("rttm", "SPEAKER a 1 2 -1 <NA> <NA> A\n", "line 1: the duration '-1' is negative"),
        ("rttm", "SPEAKR a 1 0 1 <NA> <NA> A\n", "line 1: 'SPEAKR' is not"),
        ("rttm", "SPEAKER a 1 0 1 <NA> <NA> <NA> <NA>\n", "line 1: .* no speaker"),
        ("rttm", "SPEAKER a 1 0 1 <NA> <NA> Ann Lee <NA>\n", "line 1: .*blank"),
        ("rttm", "type file channel start end o s speaker\nSPEAKER a 1 1 2 <NA> <NA> A\n", "line 1: the header"),
        ("uem", "a 1 5 4\n", "line 1: the end 4.0 is before"),
        ("uem", "a 1 x y\nb 1 0 1\n", "line 1: the start 'x'"),
        ("uem", "a 1 0 1_0\n", "line 1: the end '1_0'"),
        ("uem", "a 1 0 2.5\nb 1 0 1,234\n", "line 2: the times mix"),
        ("uem", "a,1,0,5\nTotal,,0,5\n", "line 2: the channel is missing"),
        ("uem", "", "nothing to score"),
        ("stm", "a,1,A,3,990,9,060,hello\n", "line 1: commas both"),
        ("stm", "a\t1\tA\t1 200,5\t1 202,0\thello\n", "line 1: the start '1 200,5'"),
        ("stm", "file,channel,speaker,start,end,text,note\na,1,A,0,1,hello,checked\n", "line 1: the header"),
        ("stm", "a 1 A 0 1 x\n\x1b[32ma 1 A 0 1 x\n", "line 2: found the control"),
        ("stm", "a 1 A 0 1 x\n".encode("utf-16")[:-1], "damaged"),
        ("ctm", "a 1 0 1 two words\n", "line 1: the confidence 'words'"),
    ],
)
def test_refused_by_file_and_line(tmp_path, suffix, content, message):
    with pytest.raises(InputError, match=f"ref.{suffix}.*{message}"):
        read(tmp_path, suffix, content)


def test_rttm_other_records_and_letter_case(tmp_path):
    content = "SPKR-INFO a 1 <NA> <NA> <NA> unknown A <NA>\nspeaker a 1 0 1 <na> <na> A <na>\nLEXEME a 1 0 1 hi lex A\n"
    assert read(tmp_path, "RTTM", content) == {"a": (Turn(0, 1, "A"),)}


def test_cells_may_hold_blanks(tmp_path):
    assert read(tmp_path, "stm", "my call\t1\tAnn Lee\t0\t1\thi\n") == {"my_call": (Segment("Ann Lee", 0, 1, "hi"),)}


def test_names_with_blanks_stay_distinct(tmp_path):
    write_diarization(Diarization("my call", (Turn(0.0004, 1.0006, "A B"), Turn(2, 3, "A_B"))), tmp_path / "a.rttm")
    assert (tmp_path / "a.rttm").read_text().splitlines() == [
        "SPEAKER my_call 1 0.000 1.001 <NA> <NA> A_B_ <NA> <NA>",
        "SPEAKER my_call 1 2.000 1.000 <NA> <NA> A_B <NA> <NA>",
    ]


def test_stm_conventions(tmp_path):
    content = """;; LABEL "O" "Overall" "All"
        a 1 A 0 1 <o,f0,male> hi <unk>
        a 1 inter_segment_gap 1 2 <o,,unknown>
        a 1 excluded_region 2 3 <o,,unknown> IGNORE_TIME_SEGMENT_IN_SCORING
        b 1 inter_segment_gap 0 9
    """
    assert read(tmp_path, "stm", content) == {"a": (Segment("A", 0, 1, "hi <unk>"),), "b": ()}
    assert read_unscored(tmp_path / "ref.stm") == read_unscored(tmp_path) == {"a": [(2, 3)]}


def test_ctm_with_speakers_is_cut_at_pauses(tmp_path):
    content = "a 1 0 1 one -6.7 lex A\na 1 0.5 1 two NA lex B\na 1 1 1 three NA lex A\na 1 5 1 four NA lex A\n"
    segments = read(tmp_path, "ctm", content)["a"]
    assert [(s.speaker, s.text) for s in segments] == [("A", "one three"), ("B", "two"), ("A", "four")]
    assert segments[0].words[0].confidence is None


def test_real_references(corpora):
    reference = read_diarizations(corpora / "scoring/ref.rttm")
    assert sum(len(found.turns) for found in reference.values()) == 7493
    assert reference.keys() == read_uem(corpora / "scoring/all.uem").keys()
    assert len(read_transcripts(corpora / "calls/ref.stm")) == 16
