"""Residual layers over (batch, frame, width)."""

from torch import Tensor, nn
from torch.nn import functional


class GatedConvolution(nn.Module):
    """Mixes each unit with its neighbours in time, and gates half of them by the others."""

    def __init__(self, width: int, reach: int = 2) -> None:
        super().__init__()
        self.norm, self.widen, self.narrow = nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.Linear(width, width)
        # In two dimensions and with channels last, torch has a fast kernel for it on the CPU.
        self.mix = nn.Conv2d(2 * width, 2 * width, (2 * reach + 1, 1), padding=(reach, 0), groups=2 * width)

    def forward(self, hidden: Tensor) -> Tensor:
        mixed = self.mix(self.widen(self.norm(hidden))[:, :, None].permute(0, 3, 1, 2))
        gate, value = mixed.permute(0, 2, 3, 1)[:, :, 0].chunk(2, -1)
        return hidden + self.narrow(functional.silu(gate) * value)


class ResidualBiLstm(nn.Module):
    def __init__(self, width: int, cells: int) -> None:
        super().__init__()
        self.norm, self.project = nn.LayerNorm(width), nn.Linear(2 * cells, width)
        self.lstm = nn.LSTM(width, cells, batch_first=True, bidirectional=True)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.project(self.lstm(self.norm(hidden))[0])


class Attention(nn.Module):
    """Knows no positions, so it works at any length."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm, self.split, self.join = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.heads = heads

    def forward(self, hidden: Tensor) -> Tensor:
        parts = self.split(self.norm(hidden)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return hidden + self.join(functional.scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2))
