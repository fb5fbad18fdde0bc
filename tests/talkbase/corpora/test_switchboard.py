import shutil

import pytest

from talkbase.errors import InputError


@pytest.fixture(autouse=True)
def discs(stand_ins, root, calls):
    stand_ins.write_switchboard(root, calls)


@pytest.mark.parametrize("windows", [False, True])
def test_each_side_has_its_own_speaker(root, prepared, heard, as_on_windows, windows):
    if windows:
        as_on_windows(root)
    data = prepared("switchboard", root)[""]
    assert len(data.recordings) == len(data.utterances) == 20
    for side in data.utterances:
        assert [f"sw_{hertz}" for hertz in heard(data, side.recording)] == [side.speaker]


def test_some_releases_by_relative_paths(root, prepared, heard, monkeypatch):
    monkeypatch.chdir(root)
    data = prepared("switchboard", *(path.relative_to(root) for path in root.glob("LDC9*")))[""]
    monkeypatch.chdir(root.parent)
    assert len(data.recordings) == 8
    assert heard(data, "sw_1150-sw_20001-B") == [1150]


def test_a_table_on_every_disc_and_calls_that_are_absent_unlisted_or_damaged(root, prepared, caplog):
    shutil.copytree(root / "LDC99S79/DISC1/doc", root / "LDC99S79/DISC2/doc")
    (root / "LDC99S79/DISC1/data/sw_20001.sph").rename(root / "sw_29999.sph")
    (root / "LDC2001S13/sw_41001.sph").rename(root / "LDC2001S13/sw_40019.sph")
    table = root / "LDC2001S13/doc/swb_callstats.tbl"
    table.write_text(table.read_text().replace("41001", "40019"))
    data = prepared("switchboard", root)[""]
    assert len(data.recordings) == 16
    assert "sw_1600-sw_20002-A" in data.recordings
    assert "no table lists: 1, such as sw_29999" in caplog.text


@pytest.mark.parametrize(
    ("table", "content", "message"),
    [
        ("callstat.tbl", None, "no table callstat.tbl"),
        ("callinfo.tbl", None, "no callinfo.tbl beside"),
        ("callinfo.tbl", "sw_20001,A\n", "expected two for each"),
        ("callstat.tbl", "0,0,1,2,F,M\n0,0,7\n", "callstat.tbl, line 2"),
    ],
)
def test_bad_tables_are_named(root, prepared, table, content, message):
    path = root / "LDC99S79/DISC1/doc" / table
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(InputError, match=message):
        prepared("switchboard", root / "LDC99S79")
