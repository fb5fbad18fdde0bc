"""The corpora in which a file is an utterance or a noise."""


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_noise_leaves_out_musans_speech(root, prepared):
    touch(root, "musan/noise/free-sound/n.wav", "musan/noise/LICENSE", "musan/music/m.WAV", "musan/speech/us/s.wav")
    assert list(prepared("noise", root)[""].recordings) == ["m", "n"]
    assert list(prepared("noise", root / "musan/speech")[""].recordings) == ["s"]


def test_noises_of_one_name_are_all_kept_once(root, prepared):
    touch(root, "a/the fan.wav", "a/the_fan_2.wav", "b/the fan.wav", "b/._the fan.wav")
    recordings = prepared("noise", root, root / "b")[""].recordings
    assert recordings == {
        "the_fan": str(root / "a/the fan.wav"),
        "the_fan_2": str(root / "a/the_fan_2.wav"),
        "the_fan_3": str(root / "b/the fan.wav"),
    }


def test_librispeech(root, prepared):
    touch(root, "19/198/19-198-0000.flac", "19/198/._19-198-0000.flac", "26/495/26-495-0001.FLAC")
    (root / "19/198/19-198.trans.txt").write_text("19-198-0000 CHAPTER ONE\n\n", "utf-8-sig", newline="\r\n")
    utterances = prepared("librispeech", root)[""].utterances
    assert [(u.id, u.speaker, u.text) for u in utterances] == [
        ("19-198-0000", "19", "CHAPTER ONE"),
        ("26-495-0001", "26", ""),
    ]


def test_emodb(root, prepared):
    touch(root, "wav/03a01Fa.wav", "wav/16b10Wb.wav", "silb/03a01Fa.silb")
    utterances = prepared("emodb", root)[""].utterances
    assert [(u.id, u.speaker) for u in utterances] == [("emodb03-a01Fa", "emodb03"), ("emodb16-b10Wb", "emodb16")]


def test_real_copies(corpora, prepared):
    readers = prepared("librispeech", corpora / "librispeech/test", corpora / "voices")[""]
    assert len({u.speaker for u in readers.utterances}) == 247
    assert len(prepared("emodb", corpora / "emodb")[""].recordings) == 168
    assert len(prepared("noise", corpora / "noise")[""].recordings) == 100
