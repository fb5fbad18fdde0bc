from dataclasses import replace

import numpy as np
import pytest

from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.kaldi import recording_of_entry
from talkbase.sphere import sphere_entry


def read(entry):
    return np.concatenate(list(recording_of_entry("call", entry, allow_pipes=False).blocks(8000)), axis=1)


def shortened(codes):
    """Two interleaved channels of mu-law codes as a version 2 shorten stream of first differences."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + f"{value % 2**bits:0{bits}b}"

    codes = np.frombuffer(codes, np.uint8).astype(int).reshape(-1, 2).T
    steps = np.diff(np.where(codes > 127, 255 - codes, codes - 128), prepend=0)
    bits = "".join(rice(8, 2) + rice(field, 8) for field in (8, 2, 250, 0, 0, 0))  # type, channels, block size
    for block in steps.reshape(2, -1, 250).swapaxes(0, 1).reshape(-1, 250).tolist():
        bits += rice(1, 2) + rice(5, 3) + "".join(rice(2 * step if step >= 0 else -2 * step - 1, 6) for step in block)
    bits += rice(4, 2)
    return b"ajkg\2" + np.packbits([int(bit) for bit in bits + "0" * (-len(bits) % 32)]).tobytes()


def test_channels_come_back_as_written(stand_ins, root, tones):
    audio, path = tones(300, 700), root / "a.sph"
    stand_ins.write_sphere(path, audio)
    np.testing.assert_allclose(read(sphere_entry(path)), audio, atol=0.01)
    np.testing.assert_allclose(read(sphere_entry(path, 2)), audio[1:], atol=0.01)
    assert len({recording_of_entry("a", sphere_entry(path, side), False).digest() for side in (1, 2, 1)}) == 2


def test_shorten_compressed_mu_law(stand_ins, root, tones):
    audio, path = tones(300, 700), root / "short.sph"
    content = stand_ins.sphere_header(audio, "ulaw,embedded-shorten-v2.00") + shortened(stand_ins.mu_law(audio))
    path.write_bytes(content)
    stand_ins.write_sphere(root / "plain.sph", audio)
    np.testing.assert_array_equal(read(sphere_entry(path, 2)), read(sphere_entry(root / "plain.sph", 2)))
    np.testing.assert_array_equal(read(str(path)), read(str(root / "plain.sph")))
    with pytest.raises(InputError, match=r"short\.sph"):
        replace(Recording.from_file(path), trusted=False).load()
    path.write_bytes(content[:3000])
    with pytest.raises(InputError, match=r"short\.sph"):
        read(sphere_entry(path, 2))


def test_kaldis_own_entries_need_no_program(stand_ins, tmp_path, tones, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stand_ins.write_sphere(tmp_path / "a.sph", tones(300))
    assert read("/opt/kaldi/tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 1 a.sph|").shape == (1, 8000)
    with pytest.raises(InputError, match="has one channel"):
        read("sph2pipe -f wav -c 2 a.sph |")
    with pytest.raises(InputError, match=r"b\.sph: No such file"):
        read("sph2pipe -f wav b.sph |")


@pytest.mark.parametrize("rest", ["-t 0:5 a.sph |", "a.sph | sox - -t wav - |", "$DISC/a.sph |", "a.sph b.wav |"])
def test_any_other_command_needs_permission(rest):
    with pytest.raises(InputError, match="--allow-pipes"):
        read(f"sph2pipe -f wav {rest}")
