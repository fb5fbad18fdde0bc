import json
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from callscope.results import Analysis, Details
from talkbase.errors import OptionError
from talkover.cli.shared import shared_options


def test_yesterdays_worst_calls(command, caplog):
    stored = Analysis.read(Path(__file__).parents[1] / "callscope/version-1/call.analysis.json")
    midnight = datetime.combine(date.today(), time())
    starts = {"late": midnight - timedelta(minutes=1), "new": midnight, "old": datetime(2020, 2, 29, 9), "bare": None}
    starts["zoned"] = starts["late"].astimezone(UTC)
    for name, start in starts.items():
        call = stored.model_copy(update={"recording": name, "details": Details(start=start)})
        call.write(Path(f"{name}.analysis.json"))

    def ranked(day):
        printed = command("rank", ".", "--json", "--day", day)
        return [(row["rank"], row["call"]) for row in json.loads(printed[printed.index("{") :])["calls"]]

    assert ranked("Yesterday") == [(1, "late"), (2, "zoned")]
    assert (ranked("today"), ranked("2020-02-29")) == ([(1, "new")], [(1, "old")])
    assert "no start time are left out: 1" in caplog.text
    assert "the first is of 2020-02-29" in command("rank", ".", "--day", "2021-01-01", status=1)
    assert "such as 2026-12-31" in command("rank", ".", "--day", "1/2/26", status=2)


def test_files_name_their_voices(tmp_path):
    for name in ("Ann Lee.wav", "Bo/monday.m4a", "Bo/old/1.wav", "notes.txt", "._Ann Lee.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def voices(path):
        found = shared_options(SimpleNamespace(params={"voice": [str(path)]})).voice_files
        return {name: [file.name for file in files] for name, files in found.items()}

    assert voices(tmp_path) == {"Ann Lee": ["Ann Lee.wav"], "Bo": ["monday.m4a", "1.wav"]}
    assert voices(tmp_path / "Ann Lee.wav") == {"Ann Lee": ["Ann Lee.wav"]}
    for wrong in (tmp_path / "notes.txt", tmp_path / "gone.wav", ""):
        with pytest.raises(OptionError, match="NAME=FILE"):
            voices(wrong)
