import shutil
import subprocess

import pytest

from talkbase.corpora.callhome import CALLS, halves
from talkbase.errors import InputError
from talkbase.turns import Turn

SPEAKERS = {"iaaa": "AB", "iaab": "ABC", "iaac": "ABC", "iaad": "AB"}


@pytest.fixture(autouse=True)
def disc(stand_ins, root, tones):
    conversations = {
        name: stand_ins.Conversation([Turn(i / 4, i / 4 + 0.75, who) for i, who in enumerate(speakers)], tones(hertz))
        for hertz, (name, speakers) in enumerate(SPEAKERS.items(), 500)
    }
    stand_ins.write_callhome(root, conversations)


def test_the_halves_are_the_published_ones():
    first, second = halves()
    assert (len(first), sorted(first + second), CALLS[-1]) == (250, CALLS, "iatf")
    assert first[:7] + first[-3:] == ["iaaa", "iaac", "iaah", "iaak", "iaal", "iaan", "iaao", "iatb", "iatc", "iate"]


@pytest.mark.skipif(not shutil.which("perl"), reason="needs perl")
def test_the_halves_follow_perls_random_numbers():
    draws = subprocess.check_output(["perl", "-e", 'srand(0); print rand(), " " for 1..500'], text=True).split()
    assert halves()[0] == sorted(call for _, call in sorted(zip(draws, CALLS, strict=True))[:250])


@pytest.mark.parametrize("windows", [False, True])
def test_the_four_parts(root, prepared, heard, as_on_windows, windows):
    if windows:
        as_on_windows(root)
    parts = prepared("callhome", *root.iterdir())
    assert {name: list(part.recordings) for name, part in parts.items()} == {
        "callhome1": ["iaaa", "iaac"],
        "callhome1_spk2": ["iaaa"],
        "callhome2": ["iaab", "iaad"],
        "callhome2_spk2": ["iaad"],
    }
    part = parts["callhome2_spk2"]
    assert (heard(part, "iaad"), part.durations) == ([503], {"iaad": 1.0})
    assert part.turns == {"iaad": (Turn(0, 0.75, "iaad_A"), Turn(0.25, 1, "iaad_B"))}
    assert [(u.speaker, u.start, u.end) for u in part.utterances] == [("iaad_A", 0, 0.75), ("iaad_B", 0.25, 1)]
    assert max(u.end for u in parts["callhome1"].utterances) == 1


def test_a_missing_call_moves_no_other(root, prepared, caplog):
    next(root.rglob("iaaa.sph")).unlink()
    (root / "sre2000-key/reco2num").unlink()
    parts = prepared("callhome", root)
    assert {name: list(part.recordings) for name, part in parts.items()} == {
        "callhome1": ["iaac"],
        "callhome2": ["iaab", "iaad"],
        "callhome2_spk2": ["iaad"],
    }
    assert "have no audio: 1, such as iaaa" in caplog.text


def test_a_missing_key_comes_with_its_address(root, prepared):
    with pytest.raises(InputError, match=r"(?s)callhome: found no key fullref.rttm in.*resources/10/sre2000-key"):
        prepared("callhome", root / "LDC2001S97")


def test_a_file_that_is_not_sphere_is_named(root, prepared):
    next(root.rglob("iaab.sph")).write_text("Not Found")
    with pytest.raises(InputError, match=r"iaab\.sph: has no SPHERE header"):
        prepared("callhome", root)
