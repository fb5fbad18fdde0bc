import pytest

from talkbase.errors import InputError
from talkbase.turns import Turn

MEETINGS = ["ES2002a", "IN1001", "IB4001", "IB4005", "EN2002c"]
WORDS = """<?xml version="1.0" encoding="ISO-8859-1" standalone="yes"?>
<nite:root xmlns:nite="http://nite.sourceforge.net/">
  <w starttime="0.1" endtime="0.2">Café</w> <w starttime="0.2" endtime="0.4">first</w>
  <w starttime="0.45" endtime="0.45" punc="true">.</w> <vocalsound starttime="0.5" endtime="0.6" type="laugh"/>
  <w>untimed</w> <w starttime="0.7" endtime="0.9">Okay</w>
</nite:root>"""


@pytest.fixture(autouse=True)
def download(stand_ins, root, tones):
    (root / "manual/words").mkdir(parents=True)
    for name in MEETINGS:
        stand_ins.write_wav(root / f"amicorpus/{name}/audio/{name}.Mix-Headset.wav", tones(300))
        stand_ins.write_wav(root / f"amicorpus/{name}/audio/{name}.Array1-01.wav", tones(400))
        stand_ins.write_wav(root / f"amicorpus/{name}/audio/{name}.Array1-02.wav", tones(500))
        (root / f"manual/words/{name}.B.words.xml").write_text(WORDS, "latin-1")
        for kind, length in [("only_words", 0.5), ("word_and_vocalsounds", 0.75)]:
            line = f"SPEAKER {name} 1 0 {length} <NA> <NA> MEE006 <NA> <NA>"
            stand_ins.write_lines(root / f"setup/{kind}/rttms/train/{name}.rttm", [line])
    people = '<speaker nxt_agent="A" global_name="MEE006"/><speaker nxt_agent="B" global_name="FEE005"/>'
    meetings = (f'<meeting observation="{name}">{people}</meeting>' for name in MEETINGS)
    stand_ins.write_lines(root / "manual/corpusResources/meetings.xml", ["<root>", *meetings, "</root>"])


def test_partition_microphones_and_turns_from_words(root, prepared, heard):
    parts = prepared("ami", root / "amicorpus", root / "manual")
    partition = {"train": ["ES2002a", "IN1001"], "dev": ["IB4001"], "test": ["EN2002c"]}
    expected = {f"{mic}/{part}": names for mic in ("mix", "sdm") for part, names in partition.items()}
    assert {name: list(part.recordings) for name, part in parts.items()} == expected
    assert [heard(parts[name], "IB4001") for name in ("mix/dev", "sdm/dev")] == [[300], [400]]
    assert parts["mix/dev"].turns == {"IB4001": (Turn(0.1, 0.4, "FEE005"), Turn(0.7, 0.9, "FEE005"))}
    assert parts["mix/dev"].durations == {"IB4001": 1}


def test_the_set_ups_words_only_references_come_first(root, prepared):
    (root / "amicorpus/IN1001/audio/IN1001.Array1-01.wav").unlink()
    assert prepared("ami", root)["sdm/train"].turns == {"ES2002a": (Turn(0, 0.5, "MEE006"),)}


def test_missing_or_damaged_files_are_named(root, prepared):
    with pytest.raises(InputError, match="no annotations such as"):
        prepared("ami", root / "amicorpus")
    (root / "manual/words/IN1001.B.words.xml").write_text(WORDS[:200], "latin-1")
    with pytest.raises(InputError, match=r"IN1001\.B\.words\.xml: .*line"):
        prepared("ami", root / "amicorpus", root / "manual")
    (root / "amicorpus/IN1001/audio/IN1001.Array1-01.wav").write_text("Not Found")
    with pytest.raises(InputError, match=r"Array1-01\.wav: not audio"):
        prepared("ami", root)
