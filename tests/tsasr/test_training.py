"""The separator, the adapters and the acoustic model, trained on the example's two voices."""

from difflib import SequenceMatcher

import numpy as np
import pytest
import soundfile
import torch

import talkover
from separation.training.task import SeparatorSettings, SeparatorTask
from talkbase.kaldi import DataDirectory, Utterance
from talkbase.signal import RATE
from talklab.checkpoint import Checkpoint
from talklab.training.batches import Batches
from talklab.training.muon import Muon
from talkover.adapting import SeparatedAdapterTask
from tsasr.training.acoustic import AcousticSettings, AcousticTask, plain
from tsasr.training.adapters import AdapterSettings


@pytest.fixture(scope="module")
def speech(tmp_path_factory, examples, talk_turns):
    """Utterances with no text."""
    folder = tmp_path_factory.mktemp("speech")
    said = (Utterance(f"{t.speaker}-{n}", "a", t.start, t.end, t.speaker) for n, t in enumerate(talk_turns.turns))
    DataDirectory({"a": str(examples / "conversation.opus")}, tuple(said)).write(folder)
    return folder


@pytest.fixture
def common(speech, storage):
    torch.manual_seed(0)
    data = {"speech": speech, "seconds": 6, "short_share": 0, "together": 1}
    return {"dump": storage.dump, "device": "cpu", "data": data, "simulation": {"noise": {"chance": 0}}}


def overfit(task, batch, steps, rate):
    optimizer, history = Muon([p for p in task.parameters() if p.requires_grad], rate), []
    for _ in range(steps):
        optimizer.zero_grad()
        losses = task.losses(batch)
        sum(losses.values()).backward()
        optimizer.step()
        history.append({name: loss.item() for name, loss in losses.items()})
    return history[0], history[-1]


def test_the_separators_loss_ignores_the_order_is_the_true_snr_and_falls(common):
    common["data"] = {"speech": common["data"]["speech"], "seconds": 2}
    task = SeparatorTask(SeparatorSettings(**common, model={"width": 48, "cells": 16}))
    batch = Batches(task.examples, 0, range(2))[0]
    torch.testing.assert_close(task.losses(batch | {"parts": batch["parts"].flip(1)}), task.losses(batch))
    assert all(loss.isfinite() for loss in task.losses({k: 0 * v for k, v in batch.items() if k != "name"}).values())
    first, last = overfit(task, batch, 30, 0.01)
    assert last["snr"] < first["snr"] - 3
    outputs, parts = task.network(batch["mixture"], batch["activity"]).detach(), batch["parts"]
    errors = torch.stack([(outputs - order).square().sum((1, 2)) for order in (parts, parts.flip(1))]).amin(0)
    assert 10 * (errors / parts.square().sum((1, 2)) + 10**-2.5).log10().mean() == pytest.approx(last["snr"], abs=1.5)


def test_adapters_learn_untranscribed_speech_and_only_they_change(common):
    task = SeparatedAdapterTask(AdapterSettings(**common, rank=16, states=1, anchor_chance=1))
    batch = Batches(task.examples, 0, range(1))[0]
    assert batch["own_text"][0] and batch["other_text"][0]
    first, last = overfit(task, batch, 3, 3e-4)
    assert last["words"] < first["words"]
    assert last["states"] < first["states"]
    assert {name for name, p in task.named_parameters() if p.grad is not None or p.requires_grad} == {
        f"encoder.{name}" for name in task.checkpoint().arrays
    }
    assert sum(map(torch.numel, task.state_dict().values())) < 2e6


@pytest.mark.parametrize("weight", [0, 0.5])
def test_the_auxiliary_weight_alone_trains_the_other_output(common, weight):
    task = SeparatedAdapterTask(AdapterSettings(**common, rank=1, auxiliary=weight))
    task.losses(Batches(task.examples, 0, range(1))[0])["words"].backward()
    assert task.encoder.steering[0].by_anchor.grad[-1].any() == (weight > 0)


def test_the_acoustic_model_learns_both_talkers_from_one_anchor(common, tmp_path):
    from talklab.compute import Compute
    from tsasr.catalog import load_recognizer

    model = {"width": 96, "cells": 48, "shared": 1}
    task = AcousticTask(AcousticSettings(**common, model=model, alone_chance=0, anchor_chance=1))
    batch = Batches(task.examples, 0, range(1))[0]
    overfit(task, batch, 120, 0.01)
    task.checkpoint().write(tmp_path / "model.safetensors")
    recognizer = load_recognizer(str(tmp_path / "model.safetensors"), Compute.choose("cpu")).for_targets()
    heard, _ = recognizer.recognize_targets(task._cues(batch).with_others(), [6.5, 6.5], None)
    texts = ["".join(word.text for word in words).strip() for words in heard]
    said = [plain(batch[key][0]) for key in ("own_text", "other_text")]
    likeness = np.array([[SequenceMatcher(None, text, wanted).ratio() for wanted in said] for text in texts])
    assert likeness.diagonal().min() > 0.8 > 0.5 > likeness[::-1].diagonal().max()


def test_a_multichannel_model_trains_resumes_and_hears_an_array(command, speech, storage, corpora, load):
    given = [f"data.speech={speech}", f"data.valid={speech}", "data.valid_mixtures=1", f"dump={storage.dump}"]
    given += ["steps=1", "batch=1", "workers=0", "model.width=16", "model.cells=8", "model.multichannel=true"]
    assert "needs simulation.rooms.microphones" in command("train", "acoustic", *given, status=2)
    given += ["simulation.rooms.microphones=2", "simulation.rooms.count=1", "simulation.rooms.rt60=0.2"]
    for epochs in (1, 2):
        command("train", "acoustic", *given, f"epochs={epochs}")
    command("average", "exp/acoustic", "-o", "model.safetensors")
    assert Checkpoint.read("model.safetensors").config["model"]["multichannel"]
    soundfile.write("room.wav", load(corpora / "rooms/room1.flac")[:3, : 6 * RATE].T, RATE)
    heard = []
    with torch.nn.modules.module.register_module_forward_pre_hook(
        lambda module, inputs: heard.append(inputs[0].shape[1]) if type(module).__name__ == "ArrayBranch" else None
    ):
        transcript = talkover.transcribe("room.wav", asr_model="model.safetensors")
    assert set(heard) == {3}
    assert transcript.models["asr"] == "model.safetensors"
    assert talkover.transcribe(np.zeros(RATE), RATE, asr_model="model.safetensors").text == ""
