import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkbase.errors import InputError
from talkbase.kaldi import DataDirectory, Utterance, read_wav_scp
from talkbase.transcript import Segment, Transcript
from talkbase.turns import Diarization, Turn

FILES = {
    "wav.scp": "a my calls/é.wav\nb sox b.flac -t wav - |\n",
    "segments": "A-1 a 0.5 2\nA-2 a 3 -1\nB-1 a 1 2.25\n",
    "utt2spk": "A-1 A\nA-2 A\nB-1 B\n",
    "spk2utt": "A A-1 A-2\nB B-1\n",
    "text": "A-1 hello there\nA-2\nB-1 hi\n",
    "reco2dur": "a 10\nb 4.5\n",
    "rttm": "SPEAKER a 1 0.500 1.000 <NA> <NA> A <NA> <NA>\n",
}


def directory(folder, files, encoding="utf-8", newline="\n"):
    for name, content in files.items():
        if content is not None:
            (folder / name).write_text(content, encoding, newline=newline)
    return DataDirectory.read(folder)


def contents(folder):
    return {file.name: file.read_text("utf-8") for file in folder.iterdir()}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_read_and_written_again(tmp_path, encoding, newline):
    directory(tmp_path, FILES, encoding, newline).write(tmp_path / "copy")
    assert contents(tmp_path / "copy") == FILES


@pytest.mark.parametrize("absent", ["utt2spk", "spk2utt"])
def test_transcripts(tmp_path, absent):
    segments = (Segment("A", 0.5, 2, "hello there"), Segment("B", 1, 2.25, "hi"), Segment("A", 3, 10, ""))
    assert directory(tmp_path, FILES | {absent: None}).transcripts() == {
        "a": Transcript("a", 10, segments, (Turn(0.5, 1.5, "A"),)),
        "b": Transcript("b", 4.5),
    }


def test_turns_come_from_rttm_or_else_from_segments(tmp_path):
    assert directory(tmp_path, FILES | {"rttm": None}).diarizations()["a"].turns[1] == Turn(1, 2.25, "B")
    assert directory(tmp_path, FILES).diarizations() == {
        "a": Diarization("a", (Turn(0.5, 1.5, "A"),)),
        "b": Diarization("b"),
    }


def test_wav_scp_alone(tmp_path):
    data = directory(tmp_path, {"wav.scp": "a a.wav\n"})
    assert data.utterances == (Utterance("a", "a"),)
    with pytest.raises(InputError, match="reco2dur"):
        data.transcripts()
    directory(tmp_path, FILES)
    data.write(tmp_path)
    assert contents(tmp_path) == {"wav.scp": "a a.wav\n"}


def test_commands_are_returned_and_not_run(tmp_path):
    command = f"touch {tmp_path / 'ran'} |"
    (tmp_path / "wav.scp").write_text(f'a\t{command} \n\nb "my  call.wav"\n')
    assert read_wav_scp(tmp_path / "wav.scp") == {"a": command, "b": "my  call.wav"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("wav.scp", None, "wav.scp: No such file"),
        ("wav.scp", "\n", "wav.scp: lists no recordings"),
        ("wav.scp", "a a.wav\nb\n", "wav.scp, line 2: expected a recording id"),
        ("wav.scp", "a a.wav\na b.wav\n", "wav.scp, line 2: 'a' is listed twice"),
        ("segments", "A-1 c 0 1\n", "segments, line 1: 'c' is not in wav.scp"),
        ("segments", "A-1 a 2 1\n", "segments, line 1: the end 1.0 is before"),
        ("segments", "A-1 a 0\n", "segments, line 1: found 3 fields"),
        ("utt2spk", "A-1 A\nB-1 B\n", "segments, line 2: 'A-2' is not in utt2spk"),
        ("utt2spk", "A-1 Ann Lee\n", "utt2spk, line 1: expected"),
        ("spk2utt", "A A-1\nB A-2 B-1\n", "spk2utt, line 2: 'A-2' also belongs to 'A'"),
        ("text", FILES["text"] + "C-1 no\n", "text, line 4: 'C-1' is not in segments"),
        ("reco2dur", "a nan\n", "reco2dur, line 1: the duration 'nan'"),
        ("rttm", FILES["rttm"] + "SPEAKER c 1 0 1 <NA> <NA> A\n", "rttm, line 2: 'c' is not in wav.scp"),
    ],
)
def test_broken_directory_is_refused_by_file_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        directory(tmp_path, FILES | {name: content})


def test_id_with_a_blank_is_not_written(tmp_path):
    with pytest.raises(InputError, match="'my call' cannot be a Kaldi id"):
        DataDirectory({"my call": "a.wav"}).write(tmp_path)
    assert contents(tmp_path) == {}


ids = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=5)


@given(st.dictionaries(ids, st.tuples(ids, st.integers(0, 10**8), ids), min_size=1, max_size=4))
def test_round_trip_keeps_every_sample(tmp_path_factory, rows):
    utterances = tuple(
        Utterance(name, "a", sample / 16000, (sample + 1) / 16000, speaker, text)
        for name, (speaker, sample, text) in sorted(rows.items())
    )
    data, folder = DataDirectory({"a": "a.wav"}, utterances), tmp_path_factory.mktemp("data")
    data.write(folder)
    assert DataDirectory.read(folder) == data


def test_subsets(tmp_path):
    data = directory(tmp_path, FILES)
    assert data.subset(recordings=["b"]) == DataDirectory({"b": "sox b.flac -t wav - |"}, (), {"b": 4.5}, {})
    spoken = data.subset(speakers=["B"])
    assert ([u.id for u in spoken.utterances], spoken.durations, spoken.turns) == (["B-1"], {"a": 10}, data.turns)
    assert not data.subset(speakers=["B"], recordings=["b"]).recordings
    with pytest.raises(InputError, match="no speaker 'C'"):
        data.subset(speakers=["A", "C"])
    with pytest.raises(InputError, match="no recording 'c'"):
        data.subset(recordings=["c"])


def test_combining_undoes_splitting(tmp_path):
    data = directory(tmp_path, FILES)
    assert DataDirectory.combine([data.subset(recordings=["a"]), data.subset(recordings=["b"])]) == data


def test_combining_drops_tables_that_a_part_lacks(tmp_path):
    bare = DataDirectory({"c": "c.wav"}, (Utterance("c", "c"),))
    DataDirectory.combine([directory(tmp_path, FILES), bare]).write(tmp_path)
    combined = DataDirectory.read(tmp_path)
    assert (len(combined.utterances), combined.durations, combined.turns) == (4, {}, None)


def test_combining_refuses_clashing_ids(tmp_path):
    data = directory(tmp_path, FILES)
    with pytest.raises(InputError, match="recording id 'a'"):
        DataDirectory.combine([data, data])
    with pytest.raises(InputError, match="utterance id 'B-1'"):
        DataDirectory.combine([data, DataDirectory({"c": "c.wav"}, (Utterance("B-1", "c"),))])
