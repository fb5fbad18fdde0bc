import shlex
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.signal import RATE, Signal, Spool, runs


@pytest.fixture(scope="module")
def speech(talk):
    return talk[: 8 * RATE]


def assert_same_sound(found, speech, delay=0.0):
    """The same speech at the same time, within 5 ms, whatever a codec did to it."""
    products = correlate(found, speech)
    assert (products.argmax() - len(speech) + 1) / RATE == pytest.approx(delay, abs=0.005)
    assert products.max() / np.linalg.norm(found) / np.linalg.norm(speech) > 0.85
    assert len(found) / RATE == pytest.approx(len(speech) / RATE + delay, abs=0.1)


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("a.wav", "ULAW", 8000),
        ("a.wav", "ALAW", 8000),
        ("a.wav", "GSM610", 8000),
        ("a.wav", "PCM_U8", 11025),
        ("a.wav", "PCM_24", 48000),
        ("a.wav", "FLOAT", 44100),
        ("a.nist", "PCM_16", 16000),
        ("a.nist", "ULAW", 8000),
        ("a.flac", "PCM_16", 22050),
        ("a.ogg", "VORBIS", 32000),
    ],
)
def test_sample_formats(tmp_path, speech, load, caplog, name, subtype, rate):
    soundfile.write(tmp_path / name, soxr.resample(speech, RATE, rate), rate, subtype)
    assert_same_sound(load(tmp_path / name)[0], speech)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.webm", "libopus"), ("a.ogg", "libopus")]
)
def test_lossy_formats(tmp_path, speech, load, encode, caplog, name, codec):
    assert_same_sound(load(encode(tmp_path / name, speech, codec, 48000))[0], speech)
    assert not caplog.text


def write_video(path, speech, delay):
    with av.open(path, "w") as container:
        video = container.add_stream("mpeg4", rate=1, width=32, height=32)
        audio = container.add_stream("pcm_s16le", rate=RATE, layout="mono") if speech is not None else None
        for _ in range(12):
            container.mux(video.encode(av.VideoFrame(32, 32, "yuv420p")))
        container.mux(video.encode(None))
        if audio:
            frame = av.AudioFrame.from_ndarray(speech[None].copy(), format="flt", layout="mono")
            frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), delay * RATE
            container.mux([*audio.encode(frame), *audio.encode(None)])
    return path


def test_sound_that_starts_late_stays_in_step_with_its_video(tmp_path, speech, load):
    assert_same_sound(load(write_video(tmp_path / "a.mkv", speech, 2))[0], speech, delay=2)


@pytest.mark.parametrize(("later", "duration"), [(12, 13), (900, 3)])
def test_a_jump_in_time_counts_only_if_the_next_time_stamp_agrees(tmp_path, speech, later, duration):
    with av.open(tmp_path / "a.mka", "w") as container:
        stream = container.add_stream("pcm_f32le", rate=RATE, layout="mono")
        for second in (0, 11, later):
            frame = av.AudioFrame.from_ndarray(speech[None, :RATE].copy(), format="flt", layout="mono")
            frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), second * RATE
            container.mux(stream.encode(frame))
    assert Recording.from_file(tmp_path / "a.mka").load().duration == duration


def test_video_without_sound(tmp_path, load):
    with pytest.raises(InputError, match=r"a\.mkv: has no audio stream"):
        load(write_video(tmp_path / "a.mkv", None, 0))


@pytest.mark.parametrize("stated", [0, 1000, 0x7FFFFFFF, 0xFFFFFFFF - 36])
def test_wav_with_a_wrong_length(tmp_path, speech, load, stated):
    soundfile.write(tmp_path / "a.wav", speech, RATE)
    data = bytearray((tmp_path / "a.wav").read_bytes())
    data[4:8], data[40:44] = (stated + 36).to_bytes(4, "little"), stated.to_bytes(4, "little")
    (tmp_path / "b.wav").write_bytes(data)
    np.testing.assert_array_equal(load(tmp_path / "b.wav"), load(tmp_path / "a.wav"))


