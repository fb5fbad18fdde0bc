import numpy as np
import pytest
import torch

from dialogue.obligation import adaptation
from dialogue.obligation.adaptation import MEMORY, Adapter
from dialogue.obligation.cues import taken
from dialogue.obligation.model import Classifier
from dialogue.obligation.table import balanced_accuracy
from talkbase.errors import InputError


@pytest.fixture(scope="module")
def model():
    return Classifier.read()


def stream(model, share, count, seed=0):
    """Words that lean the right way, and heads as a camera sees them from 30 degrees to one side."""
    rng = np.random.default_rng(seed)
    labels = rng.random(count) < share
    cues = {name: np.full((count, len(e.spread)), np.nan, np.float32) for name, e in model.experts.items()}
    words = model.experts["words"]
    weights = words.output.weight[0].detach().numpy()
    evidence = rng.normal(labels - 0.5, 1)[:, None] - words.output.bias.item()
    cues["words"][:] = words.means.mean(0).numpy() + words.spread.numpy() * evidence * weights / (weights @ weights)
    turned = rng.random(count) < np.where(labels, 0.12, 0.61)
    cues["visual"][:, 0] = 30 + rng.normal(0, 13, count) + turned * rng.choice([-55, 55], count)
    cues["visual"][:, 2] = np.where(rng.random(count) < np.where(labels, 0.1, 0.12), -30, 0) + rng.normal(0, 8, count)
    return cues, labels


def typical_sound(model, share, count, seed=0):
    """Each utterance sounds like the mean of its class in training."""
    cues, labels = stream(model, share, count, seed)
    means = model.experts["sound"].means.numpy()
    cues["sound"], cues["visual"] = means[labels.astype(int)], cues["visual"] * np.nan
    return cues, labels


def seen(adapter, cues):
    return adapter.evidence(cues)[:, 3] > 0


@pytest.mark.parametrize("share", [0, 0.05, 0.5, 0.95, 1])
def test_a_moved_camera_is_made_up_for_whatever_class_dominates(model, share):
    adapter, (test, labels), (cues, _) = Adapter(model), stream(model, 0.5, 1000, 1), stream(model, share, 700)
    straight = test | {"visual": test["visual"] - np.eye(12, dtype=np.float32)[0] * 30}
    best, before = (balanced_accuracy(seen(adapter, some), labels) for some in (straight, test))
    for first in range(0, 700, 50):
        adapter.learn(taken(cues, slice(first, first + 50)))
    assert balanced_accuracy(seen(adapter, test), labels) > best - 2 > before + 6
    assert adapter.remembered == MEMORY


@pytest.mark.parametrize("share", [0, 1])
def test_one_class_is_not_mistaken_for_a_shift(model, share):
    """Plain mean normalization would take away all of this stream's evidence."""
    adapter, (cues, _) = Adapter(model), typical_sound(model, share, 500)
    before = adapter.evidence(cues)[0, 1]
    adapter.learn(cues)
    assert adapter.evidence(cues)[0, 1] == pytest.approx(before, rel=0.3)


def test_the_state_is_saved_loaded_and_reset(model, tmp_path, monkeypatch):
    adapter, other, (cues, _) = Adapter(model), Adapter(model), stream(model, 0.5, 100)
    fresh = adapter.evidence(cues)
    adapter.learn(cues)
    adapter.save(tmp_path / "state")
    other.load(tmp_path / "state")
    np.testing.assert_array_equal(other.evidence(cues), adapter.evidence(cues))
    assert not np.allclose(other.evidence(cues), fresh, equal_nan=True)
    other.reset()
    np.testing.assert_array_equal(other.evidence(cues), fresh)

    changed = Classifier.read()
    torch.nn.init.ones_(changed.discounts)
    with pytest.raises(InputError, match="state: was adapted from another model"):
        Adapter(changed).load(tmp_path / "state")
    monkeypatch.setattr(adaptation, "FORMAT", 0)
    with pytest.raises(InputError, match="format 1, and this release reads up to 0"):
        other.load(tmp_path / "state")
