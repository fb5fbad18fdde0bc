"""The embedded speaker encoder: the LSTM of Wan and others (2018), fine-tuned on degraded speech."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from talkbase.signal import RATE, Samples
from talklab import int8
from talklab.checkpoint import Checkpoint
from talklab.features import FRAME_RATE, MelPower
from talklab.speakers.encoder import SpeakerEncoder, Vectors

SHIPPED = Path(__file__).parents[1] / "weights" / "ge2e.safetensors"
BANDS = 40

_LEVEL = 10 ** (-26 / 20)
_FLOOR = 1e-6  # of a band's power, some 45 dB below speech
_WIDTH = 256
_SCALE = 3.0  # gives the embedding's values about the spread of the others


class Ge2e(nn.Module, SpeakerEncoder):
    """Describes a clip by two mean spectra, each layer's mean output, and an embedding.

    It hears each band's power, which the original network was trained on, and its logarithm, which shows weak bands.
    """

    name = "ge2e"
    dimension = 2 * BANDS + 4 * _WIDTH
    voice, setting = slice(-_WIDTH, None), slice(2 * BANDS)

    def __init__(self) -> None:
        super().__init__()
        self.mel = MelPower(BANDS)
        self.layers = nn.ModuleList(nn.LSTM(size, _WIDTH, batch_first=True) for size in (2 * BANDS, _WIDTH, _WIDTH))
        self.embedding = nn.Linear(4 * _WIDTH, _WIDTH)

    def forward(self, waveforms: Tensor, lengths: Tensor) -> Tensor:
        """(batch, sample), with zeros past the (batch,) `lengths`, to (batch, dimension)."""
        with torch.autocast(waveforms.device.type, enabled=False):  # most CPUs have no LSTM in half precision
            level = (waveforms.square().sum(1) / lengths.clamp(min=1)).sqrt()
            powers = self.mel(waveforms * (_LEVEL / level.clamp(min=1e-9))[:, None])
            hidden = torch.cat([powers, (powers + _FLOOR).log10() / 2 + 1.5], dim=2)
            frames = lengths // (RATE // FRAME_RATE) + 1
            shares = (torch.arange(hidden.shape[1], device=hidden.device) < frames[:, None]) / frames[:, None]
            logs, loudness = hidden[..., BANDS:], shares * powers.sum(2).sqrt()
            colour = [(logs * w[..., None]).sum(1) / (w.sum(1, keepdim=True) + 1e-9) for w in (shares, loudness)]
            means = []
            for layer in self.layers:
                hidden = layer(hidden)[0]
                means.append((hidden * shares[..., None]).sum(1))
            embedding = self.embedding(torch.cat([*means, hidden[torch.arange(len(hidden)), frames - 1]], dim=1))
            return torch.cat([*colour, *means, _SCALE * nn.functional.normalize(embedding.relu())], dim=1)

    def describe(self, clips: Sequence[Samples]) -> Vectors:
        device = self.mel.window.device
        waveforms = nn.utils.rnn.pad_sequence([torch.from_numpy(clip) for clip in clips], batch_first=True)
        with torch.inference_mode():
            return self(waveforms.to(device), torch.tensor([len(clip) for clip in clips], device=device)).cpu().numpy()

    def for_inference(self) -> "Ge2e":
        """The first layer stays exact: 8 bits cannot hold the range of the powers."""
        return int8.quantize(self, "layers.1", "layers.2")

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.of({"task": "speaker", "encoder": self.name}, self)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Ge2e":
        checkpoint, model = Checkpoint.read(path, "speaker"), cls()
        model.load_state_dict(checkpoint.state(model))
        return model.eval()
