import json

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from talkbase.scoring.distortion import LIMIT_DB
from talkbase.scoring.separation import sdr, si_sdr
from talkover.cli import app

A, B, C, NOISE = np.random.default_rng(0).standard_normal((4, 16000)) / 10
X, Y = B + NOISE / 10, A + B / 3
MEAN = (sdr(A, Y) + sdr(B, X)) / 2


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files, rate=16000):
        for name, samples in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(tmp_path / f"{name}.wav", np.transpose(samples), rate, "FLOAT")

    return write


@pytest.fixture
def rttm(tmp_path):
    def write(*turns):
        lines = (f"SPEAKER {id} 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for id, start, length, who in turns)
        (tmp_path / "ref.rttm").write_text("".join(lines))
        return "--rttm", "ref.rttm"

    return write


def run(*options, ref="ref", hyp="hyp", status=0):
    result = CliRunner().invoke(app, ["score", "separation", "--ref", ref, "--hyp", hyp, *options])
    assert result.exit_code == status, (result.output, result.exception)
    return result.output


def scores(*options, **folders):
    return json.loads(run("--json", *options, **folders), parse_constant=pytest.fail)


def test_tracks_are_paired_whatever_their_names(write):
    write({"ref/m/Ann%2FB": [A, C], "ref/m/x": B, "hyp/m/Ann%2FB": X, "hyp/m/x": Y, "ref/n/c": C, "hyp/n/c": -C})
    report = scores()
    expected = {"track": "x", "sdr": sdr(A, Y), "si_sdr": si_sdr(A, Y), "weight": 1}
    assert report["recordings"]["m"]["speakers"]["Ann/B"] == pytest.approx(expected)
    assert report["sdr"] == pytest.approx((2 * MEAN + LIMIT_DB) / 3)
    assert report["intervals"]["sdr"] == pytest.approx([MEAN, LIMIT_DB])
    assert report["notes"] == []
    assert ["total", f"{report['sdr']:.2f}", f"{report['si_sdr']:.2f}"] in map(str.split, run().splitlines())


@pytest.mark.parametrize("with_turns", [False, True])
@pytest.mark.parametrize("hyp", ["nested", "flat", "nested/m-1"])
@pytest.mark.parametrize("ref", ["nested", "flat", "nested/m-1"])
def test_layouts(write, rttm, ref, hyp, with_turns):
    for side, files in {"ref": {"a": A, "b": B}, "hyp": {"spk-1": X, "spk-2": Y}}.items():
        for layout in ("nested/{}/{}", "flat/{}-{}"):
            write({f"{side}/{layout.format(id, name)}": files[name] for id in ("m-1", "m-10") for name in files})
    options = rttm(*((id, 0, 1, who) for id in ("m-1", "m-10") for who in "ab")) if with_turns else ()
    report = scores(*options, ref=f"ref/{ref}", hyp=f"hyp/{hyp}")
    assert list(report["recordings"]) == (["m-1"] if "/" in ref + hyp else ["m-1", "m-10"])
    assert (report["sdr"], report["notes"]) == (pytest.approx(MEAN), [])


def test_two_folders_of_one_recording_need_no_common_name(write, rttm):
    write({"ref/a": A, "ref/b": B, "hyp/x": X, "hyp/y": Y})
    assert scores()["sdr"] == scores(*rttm(("m", 0, 1, "a"), ("m", 0, 1, "b")))["sdr"] == pytest.approx(MEAN)
    assert "cannot tell which recording" in run(*rttm(("m", 0, 1, "a"), ("n", 0, 1, "a")), status=1)


def test_turns_are_scored_alone_and_averaged_by_duration(write, rttm):
    track = A + NOISE * np.linspace(0, 1, 16000)
    write({"ref/m/a": A, "ref/m/b": B, "hyp/m/x": track})
    turns = [(0, 0.25, "a"), (0.25, 0.25, "a"), (0.3, 0.45, "a"), (5, 1e9, "a"), (0, 1, "c")]
    report = scores(*rttm(*(("m", *turn) for turn in turns)))
    for key, measure in {"sdr": sdr, "si_sdr": si_sdr}.items():
        first, second = (measure(A[part], track[part]) for part in (slice(4000), slice(4000, 12000)))
        assert report[key] == pytest.approx((first + 2 * second) / 3)
    assert [note.split(": ")[1] for note in report["notes"]] == ["ref/m/a.wav", "ref/m/b.wav", "m/c"]


def test_missing_and_silent_tracks_count_as_the_worst(write):
    write({"ref/m-a": A, "ref/m-b": B, "ref/n-c": C, "hyp/m/x": X})
    report = scores()
    assert report["sdr"] == pytest.approx((sdr(B, X) - 2 * LIMIT_DB) / 3)
    assert report["counts"] == {"references": 3, "missing_tracks": 2, "surplus_tracks": 0}
    assert "no track, counted as -80 dB: ref/m-a.wav, ref/n-c.wav" in run()
    write({"hyp/m/y": 0 * Y})
    assert scores()["sdr"] == report["sdr"]
    assert "silent where scored, counted as -80 dB: hyp/m/y.wav" in run()


def test_surplus_tracks_and_silent_references_are_named_and_change_no_mean(write):
    write({"ref/m/a": A, "ref/m/b": B, "ref/m/c": 0 * C, "hyp/m/x": X, "hyp/m/y": Y, "hyp/m/z": C, "hyp/n/x": X})
    report = scores()
    assert (report["sdr"], report["counts"]["surplus_tracks"]) == (pytest.approx(MEAN), 2)
    assert report["recordings"]["m"]["surplus"] == ["z"]
    assert [note.split(": ")[1] for note in report["notes"]] == ["ref/m/c.wav", "hyp/m/z.wav, hyp/n/x.wav"]


@pytest.mark.parametrize("track", [A[:8000], np.concatenate([A, B])])
def test_what_a_track_lacks_or_adds_at_its_end_is_distortion(write, track):
    write({"ref/m/a": A, "hyp/m/x": track})
    report = scores()
    assert report["si_sdr"] == pytest.approx(0, abs=0.3)
    assert "lengths differ" in report["notes"][0]


def test_other_rates_are_resampled(write):
    for name, rate in {"ref/a": 8000, "hyp/x": 44100}.items():
        write({name: np.sin(2000 * np.arange(rate) / rate) * np.hanning(rate)}, rate)
    assert scores()["si_sdr"] > 50


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ref/m/a": A}, "hyp: no such folder"),
        ({"ref/m/a": A, "hyp/too/deep/x": X}, "hyp: holds no audio"),
        ({"ref/m/a": 0 * A, "hyp/m/x": X}, "silent, left out there: ref/m/a.wav"),
        ({"ref/m/a": A, "hyp/m/x": X * np.nan}, "hyp/m/x.wav: a sample at 0.00 s is NaN"),
        ({"ref/m/a": A, "hyp/m/x": X, "hyp/m-x": X}, "hyp/m/x.wav and hyp/m-x.wav are both"),
        ({"ref/m/a": A, "ref/mixture": A, "hyp/m/x": X}, "ref/mixture.wav: belongs to no recording"),
        ({"ref/m/a": A, "ref/n/a": A, "hyp/x": X}, "hyp: cannot tell which recording"),
    ],
)
def test_bad_input_is_named(write, files, message):
    write(files)
    assert message in run(status=1)