@pytest.mark.parametrize("tag", [b"TAG" + b"x" * 125, b"cue \x00\x01\x00\x00" + b"x" * 256])
def test_a_tag_after_a_wav_is_not_sound(tmp_path, speech, load, tag):
    soundfile.write(tmp_path / "a.wav", speech, RATE)
    (tmp_path / "b.wav").write_bytes((tmp_path / "a.wav").read_bytes() + tag)
    assert load(tmp_path / "b.wav").shape == (1, len(speech))


@pytest.mark.parametrize("factor", [0.25, 4])
def test_mp3_with_a_wrong_length(tmp_path, speech, load, encode, factor):
    data = bytearray(encode(tmp_path / "a.mp3", speech, "mp3").read_bytes())
    at = max(data.find(b"Xing"), data.find(b"Info")) + 8
    data[at : at + 4] = int(int.from_bytes(data[at : at + 4]) * factor).to_bytes(4)
    (tmp_path / "b.mp3").write_bytes(data)
    found, whole = load(tmp_path / "b.mp3")[0], load(tmp_path / "a.mp3")[0]
    np.testing.assert_allclose(found[-3 * RATE :][:RATE].std(), whole[-3 * RATE :][:RATE].std(), rtol=0.2)
    assert len(found) / RATE == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "mp3"), ("a.oga", "flac")]
)
def test_a_cut_off_file_is_read_and_reported(tmp_path, speech, load, encode, caplog, name, codec):
    path = encode(tmp_path / name, speech, codec)
    whole = load(path)[0]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 4 * 2])
    found = load(path)[0]
    assert 3 < len(found) / RATE < 5
    np.testing.assert_allclose(found[: 3 * RATE], whole[: 3 * RATE], atol=1e-6)
    assert name in caplog.text and f"{len(found) / RATE:.2f} s" in caplog.text


def test_ogg_that_ends_after_a_page_or_lacks_one(tmp_path, speech, load, encode, caplog):
    path = encode(tmp_path / "a.opus", speech, "libopus")
    pages = path.read_bytes().split(b"OggS")
    path.write_bytes(b"OggS".join(pages[:-3]))
    assert f"cut off or damaged at {load(path).shape[1] / RATE:.2f} s" in caplog.text
    path.write_bytes(b"OggS".join(pages[:5] + pages[6:]))
    assert load(path).shape[1] == pytest.approx(len(speech), abs=400) and "skipped, the first at 2.0" in caplog.text


def test_mp4_cut_in_the_header_of_a_fragment(tmp_path, speech, load, caplog):
    with av.open(tmp_path / "a.m4a", "w", options={"movflags": "empty_moov", "frag_duration": "2000000"}) as container:
        stream = container.add_stream("aac", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(speech[None, : 3 * RATE].copy(), format="fltp", layout="mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    content = (tmp_path / "a.m4a").read_bytes()
    (tmp_path / "a.m4a").write_bytes(content[: content.rindex(b"trun") + 30])
    assert load(tmp_path / "a.m4a").shape[1] / RATE == pytest.approx(2, abs=0.1) and "cut off" in caplog.text


def test_damage_in_the_middle_moves_nothing_after_it(tmp_path, speech, load, encode):
    path = encode(tmp_path / "a.flac", speech, "flac")
    whole, data = load(path)[0], bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 9000] = bytes(9000)
    path.write_bytes(data)
    np.testing.assert_array_equal(load(path)[0][7 * RATE :], whole[7 * RATE :])


def test_joined_files_of_different_rates(tmp_path, speech, load, encode):
    parts = [encode(tmp_path / "a.mp3", speech, "mp3"), encode(tmp_path / "b.mp3", [speech] * 2, "mp3", 44100)]
    (tmp_path / "c.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert Recording.from_file(tmp_path / "c.mp3").load().duration == pytest.approx(16, abs=0.3)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "not audio"), (b"Minutes of the meeting\n" * 50, "not audio"), (None, "No such file")]
)
def test_nothing_decodes(tmp_path, load, content, cause):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.wav: {cause}"):
        load(tmp_path / "a.wav")


def test_a_header_alone(tmp_path, load):
    soundfile.write(tmp_path / "a.wav", np.zeros(0), RATE)
    with pytest.raises(InputError, match=r"a\.wav: holds no audio"):
        load(tmp_path / "a.wav")


def test_nan_is_named_with_its_time(tmp_path, speech, load):
    soundfile.write(tmp_path / "a.wav", np.insert(speech, 5 * RATE, np.nan), RATE, "FLOAT")
    with pytest.raises(InputError, match=r"a\.wav: a sample at 5\.00 s is NaN"):
        load(tmp_path / "a.wav")


def test_a_playlist_opens_no_other_file(tmp_path, speech, load):
    soundfile.write(tmp_path / "other.wav", speech, RATE)
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match=r"a\.wav"):
        load(tmp_path / "a.wav")


