import pytest

from talkbase.errors import InputError


@pytest.fixture(autouse=True)
def discs(stand_ins, root, calls):
    stand_ins.write_sre(root, calls)


@pytest.mark.parametrize("windows", [False, True])
def test_each_side_has_its_own_speaker_though_years_share_file_names(root, prepared, heard, as_on_windows, windows):
    if windows:
        as_on_windows(root)
    data = prepared("sre", root)[""]
    assert len(data.recordings) == len(data.utterances) == 20
    for side in data.utterances:
        assert [f"sre_{hertz}_f" for hertz in heard(data, side.recording)] == [side.speaker]


def test_one_release_in_a_folder_named_by_year_and_a_list_with_short_years(root, prepared, heard):
    listing = root / "speaker_list"
    listing.write_text(listing.read_text().replace("sre20", ""))
    data = prepared("sre", (root / "LDC2011S01").rename(root / "nist_sre_2005"), listing)[""]
    assert len(data.recordings) == 6
    assert heard(data, "sre_1150_f-sre05_taaa-B") == [1150]


def test_the_year_is_not_guessed(root, prepared, caplog):
    folder = (root / "LDC2011S01").rename(root / "disc")
    with pytest.raises(InputError, match="named after its release or year"):
        prepared("sre", folder, root / "speaker_list")
    assert len(prepared("sre", root)[""].recordings) == 14
    assert "name no SRE year: 3" in caplog.text


def test_a_missing_list_comes_with_its_address(root, prepared):
    with pytest.raises(InputError, match=r"(?s)no speaker_list in.*openslr.org/resources/15"):
        prepared("sre", root / "LDC2011S01")


@pytest.mark.parametrize("line", ["1 f sre2005 taaa", "1 f sre2005 taaa C"])
def test_a_bad_line_is_named(root, prepared, line):
    (root / "speaker_list").write_text(line)
    with pytest.raises(InputError, match="speaker_list, line 1"):
        prepared("sre", root)
