import csv
import logging
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import talkover
from eend.catalog import Model
from eend.models.sinc_lstm import HUB_MODEL
from eend.training.examples import Examples
from talklab.checkpoint import Checkpoint
from talklab.speakers.ge2e import Ge2e
from talklab.speakers.training.trials import equal_error_rate
from talklab.training.settings import Schedule

TINY = ["model.width=16", "model.inner=32", "model.layers=1"]


@pytest.fixture
def basics(hummers, storage):
    """Overrides for a run of a moment; later ones take their place."""
    short = ["data.seconds=3", "batch=4", "steps=3", "epochs=2", "workers=0", "threads=1", "schedule.warmup=2"]
    return ["train", "eend", f"data.speech={hummers}", f"dump={storage.dump}", *short]


@pytest.fixture
def train(command, basics):
    return lambda *overrides, status=0: command(*basics, *TINY, *overrides, status=status)


def weights(folder):
    return torch.load(Path(folder, "resume.ckpt"), weights_only=True)["state_dict"]


def logged(folder, name):
    files = sorted(Path(folder).glob("logs/*/metrics.csv"))
    return [float(row[name]) for file in files for row in csv.DictReader(file.read_text().splitlines()) if row[name]]


def test_the_experiment_folder(train, conversations, hummers):
    train(f"data.valid={conversations}", "seed=7", "out=run")
    config, record = (yaml.safe_load(Path("run", name).read_text()) for name in ("config.yaml", "record.yaml"))
    assert (config["seed"], config["model"]["width"], config["data"]["speech"]) == (7, 16, str(hummers))
    assert (record["format"], record["data"]["speech"]["wav.scp"]["lines"]) == (1, 16)
    assert len(logged("run", "valid/der")) == 2
    events = EventAccumulator("run/logs/version_0").Reload()
    assert [event.value for event in events.Scalars("valid/der")] == pytest.approx(logged("run", "valid/der"))
    assert sorted(events.Tags()["images"]) == ["activity", "attention"]
    assert len(list(Path("run/pictures").glob("*.png"))) == 4


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_killed_run_ends_as_an_unbroken_one(train, basics, optimizer, warm):
    options = [f"optimizer.name={optimizer}", "epochs=6", "steps=8", "model.head=attractors"]
    train(*options, "out=unbroken")
    if optimizer == "muon":
        call = ["talkover", *basics, *TINY, *options, "out=broken", "workers=1"]
        process = subprocess.Popen(call, env=os.environ | {"PATH": warm}, stdout=subprocess.PIPE)
        while not Path("broken/checkpoints/epoch-0002.safetensors").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        process.communicate()  # the pipe closes once the training has died too
        assert process.returncode == -9
    else:
        train(*options, "out=broken", "epochs=2")
    assert not Path("broken/checkpoints/epoch-0006.safetensors").exists()
    train(*options, "out=broken", "workers=1")
    torch.testing.assert_close(weights("broken"), weights("unbroken"), rtol=0, atol=0)


def test_two_processes_match_one(train, monkeypatch, capfd):
    for name in ("NTASKS", "NODEID", "LOCALID", "PROCID"):  # as within a Slurm job of one task
        monkeypatch.setenv(f"SLURM_{name}", str(int(name == "NTASKS")))
    # Adam would blow up the rounding noise in gradients that are zero in theory, as the attention's key bias has.
    options = ["model.dropout=0", "model.clustering=1", "optimizer.rate=0.01"]
    train(*options, "out=one")
    train(*options, "out=two", "devices=2")
    assert "Epoch 2" in capfd.readouterr().err
    train(*options, "out=half", "batch=2")
    one, two, half = (
        {k: v for k, v in weights(run).items() if "inputs.bias" not in k} for run in ("one", "two", "half")
    )
    torch.testing.assert_close(two, one, rtol=0, atol=2e-4)
    assert max((half[name] - one[name]).abs().max() for name in one) > 0.01


