"""The embedded speaker encoder: an LSTM trained with the generalized end-to-end loss (Wan and others, 2018)."""

from collections.abc import Sequence
from importlib.metadata import distribution

import torch
from torch import Tensor, nn

from talkbase.signal import RATE, Samples
from talklab.features import FRAME_RATE, MelPower
from talklab.speakers.encoder import SpeakerEncoder, Vectors

_LEVEL = 10 ** (-26 / 20)
_WIDTH = 256


class Ge2e(nn.Module, SpeakerEncoder):
    """Describes a clip by each layer's mean output and the last state.

    These tell voices apart better than the rectified vector that the network was trained to give.
    """

    name = "ge2e"
    dimension = 4 * _WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.mel = MelPower(40)
        self.layers = nn.ModuleList(nn.LSTM(size, _WIDTH, batch_first=True) for size in (40, _WIDTH, _WIDTH))

    def forward(self, waveforms: Tensor, lengths: Tensor) -> Tensor:
        """(batch, sample), with zeros past the (batch,) `lengths`, to (batch, dimension)."""
        level = (waveforms.square().sum(1) / lengths.clamp(min=1)).sqrt()
        hidden = self.mel(waveforms * (_LEVEL / level.clamp(min=1e-9))[:, None])
        frames = lengths // (RATE // FRAME_RATE) + 1
        shares = (torch.arange(hidden.shape[1], device=hidden.device) < frames[:, None]) / frames[:, None]
        means = []
        for layer in self.layers:
            hidden = layer(hidden)[0]
            means.append((hidden * shares[..., None]).sum(1))
        return torch.cat([*means, hidden[torch.arange(len(hidden)), frames - 1]], dim=1)

    def describe(self, clips: Sequence[Samples]) -> Vectors:
        device = self.mel.window.device
        waveforms = nn.utils.rnn.pad_sequence([torch.from_numpy(clip) for clip in clips], batch_first=True)
        with torch.inference_mode():
            return self(waveforms.to(device), torch.tensor([len(clip) for clip in clips], device=device)).cpu().numpy()

    @classmethod
    def pretrained(cls) -> "Ge2e":
        """Load the weights in the `resemblyzer` package, without importing it."""
        path = str(distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt"))
        state = torch.load(path, map_location="cpu", weights_only=True)["model_state"]
        model = cls()
        for index, layer in enumerate(model.layers):
            layer.load_state_dict({name: state[f"lstm.{name[:-1]}{index}"] for name in layer.state_dict()})
        return model.eval()
