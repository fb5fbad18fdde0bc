import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import WhisperModel

from talkbase.errors import ModelError
from talkbase.signal import RATE, Signal
from talkbase.transcript import Word
from talkbase.turns import Turn
from talklab.activity import Activity, classes
from talklab.checkpoint import Checkpoint
from talklab.whisper import WhisperEncoder, WhisperMel
from tsasr.models.acoustic import Acoustic, Architecture
from tsasr.models.adapters import AdaptedEncoder, shipped_adapters
from tsasr.models.cues import ANCHOR, Cues
from tsasr.targets import parted
from tsasr.training.labels import corrected

BASE = "openai/whisper-base"
NOISE = Signal.of(np.random.default_rng(0).normal(size=60 * RATE).astype(np.float32))


def cues(own, rest, channels=0):
    activity = torch.full((1, own.shape[1] // 320), Activity.TARGET)
    return Cues(
        own, rest, activity, torch.rand(1, ANCHOR), torch.tensor([False]), torch.rand(1, channels, own.shape[1])
    )


def test_our_encoder_is_whispers(talk):
    mels = WhisperMel(80)(torch.from_numpy(np.resize(talk, (1, 30 * RATE))))
    with torch.no_grad():
        wanted = WhisperModel.from_pretrained(BASE).encoder(mels).last_hidden_state
    torch.testing.assert_close(WhisperEncoder.load(BASE)(mels), wanted, atol=5e-3, rtol=1e-3)


def test_new_adapters_change_nothing_and_trained_ones_merge_exactly(talk):
    own = torch.from_numpy(talk[None, : 3 * RATE])
    given = cues(own, 0 * own)
    with torch.no_grad():
        plain = WhisperEncoder.load(BASE)(WhisperMel(80)(own))
        torch.testing.assert_close(AdaptedEncoder(WhisperEncoder.load(BASE), 4)(given), plain, atol=1e-3, rtol=1e-3)
        trained = AdaptedEncoder.restore(Checkpoint.read(shipped_adapters(BASE)), BASE)
        before = trained(given)
        torch.testing.assert_close(trained.merged()(given), before, atol=5e-3, rtol=1e-3)
    assert (before - plain).abs().mean() > 0.02


def test_every_default_size_has_adapters_and_they_fit_no_other():
    from talkover.models import _RECOGNIZERS

    for model in _RECOGNIZERS.values():
        assert Checkpoint.read(shipped_adapters(model)).config["model"] == model
    assert shipped_adapters("openai/whisper-base.en") is None
    with pytest.raises(ModelError, match="not of the size"):
        AdaptedEncoder.restore(Checkpoint.read(shipped_adapters("openai/whisper-small")), BASE)


def test_swapped_cues_are_the_other_talkers():
    ours, theirs = [Turn(0, 0.1, "a")], [Turn(0.06, 0.16, "b")]
    first = cues(torch.rand(1, 3200), torch.rand(1, 3200))._replace(
        activity=torch.tensor(classes(ours, theirs, 10))[None]
    )
    assert first.activity.tolist() == [[1, 1, 1, 3, 3, 2, 2, 2, 0, 0]]
    assert first.swapped().activity[0].tolist() == classes(theirs, ours, 10).tolist()
    assert first.swapped().own is first.rest


@pytest.mark.parametrize("channels", [0, 2, 5])
def test_the_acoustic_model_takes_any_array_and_heeds_each_input(channels):
    torch.manual_seed(0)
    network = Acoustic(Architecture(width=16, cells=8, multichannel=True), 5)
    given = cues(torch.randn(1, RATE), torch.randn(1, RATE), channels)
    logits = network(given)
    assert logits.shape == (1, 50, 5)
    assert not torch.allclose(network(given._replace(anchors=0 * given.anchors)), logits)
    assert torch.allclose(network(given._replace(channels=given.channels.flip(2))), logits) == (channels == 0)
    assert torch.allclose(network(given.swapped()), network.auxiliary(network.encode(given)), atol=1e-5)


@given(st.lists(st.tuples(st.floats(0, 58), st.floats(1.1, 5)), max_size=6), st.floats(0, 30), st.floats(1, 29))
def test_a_turn_is_parted_without_loss_and_no_overlap_stays_clear(times, start, length):
    shared = [Turn(at, at + seconds, "b") for at, seconds in times]
    clear, tangled = parted([Turn(start, start + length, "a")], shared, NOISE)
    parts = sorted(clear + tangled)
    assert [part.start for part in parts] == [start, *(part.end for part in parts[:-1])]
    assert parts[-1].end == start + length
    assert all(part.duration > 0 for part in parts)
    assert not [part for part in clear for other in shared if part.start < other.end and part.end > other.start]


def test_most_of_a_long_turn_stays_clear():
    clear, _ = parted([Turn(0, 60, "a")], [Turn(30, 31.5, "b")], NOISE)
    assert 52 <= sum(part.duration for part in clear) < 58
    assert parted([Turn(0, 60, "a")], [Turn(30, 30.5, "b")], NOISE) == ([Turn(0, 60, "a")], [])
    assert parted([Turn(30, 30.5, "b")], [Turn(30, 30.5, "a")], NOISE) == ([], [Turn(30, 30.5, "b")])


def test_a_transcript_corrects_words_and_keeps_their_style():
    heard = ["Mrs.", "Lind", "lived,", "um", "in", "1803", "by", "brook."]
    words = [Word(f" {text}", index, index + 1) for index, text in enumerate(heard)]
    found = corrected(words, "MISSUS LYNDE LIVED IN EIGHTEEN O THREE BY THE BROOK")
    assert "".join(word.text for word in found) == " Mrs. Lind lived, in 1803 by the brook."
    found = corrected(words[1:3], "LYNDE DIED")
    assert [(word.text, word.start) for word in found] == [(" Lynde", 1), (" died,", 2)]
