"""Damaged copies of valid files are read, or refused by name."""

import random
import re
from contextlib import suppress

import numpy as np
import pytest
import soundfile

from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.formats import read_transcripts
from talkbase.formats.dates import parse_moment
from talkbase.formats.table import FORMATS
from talkbase.sphere import sphere_duration
from talkbase.transcript import Segment, Transcript, Word

CALL = Transcript("a", 9, (Segment("Zoë", 1, 2.5, "hi", (Word("hi", 1, 2.5, 0.5),)), Segment("B", 3, 4, 'a "b"')))
SIGNS = [*"\"',;|\t \n-<>:.#²[{\u2028", "", "-->", "<v ", "null", "\\ud800", "[" * 2000, "&#" + "9" * 5000]
NUMBERS = ["0", "3", "-1", "1e999", "nan", "9" * 30, "9" * 5000]


def mutations(text, count=150):
    draw, pieces = random.Random(0), re.findall(r"\w+|\W", text)
    for at in draw.choices(range(len(pieces)), k=count):
        odd = draw.choice(NUMBERS if pieces[at].isdigit() else SIGNS)
        yield "".join([*pieces[:at], odd, *pieces[at + draw.choice([0, 1, 1, 1, 5]) :]])


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.readable])
def test_transcripts(tmp_path, name):
    path, module = tmp_path / f"a{FORMATS[name].suffix}", FORMATS[name].module
    for text in mutations(module.render(CALL)):
        path.write_text(text, "utf-8")
        try:
            assert module.read(path)
        except InputError as error:
            assert str(error).startswith(str(path)) and len(str(error)) < 800


@pytest.mark.parametrize("tag", ["<v ", "<v."])
def test_many_unclosed_voice_tags_are_text(tmp_path, tag):
    (tmp_path / "a.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{tag * 50_000}")
    assert read_transcripts(tmp_path / "a.vtt")["a"].text == (tag * 50_000).strip()


def test_dates():
    for text in mutations("2026-03-14 09:05:30.5 +01:00"):
        with suppress(ValueError):
            assert parse_moment(text).year > 0


def test_sphere_headers(tmp_path):
    path = tmp_path / "a.sph"
    soundfile.write(path, np.zeros(800), 8000, "ULAW", format="NIST")
    header, samples = path.read_bytes().partition(b"end_head")[0].decode(), path.read_bytes()[1024:]
    for text in [header.replace("8000", "3"), *mutations(header, 60)]:
        path.write_bytes(f"{text}end_head\n".encode().ljust(1024) + samples)
        for read in (sphere_duration, lambda path: Recording.from_file(path).load().duration):
            try:
                assert read(path) > 0
            except InputError as error:
                assert str(error).startswith(str(path))
