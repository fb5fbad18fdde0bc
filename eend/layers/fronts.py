"""From a waveform to a few frames a second. Frame `n` is centred on `n * subsampling` hundredths of a second."""

from typing import Annotated, Literal

from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from talklab.features import MelPower

FrontKind = Literal["splice", "conv"]
Highest = Annotated[float, Field(ge=1000, le=8000)]
"""The top of the mel bands in Hz. With 4000 a model hears what it would at 8 kHz."""

_CONTEXT = 7  # frames on each side
_FLOOR = 1e-7  # of a band's power, some 60 dB below speech


class Splice(nn.Module):
    """Log-mel frames less their mean, each beside its neighbours (Fujita and others, 2019)."""

    def __init__(self, width: int, bands: int, highest: float, subsampling: int) -> None:
        super().__init__()
        self.mel = MelPower(bands, highest)
        self.projection = nn.Conv1d(bands, width, 2 * _CONTEXT + 1, subsampling, padding=_CONTEXT)

    def forward(self, waveforms: Tensor) -> Tensor:
        """(batch, sample) to (batch, frame, width)."""
        levels = (self.mel(waveforms) + _FLOOR).log10()
        return self.projection((levels - levels.mean(1, keepdim=True)).mT).mT


class Convolutional(nn.Module):
    """Two strided convolutions on log-mel frames.

    They see how each frame differs from the mean of the louder ones, which stands for the channel whatever the
    share of silence. That mean enters by itself, so the level is still known.
    """

    def __init__(self, width: int, bands: int, highest: float, subsampling: int) -> None:
        super().__init__()
        if subsampling % 2:
            raise ValueError("a convolutional front end needs an even subsampling")
        stride = subsampling // 2
        self.mel = MelPower(bands, highest)
        self.first = nn.Conv1d(bands, width, 3, 2, padding=1)
        self.channel = nn.Linear(bands, width, bias=False)
        self.second = nn.Conv1d(width, width, stride // 2 * 2 + 3, stride, padding=stride // 2 + 1)

    def forward(self, waveforms: Tensor) -> Tensor:
        """(batch, sample) to (batch, frame, width)."""
        powers = self.mel(waveforms) + _FLOOR
        levels, weights = powers.log10(), powers.sum(2, keepdim=True) ** 0.3
        mean = (levels * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
        hidden = self.first((levels - mean).mT) + self.channel((mean + 4) / 3).mT
        return self.second(functional.relu(hidden)).mT


def front_end(kind: FrontKind, width: int, bands: int, highest: float, subsampling: int) -> nn.Module:
    return nn.Sequential(
        {"splice": Splice, "conv": Convolutional}[kind](width, bands, highest, subsampling), nn.LayerNorm(width)
    )