def test_commands(tmp_path, speech):
    soundfile.write(tmp_path / "a b.wav", speech, RATE)
    assert Recording.from_command(f"cat {shlex.quote(str(tmp_path / 'a b.wav'))}", "x").load().duration == 8
    with pytest.raises(InputError, match=r"call7: .* status 3: no disk"):
        Recording.from_command("(echo no disk >&2; exit 3) | cat", "call7").load()


def test_arrays_in_either_layout(speech):
    stereo = np.stack([speech, -speech])
    for array in (stereo, stereo.T):
        np.testing.assert_allclose(Recording.from_array(array, RATE).load().read(0, 8), stereo, atol=1e-6)
    with pytest.raises(InputError, match="limits"):
        Recording.from_array(speech, 16).load()
    with pytest.raises(InputError, match="axes"):
        Recording.from_array(np.zeros((2, 2, 2)), RATE)


@given(st.lists(st.integers(0, 900), min_size=1, max_size=5), st.integers(-50, 3000), st.integers(-50, 3000))
def test_reading_is_slicing(sizes, first, last):
    samples = np.arange(2 * sum(sizes), dtype=np.float32).reshape(2, -1)
    spool = Spool(np.split(samples, np.cumsum(sizes)[:-1], axis=1))
    signal = Signal(spool, np.array([1, 2], np.float32), 3.0)
    expected = (samples[0] + 2 * samples[1] - 3)[max(first, 0) : max(last, 0)]
    np.testing.assert_array_equal(signal.read(first / RATE, last / RATE), expected)


@given(st.lists(st.booleans(), max_size=30), st.integers(0, 3))
def test_runs_cover_the_mask_and_only_short_gaps(mask, bridge):
    filled = np.zeros(len(mask), bool)
    for first, last in runs(np.array(mask, bool), bridge):
        filled[first:last] = True
    trues = np.flatnonzero(mask)
    for index in range(len(mask)):
        before, after = trues[trues <= index], trues[trues >= index]
        assert filled[index] == bool(len(before) and len(after) and after[0] - before[-1] - 1 <= bridge)


def test_a_stale_data_size_under_a_right_file_size(tmp_path, speech, load):
    soundfile.write(tmp_path / "a.wav", speech, RATE)
    data = (tmp_path / "a.wav").read_bytes()
    (tmp_path / "b.wav").write_bytes(data[:40] + (32000).to_bytes(4, "little") + data[44:])
    assert load(tmp_path / "b.wav").shape == (1, len(speech))


def test_bare_telephone_samples(tmp_path, speech, load):
    soundfile.write(tmp_path / "a.ul", soxr.resample(speech, RATE, 8000), 8000, "ULAW", format="RAW")
    assert_same_sound(load(tmp_path / "a.ul")[0], speech)
