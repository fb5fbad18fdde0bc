"""The branches of residual blocks. Each maps (batch, frame, width) to the same, and normalizes its input."""

from torch import Tensor, nn
from torch.nn import functional


class Residual(nn.Module):
    def __init__(self, branch: nn.Module, width: int, dropout: float, scale: float = 1.0) -> None:
        super().__init__()
        self.norm, self.branch, self.dropout, self.scale = nn.LayerNorm(width), branch, nn.Dropout(dropout), scale

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden.add(self.dropout(self.branch(self.norm(hidden))), alpha=self.scale)


class SelfAttention(nn.Module):
    """With no positional encoding: a voice is the same wherever it occurs."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"a width of {width} cannot be shared by {heads} heads")
        self.heads, self.inputs, self.output = heads, nn.Linear(width, 3 * width), nn.Linear(width, width)

    def _split(self, hidden: Tensor) -> Tensor:
        """Queries, keys and values: (3, batch, head, frame, feature)."""
        return self.inputs(hidden).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.output(functional.scaled_dot_product_attention(*self._split(hidden)).transpose(1, 2).flatten(2))

    def weights(self, hidden: Tensor) -> Tensor:
        """(batch, head, frame, attended frame)."""
        queries, keys, _ = self._split(hidden)
        return (queries @ keys.mT / queries.shape[-1] ** 0.5).softmax(-1)


def feed_forward(width: int, inner: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))


class Convolution(nn.Module):
    """The Conformer's module. It has layer norm for batch norm, so an example does not depend on its batch."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        if not kernel % 2:
            raise ValueError("the kernel must be odd")
        self.gate = nn.Sequential(nn.Linear(width, 2 * width), nn.GLU())
        self.depthwise = nn.Conv2d(width, width, (1, kernel), padding=(0, kernel // 2), groups=width)
        self.output = nn.Sequential(nn.LayerNorm(width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, hidden: Tensor) -> Tensor:
        # As an image of one row, the frames are in channels-last order already, and need no copy.
        image = self.gate(hidden)[:, None].permute(0, 3, 1, 2)
        return self.output(self.depthwise(image).permute(0, 2, 3, 1)[:, 0])
