import numpy as np
import pytest
import torch

import talkover
from eend.catalog import Model, architectures
from eend.layers.clustering import DeepClustering
from eend.layers.heads import Attractors, Powerset
from eend.training.examples import frame_labels
from talkbase.channels import Scene
from talkbase.errors import ModelError, OptionError
from talkbase.signal import RATE, Spool
from talkbase.turns import Diarization, Turn
from talklab.checkpoint import Checkpoint
from talklab.training.muon import Muon

SMALL = {"width": 32, "layers": 2, "dropout": 0}
CONFIGS = {
    "blstm": {"name": "blstm", **SMALL},
    "sa": {"name": "sa", "inner": 64, **SMALL},
    "eda": {"name": "sa", "head": "attractors", "speakers": 5, "inner": 64, **SMALL},
    "conformer": {"name": "conformer", "inner": 64, "clustering": 1, **SMALL},
    "powerset": {"name": "sa", "head": "powerset", "speakers": 3, "front": "conv", "inner": 64, **SMALL},
    "sinc_lstm": {"name": "sinc_lstm"},
}


def labelled(network, waveforms, turns):
    times = network.frame_offset + network.frame_step * np.arange(network(waveforms).shape[1])
    return torch.from_numpy(np.stack([frame_labels(some, times) for some in turns]))


def test_every_architecture_is_tested():
    assert {config["name"] for config in CONFIGS.values()} == set(architectures())


@pytest.mark.parametrize("name", CONFIGS)
def test_overfits_one_batch_and_then_diarizes_it_whole_and_linked(name, talk, talk_turns, der, tmp_path):
    torch.manual_seed(0)
    # The first change of speaker, with the recording at the diarizer's level.
    start, seconds = talk_turns.turns[1].start - 2, 4
    samples = talk[round(start * RATE) :][: seconds * RATE]
    waveforms = torch.from_numpy(Scene.of(Spool([samples[None]])).mix.read(0, seconds))[None]
    turns = [Turn(max(t.start - start, 0), min(t.end - start, seconds), t.speaker) for t in talk_turns.turns[:2]]
    model = Model.build(CONFIGS[name])
    network, labels = model.network, labelled(model.network, waveforms, [turns])
    optimizer, network.window = Muon(network.parameters(), 3e-3), seconds
    for _ in range(300):
        losses = network.losses(waveforms, labels)
        if losses["pit"] + losses.get("existence", 0) < 0.03:
            break
        optimizer.zero_grad()
        sum(losses.values()).backward()
        optimizer.step()
    assert losses["pit"] < 0.03
    model.checkpoint().write(tmp_path / "model.safetensors")
    for method in ("whole", "linked"):
        found = talkover.diarize(
            samples, RATE, diarization_model=tmp_path / "model.safetensors", method=method, speakers=2
        )
        assert der(Diarization("", tuple(turns)), found) < 5


@pytest.mark.parametrize("name", CONFIGS)
@pytest.mark.parametrize("mixed", [False, True])
def test_silence_and_a_crowd_give_finite_gradients(name, mixed):
    network = Model.build(CONFIGS[name]).network
    waveforms = torch.stack([torch.zeros(RATE), torch.randn(RATE)])
    labels = labelled(network, waveforms, [[], [Turn(n / 40, 1, str(n)) for n in range(20)]])
    with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
        loss = sum(network.losses(waveforms, labels).values())
    loss.backward()
    assert 0 < loss < 20
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


def test_labels_put_those_who_talk_most_first():
    labels = frame_labels([Turn(0, 0.15, "brief"), Turn(0.1, 0.25, "long"), Turn(0.3, 1, "long")], np.arange(4) / 10)
    assert labels[:, :3].T.tolist() == [[0, 1, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]]


def test_deep_clustering_equals_its_definition():
    torch.manual_seed(0)
    loss, hidden, labels = DeepClustering(6, 4, 2.0), torch.randn(3, 30, 6), (torch.rand(3, 30, 3) < 0.5).float()
    v = torch.nn.functional.normalize(loss.projection(hidden).tanh(), dim=2)
    same_set = (labels[:, :, None] == labels[:, None]).all(-1).float()
    torch.testing.assert_close(loss(hidden, labels), 2 * (v @ v.mT - same_set).square().mean())


def test_a_powerset_is_right_in_any_order_of_speakers():
    head = Powerset(7, 3)
    head.linear.weight.data, head.linear.bias.data = 30 * torch.eye(7), torch.zeros(7)
    classes = torch.eye(7)[None, [0, 1, 1, 1, 2, 2, 3, 4, 6]]
    labels = classes @ head.members
    assert head.losses(classes, labels[..., [2, 0, 1]])["pit"] < 1e-6 < 1 < head.losses(classes, labels.flip(1))["pit"]


def test_attractors_learn_to_count():
    torch.manual_seed(0)
    head, speakers = Attractors(16, 4), torch.arange(24) % torch.arange(1, 4)[:, None]
    embeddings, labels = 8 * torch.eye(16)[speakers], torch.eye(4)[speakers]
    optimizer = torch.optim.Adam(head.parameters(), 0.01)
    for _ in range(200):
        optimizer.zero_grad()
        sum(head.losses(embeddings, labels).values()).backward()
        optimizer.step()
    assert (head.eval().activity(embeddings) > 0.5).any(1).sum(1).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"name": "os"}, "no model 'os'"),
        ({"name": "sa", "depth": 3}, "model.depth: no such key"),
        ({"name": "sa", "layers": 0}, "model.layers"),
        ({"name": "sa", "width": 30}, "cannot be shared by 4 heads"),
    ],
)
def test_a_wrong_config_is_named(config, message, tmp_path):
    with pytest.raises(OptionError, match=message):
        Model.build(config)
    Checkpoint({"task": "eend", "model": config, "window": 10}, {}).write(tmp_path / "bad.safetensors")
    with pytest.raises(ModelError, match=rf"bad\.safetensors: .*{message}"):
        Model.load(str(tmp_path / "bad.safetensors"))
