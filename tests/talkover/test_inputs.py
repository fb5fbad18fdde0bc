from pathlib import Path

from talkover.batch.inputs import find_inputs


def test_a_closed_subfolder_stops_nothing_and_namesakes_get_numbers(tmp_path, monkeypatch):
    for name in ("1/x/a.wav", "2/x/a.wav", "3/x/A.wav", "a_wav_2.wav", "lost+found/b.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    iterdir, closed, faults = Path.iterdir, PermissionError(13, "Permission denied"), []

    def guarded(folder):
        if folder.name == "lost+found":
            raise closed
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", guarded)
    found = find_inputs([tmp_path], False, faults.append)
    assert [item.recording.id for item in found] == ["a_wav", "a_wav_3", "A_wav_4", "a_wav_2"]
    assert faults == [closed]
