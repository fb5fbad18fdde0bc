"""Other libraries' models, each small and trained here on the one thing that it is then asked."""

import argparse
import os
import sys

import numpy as np
import pytest
import soxr
import torch
import yaml

import talkover
from talkbase.scoring.separation import si_sdr
from talkbase.signal import RATE
from tsasr.models.espnet import imported


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def fit(model, loss, steps, rate):
    optimizer = torch.optim.Adam(model.parameters(), rate)
    for _ in range(steps):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()


def hum(pitch, start, end, seconds=6):
    times = np.arange(seconds * RATE) / RATE
    return (0.1 * np.sin(2 * np.pi * pitch * times) * ((times >= start) & (times < end))).astype(np.float32)


@pytest.fixture
def asteroid():
    return pytest.importorskip("asteroid.models", reason="make -C tools asteroid")


def test_an_asteroid_separator_at_8_khz_takes_overlap_apart(asteroid, tmp_path):
    torch.manual_seed(0)
    parts = {"low": hum(300, 0, 4), "high": hum(1700, 2, 6)}
    model = asteroid.ConvTasNet(2, n_blocks=1, n_repeats=1, bn_chan=8, hid_chan=8, skip_chan=8, n_filters=32)
    wanted = torch.tensor(np.array([soxr.resample(part, RATE, 8000)[14000:34000] for part in parts.values()]))
    fit(model, lambda: (model(wanted.sum(0)) - 5 * wanted).square().mean(), 150, 0.02)  # at another scale
    packed = model.serialize()
    torch.save(packed, tmp_path / "model.pth")
    (tmp_path / "a.rttm").write_text("SPEAKER audio 1 0 4 - - low - -\nSPEAKER audio 1 2 4 - - high - -\n")
    options = {"rttm": tmp_path / "a.rttm", "separator_model": f"asteroid:{tmp_path / 'model.pth'}"}
    tracks = talkover.separate(sum(parts.values()), RATE, **options)
    for name, part in parts.items():
        assert si_sdr(part, tracks[name].samples()) > 12
        assert tracks[name].samples().std() == pytest.approx(part.std(), rel=0.1)


def test_asteroid_files_that_will_not_do(asteroid, tmp_path, talk):
    torch.save(asteroid.ConvTasNet(3, n_blocks=1, n_repeats=1).serialize(), tmp_path / "three.pth")
    torch.save(Trap(tmp_path / "ran"), tmp_path / "code.pth")
    for name, cause in (("three.pth", "two voices"), ("code.pth", "only data")):
        with pytest.raises(talkover.ModelError, match=f"{name}: .*{cause}"):
            talkover.separate(talk, RATE, separator_model=f"asteroid:{tmp_path / name}")
    assert not (tmp_path / "ran").exists()


def test_an_espnet_recognizer_transcribes(tmp_path, talk, talk_turns):
    pytest.importorskip("espnet2", reason="make -C tools espnet")
    imported()
    from espnet2.tasks.asr import ASRTask

    torch.manual_seed(0)
    turn, text = talk_turns.turns[0], "hi you"
    clip = talk[int(turn.start * RATE) :][: 2 * RATE]
    folder, tokens = tmp_path / "exp/asr", ["<blank>", "<unk>", "<space>", *"HIYOU", "<sos/eos>"]
    folder.mkdir(parents=True)
    np.savez(tmp_path / "exp/stats.npz", count=1, sum=np.full(20, -8.0), sum_square=np.full(20, 80.0))
    small = {"attention_heads": 2, "linear_units": 32, "num_blocks": 1}
    config = vars(ASRTask.get_parser().parse_args([])) | {
        "token_list": tokens,
        "token_type": "char",
        "frontend_conf": {"fs": "16k", "n_mels": 20},
        "normalize": "global_mvn",
        "encoder": "transformer",
        "encoder_conf": {"output_size": 32, **small},
        "decoder": "transformer",
        "decoder_conf": small,
    }
    model = ASRTask.build_model(
        argparse.Namespace(**config | {"normalize_conf": {"stats_file": tmp_path / "exp/stats.npz"}})
    )
    ids = torch.tensor([[tokens.index(letter.upper().strip() or "<space>") for letter in text]])

    def loss():
        heard = torch.from_numpy(np.pad(clip, (0, 4800)))[None] * torch.rand(()).mul(2).add(0.5)
        return model(heard, torch.tensor([heard.shape[1]]), ids.clone(), torch.tensor([len(text)]))[0]

    fit(model, loss, 120, 0.005)
    torch.save(model.state_dict(), folder / "valid.acc.ave.pth")
    (folder / "config.yaml").write_text(yaml.safe_dump(config | {"normalize_conf": {"stats_file": "exp/stats.npz"}}))
    (tmp_path / "a.rttm").write_text("SPEAKER audio 1 0 2 - - Ann - -\n")
    options = {"rttm": tmp_path / "a.rttm", "asr_model": f"espnet:{folder / 'valid.acc.ave.pth'}"}
    transcript = talkover.transcribe(clip, RATE, **options)
    assert (transcript.text, transcript.models["asr"]) == (text, "espnet:valid.acc.ave.pth")
    first, second = transcript.segments[0].words
    assert 0 <= first.start < second.start < second.end <= 2

    torch.save(Trap(tmp_path / "ran"), folder / "valid.acc.ave.pth")
    with pytest.raises(talkover.ModelError, match=r"valid\.acc\.ave\.pth: cannot be loaded"):
        talkover.transcribe(clip, RATE, **options)
    assert not (tmp_path / "ran").exists()


def test_a_missing_library_is_named_with_its_command(monkeypatch, talk):
    monkeypatch.setitem(sys.modules, "asteroid.models", None)
    with pytest.raises(talkover.ModelError, match="make -C tools asteroid"):
        talkover.separate(talk, RATE, separator_model="asteroid:any")
