"""A CNN-TDNN-RBiLSTM acoustic model for one talker of two (Kanda and others, 2018 and 2019), with CTC outputs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from talkbase.signal import RATE
from talklab.activity import FRAME_RATE, SWAPPED, Activity
from talklab.features import MelPower
from talklab.layers import ResidualBiLstm
from talklab.settings import Count, Settings
from tsasr.models.cues import ANCHOR, Cues

BLANK = 0
"""The first token. The letters follow it."""

_BANDS, _MAPS = 64, 32
_ARRAY_WINDOW, _ARRAY_BINS = 512, 128  # up to 4 kHz; above, the phases of a small array are ambiguous


class Architecture(Settings):
    width: Count = 256
    cells: Count = 160
    """In each direction of an LSTM."""
    shared: Count = 2
    """The blocks, each a TDNN layer and a residual BiLSTM, that both outputs share."""
    own: Count = 1
    """Those of each output."""
    multichannel: bool = False


class Tdnn(nn.Module):
    """A residual layer on the frames at -`reach`, 0 and `reach`."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(width), nn.Conv1d(width, width, 3, padding=reach, dilation=reach)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.mix(self.norm(hidden).mT).mT.relu()


class ArrayBranch(nn.Module):
    """Each channel's level and phase against the first. Their mean serves any number of channels."""

    window: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("window", torch.hann_window(_ARRAY_WINDOW), persistent=False)
        self.each, self.all = nn.Linear(3 * _ARRAY_BINS, width), nn.Linear(width, width)

    def forward(self, channels: Tensor) -> Tensor:
        """(batch, channel, sample) to (batch, frame, width)."""
        frames = functional.pad(channels, (_ARRAY_WINDOW // 2,) * 2).unfold(2, _ARRAY_WINDOW, RATE // FRAME_RATE)
        spectra = torch.fft.rfft(frames * self.window)[..., 1 : _ARRAY_BINS + 1]
        phases, levels = (spectra[:, 1:] * spectra[:, :1].conj()).sgn(), (spectra.abs() + 1e-3).log()
        features = torch.cat([phases.real, phases.imag, levels[:, 1:] - levels[:, :1]], 3)
        return self.all(self.each(features).relu().mean(1))


class Acoustic(nn.Module):
    def __init__(self, shape: Architecture, tokens: int) -> None:
        super().__init__()
        width, self.mel = shape.width, MelPower(_BANDS)
        self.cnn = nn.Sequential(
            *(nn.Conv2d(1, _MAPS, 3, stride=2, padding=1), nn.ReLU()),
            *(nn.Conv2d(_MAPS, _MAPS, 3, stride=(1, 2), padding=1), nn.ReLU()),
        )
        self.hear, self.hint = nn.Linear(_MAPS * _BANDS // 4, width), nn.Embedding(len(Activity), width)
        nn.init.normal_(self.hint.weight, std=0.1)
        self.voice = nn.Linear(ANCHOR, 2 * width)
        self.array = ArrayBranch(width) if shape.multichannel else None

        def blocks(count: int) -> list[nn.Module]:
            return [layer for n in range(count) for layer in (Tdnn(width, n + 1), ResidualBiLstm(width, shape.cells))]

        self.shared = nn.Sequential(*blocks(shape.shared))
        self.main, self.auxiliary = (
            nn.Sequential(*blocks(shape.own), nn.LayerNorm(width), nn.Linear(width, tokens)) for _ in range(2)
        )

    def encode(self, cues: Cues) -> Tensor:
        """(batch, frame, width), for `main` and `auxiliary`. It hears the mixture, and no separator's work."""
        logs = (self.mel(cues.own + cues.rest) + 1e-6).log()
        logs = (logs - logs.mean(1, keepdim=True)) / 4
        frames = cues.activity.shape[1]
        hidden = self.hear(self.cnn(logs[:, None]).transpose(1, 2).flatten(2))[:, :frames]
        if self.array and cues.channels.shape[1] > 1:
            hidden = hidden + self.array(cues.channels)[:, :frames]
        swapped = torch.tensor(SWAPPED, device=hidden.device)[cues.activity]
        scale, bias = self.voice(cues.anchors)[:, None].chunk(2, 2)
        hint = self.hint(torch.where(cues.other[:, None], swapped, cues.activity))
        return self.shared(hidden * (1 + scale) + bias + hint)

    def forward(self, cues: Cues) -> Tensor:
        """(batch, frame, token) logits for the talker that each item asks for."""
        hidden = self.encode(cues)
        main = self.main(hidden)
        return torch.where(cues.other[:, None, None], self.auxiliary(hidden), main) if cues.other.any() else main
