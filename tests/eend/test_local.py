import numpy as np
import pytest
import torch

from eend.models.sinc_lstm import HUB_MODEL, SincLstm
from eend.network import Network
from eend.pieces import Link, cut
from eend.windows import slide
from talkbase.signal import RATE, Signal
from talklab import hub
from talklab.compute import Compute
from talklab.runtime import session


def test_our_module_equals_the_hubs_graph(talk):
    waveforms = talk[: 20 * RATE].reshape(2, -1)
    graph = session(hub.fetch(HUB_MODEL, "onnx/model.onnx"))
    with torch.inference_mode():
        model = SincLstm.pretrained()
        found = model.head.linear(model(torch.from_numpy(waveforms))).log_softmax(-1)
    np.testing.assert_allclose(found, graph.run(None, {"input_values": waveforms[:, None]})[0], atol=5e-3)


class Bits(Network):
    """Reads speaker N from bit N of the samples. Like attractors, it gives only those present, in any order."""

    window, frame_step, frame_offset = 20.0, 0.1, 0.05

    def forward(self, waveforms):
        return (waveforms[:, RATE // 20 :: RATE // 10, None].long() >> torch.arange(4)) & 1

    def activity(self, waveforms):
        bits = self(waveforms)
        present = bits.any(dim=1).any(dim=0).nonzero()[:, 0]
        generator = torch.Generator().manual_seed(int(bits.sum()))
        return torch.stack([row[:, present[torch.randperm(len(present), generator=generator)]] for row in bits]).float()


@pytest.mark.parametrize("threads", [1, 3])
def test_any_local_model_gives_pieces_of_one_speaker_each(threads):
    turns = [(0, 1, 12), (1, 10, 25), (2, 25, 33), (0, 30, 31), (3, 41, 47), (1, 70, 73.5)]
    samples = np.zeros(round(73.5 * RATE), np.float32)
    for speaker, start, end in turns:
        samples[round(start * RATE) : round(end * RATE)] += 2**speaker
    shares = []
    pieces = cut(slide(Bits(), Signal.of(samples), Compute.choose("cpu", threads), shares.append))
    assert sum(shares) == pytest.approx(1)
    assert np.diff(pieces.spans).sum() == pytest.approx(sum(end - start for _, start, end in turns))
    assert np.diff(pieces.spans[~pieces.alone]).sum() == pytest.approx(2 * 3)
    assert pieces.links[Link.SIMULTANEOUS].sum() == pytest.approx(2 * 3)
    lone = np.flatnonzero(pieces.alone)
    speakers = samples[(pieces.spans[lone].mean(axis=1) * RATE).astype(int)]
    one_person = speakers[:, None] == speakers
    same, different = (pieces.links[link].toarray()[np.ix_(lone, lone)] for link in (Link.SAME, Link.DIFFERENT))
    assert same[~one_person].max() < 1e-6 < same[one_person].max()
    assert different[one_person].max() < 1e-6 < different[~one_person].max()
