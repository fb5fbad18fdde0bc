import csv
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkbase.errors import InputError
from talkbase.formats.dates import day_first, parse_moment
from talkbase.formats.sheets import read_sheet, render_sheet

COLUMNS = {"call": ("file name",), "agent": ()}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    return [(row["call"], row["agent"]) for row in read_sheet(tmp_path / "a.csv", COLUMNS)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('call,agent\na,"Lee, Zoë"\nb,\n', "utf-8"),
        ("sep=;\r\nCALL;Agent\r\na;Lee, Zoë\r\n;\r\nb\r\n", "utf-8-sig"),
        ("Calls of May\t\n\nAgent:\t File_Name \nLee, Zoë\ta\n\tb", "utf-16"),
        ('Call\n\nnote, call, agent,,\nx, a, "Lee, Zoë",,\nnote,call,agent\n"two\nlines",b,\n', "utf-8-sig"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [("a", "Lee, Zoë"), ("b", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "no header row"),
        ("", "no header row"),
        ("call,agent\na,Lee, Zoë\n", "line 2: has 3 cells under 2 headings"),
        ('call,agent\na,"Lee\nb,Kim\n', "line 2: a quote is never closed"),
        ('call,agent\na,"Lee\nb,Kim', "line 2: a quote is never closed"),
    ],
)
def test_a_faulty_sheet_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}"):
        read(tmp_path, text)


@given(st.lists(st.text('=+-@,;"\t\r\n a1'), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_text_becomes_a_formula_whichever_separator_is_assumed(cells, separator):
    text = "".join(render_sheet([cells]))[1:]
    found = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in found)


def test_numbers_stay_numbers():
    assert "".join(render_sheet([[-1.5, "-1.5", None, "a-b"]])) == '\ufeff-1.5,"\'-1.5","","a-b"\r\n'


@pytest.mark.parametrize(
    "column",
    [["2026-04-03 14:05"], ["3.4.2026 14:05:00"], ["4/3/26 2:05 PM", "4/13/26"], ["03/04/2026 14:05", "13/04/2026"]],
)
def test_dates(column):
    assert parse_moment(column[0], day_first(column)) == datetime(2026, 4, 3, 14, 5)


@pytest.mark.parametrize(
    ("text", "cause"), [("03/04/2026", "day or the month"), ("14:05", "whole"), ("46115", "whole")]
)
def test_a_date_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_moment(text, day_first([text]))