def test_a_new_rate_applies_and_another_model_is_refused(train):
    train("schedule.name=constant", "optimizer.rate=0.002")
    before = weights("exp/eend")
    train("schedule.name=constant", "optimizer.rate=1e-9", "epochs=3")
    assert logged("exp/eend", "train/rate") == pytest.approx([0.002, 0.002, 1e-9])
    torch.testing.assert_close(weights("exp/eend"), before, rtol=0, atol=1e-6)
    assert "since model.width was 16 and is 32." in train("model.width=32", "epochs=4", status=2)


def test_two_runs_checkpoints_are_never_mixed(train):
    train()
    assert "has finished 2 epochs" in train("epochs=1", status=2)
    Path("exp/eend/resume.ckpt").unlink()
    assert "no resume.ckpt" in train(status=2)


@pytest.mark.parametrize("name", ["会議", "Zoë's (1)", "a=b", "two words"])
def test_any_folder_name_will_do(train, hummers, name):
    shutil.copytree(hummers, name)
    train(f"data.speech={name}", f"out={name}/exp", "epochs=1")
    assert Path(name, "exp/resume.ckpt").exists()


def test_changed_data_is_refused(train, hummers):
    shutil.copytree(hummers, "mine")
    train("data.speech=mine", "epochs=1")
    Path("mine/text").unlink()
    assert "mine has changed" in train("data.speech=mine", status=2)


def test_a_nan_is_named_and_skipped(train, monkeypatch, caplog):
    made, make = [], Examples.__call__

    def spoiled(self, rng):
        made.append(example := make(self, rng))
        if len(made) == 7:
            example["waveforms"][5], example["name"] = np.nan, "the spoiled one"
        return example

    monkeypatch.setattr(Examples, "__call__", spoiled)
    with caplog.at_level(logging.WARNING):
        train()
    assert "Step 1 is skipped, since its loss is not finite. Look at: the spoiled one\n" in caplog.text
    assert all(weight.isfinite().all() for weight in weights("exp/eend").values())


def test_nothing_but_nans_stops_the_run(train, monkeypatch):
    make = Examples.__call__
    monkeypatch.setattr(Examples, "__call__", lambda s, rng: make(s, rng) | {"waveforms": np.full(48000, np.nan, "f")})
    assert "no gradient was finite for 20 steps" in train("steps=25", status=1)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("optimizer.lr=1", "optimizer.lr"),
        ("+optimiser.rate=1", "optimiser: no such key"),
        ("model.depth=3", "model.depth: no such key"),
        ("model=transformer", "model/transformer"),
        ("epochs=many", "epochs: Input should be a valid integer"),
        ("devices=3", "batch=4 cannot be shared evenly"),
        ("data.speech=null", "nothing to train on"),
        ("--config=typo.yaml", "schedule.warm_up: no such key"),
        ("--config=missing.yaml", "missing.yaml"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(train, override, message):
    Path("typo.yaml").write_text("schedule: {warm_up: 3}\n")
    printed = train(override, status=2)
    assert printed.startswith("error: ") and message in printed
    assert not list(Path().rglob("config.yaml"))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("wav.scp", "conversation gone.wav", "broken: gone.wav: No such file"),
        ("wav.scp", "conversation cat x.wav |", "conversation is a command"),
        ("rttm", "SPEAKER other 1 0 1 <NA> <NA> a <NA> <NA>", "'other' is not in wav.scp"),
        ("rttm", "SPEAKER conversation 1 900 1 <NA> <NA> a <NA> <NA>", "a turn of a lasts until 901.00 s"),
        ("rttm", "", "broken: has no turns"),
        ("rttm", None, "broken: does not say who spoke when"),
    ],
)
def test_a_broken_data_directory_is_refused_by_name(train, conversations, file, content, message):
    shutil.copytree(conversations, "broken")
    Path("broken", file).unlink() if content is None else Path("broken", file).write_text(content)
    assert message in train("data.recordings=broken", status=1)
    assert not list(Path().rglob("config.yaml"))


def test_averaging_and_adapting(train, command, basics, conversations):
    train("epochs=3", "precision=bf16-mixed")
    command("average", "exp/eend", "--last", 2, "-o", "mean.safetensors")
    epochs = [Checkpoint.read(Path(f"exp/eend/checkpoints/epoch-000{n}.safetensors")).arrays for n in (2, 3)]
    mean = Checkpoint.read(Path("mean.safetensors"))
    for name, array in mean.arrays.items():
        np.testing.assert_allclose(array, (epochs[0][name] + epochs[1][name]) / 2, rtol=1e-3, atol=1e-7)
    adapt = ["init=mean.safetensors", "data.speech=null", f"data.recordings={conversations}", "optimizer.rate=1e-6"]
    command(*basics, *adapt, "out=same")
    command(*basics, *adapt, "model.head=powerset", "out=other")
    assert yaml.safe_load(Path("other/config.yaml").read_text())["model"] == mean.config["model"] | {"head": "powerset"}
    for folder in ("same", "other"):
        name = "front.0.projection.weight"
        np.testing.assert_allclose(weights(folder)[f"task.network.{name}"], mean.arrays[name], atol=1e-4)
    assert "another model" in command("average", "same", "other", "-o", "no.safetensors", status=1)
    assert "less than half" in command(*basics, *adapt, "model=blstm", "out=no", status=2)
    command("average", "exp/eend", "--last", 1, "-o", "mean.safetensors")
    assert "mean.safetensors has changed" in command(*basics, *adapt, "out=same", status=2)


def test_the_hubs_model_is_fine_tuned(command, basics, conversations, talk, talk_turns, der):
    command(
        *basics,
        f"init={HUB_MODEL}",
        "data.speech=null",
        f"data.recordings={conversations}",
        "data.seconds=10",
        "epochs=1",
        "batch=2",
        "optimizer.rate=1e-4",
    )
    file = "exp/eend/checkpoints/epoch-0001.safetensors"
    tuned, original = (Model.load(source).network.head.linear.bias for source in (file, HUB_MODEL))
    assert 1e-4 < (tuned - original).abs().max() < 0.01
    assert der(talk_turns, talkover.diarize(talk, 16000, diarization_model=file)) < 3


@pytest.mark.parametrize("launcher", ["basic", "submitit_local"])
def test_a_sweep(train, launcher):
    seeds = "seed=1,2" if launcher == "basic" else "seed=1"
    train("-m", seeds, f"hydra/launcher={launcher}", "epochs=1", "out=sweep")
    found = [yaml.safe_load(file.read_text())["seed"] for file in sorted(Path("sweep").glob("*/config.yaml"))]
    assert f"seed={','.join(map(str, found))}" == seeds
    assert Path("sweep/0/checkpoints/epoch-0001.safetensors").exists()


def test_schedules():
    noam, cosine = (Schedule(name=name, warmup=100) for name in ("noam", "cosine"))
    for step in (1, 50, 100, 101, 400):
        assert noam.factor(step - 1, 500) == pytest.approx(min(step**-0.5, step * 100**-1.5) * 100**0.5)
    assert [cosine.factor(step, 500) for step in (49, 100, 300, 500)] == pytest.approx([0.5, 1, 0.5, 0])


def test_the_speaker_task_learns_voices(command, basics, hummers):
    simple = ["simulation=conversations", "data.seconds=0.3", "data.overlap_chance=0", "optimizer.rate=1e-4"]
    command("train", "speaker", *basics[2:], *simple, f"data.valid={hummers}", "batch=8", "steps=6")
    first, second = logged("exp/speaker", "epoch/loss")
    assert second < 0.75 * first
    assert len(logged("exp/speaker", "valid/eer_rooms")) == 2
    tuned = Ge2e.load(Path("exp/speaker/checkpoints/epoch-0002.safetensors"))
    assert 0 < (tuned.layers[0].weight_ih_l0 - Ge2e.load().layers[0].weight_ih_l0).abs().max() < 0.02


def test_equal_error_rate():
    same = np.array([0, 0, 0, 1, 0, 1, 1, 1], bool)
    assert [equal_error_rate(scores, same) for scores in (np.arange(8.0), 1.0 * same, np.zeros(8))] == [25, 0, 50]
