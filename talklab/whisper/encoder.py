"""Whisper's features and its encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from talklab.features import MelPower
from talklab.whisper.files import Part


class WhisperMel(MelPower):
    def forward(self, waveforms: Tensor) -> Tensor:
        """(batch, ..., sample) to (batch, ..., band, frame): log power, within 80 dB of each item's peak."""
        power = super().forward(waveforms)[..., :-1, :].clamp(min=1e-10).log10()
        peak = power.amax(tuple(range(1, power.ndim)), keepdim=True)
        return ((torch.maximum(power, peak - 8) + 4) / 4).mT


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.attention_norm, self.dense_norm, self.heads = nn.LayerNorm(width), nn.LayerNorm(width), heads
        self.split, self.join = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def project(self, states: Tensor) -> Tensor:
        """Queries, keys and values: (3, batch, head, frame, feature)."""
        return self.split(self.attention_norm(states)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, causal: bool = False) -> Tensor:
        mixed = functional.scaled_dot_product_attention(queries, keys, values, is_causal=causal)
        return self.join(mixed.transpose(1, 2).flatten(2))

    def dense(self, states: Tensor) -> Tensor:
        return self.narrow(functional.gelu(self.widen(self.dense_norm(states))))

    def forward(self, states: Tensor, halve: bool = False) -> Tensor:
        """With `halve`, each two frames become one, which still attends to all."""
        queries, keys, values = self.project(states)
        if halve:
            queries, states = _halved(queries), _halved(states)
        states = states + self.attend(queries, keys, values)
        return states + self.dense(states)


def _halved(frames: Tensor) -> Tensor:
    """(..., frame, feature) to the mean of each two frames. An odd last one is dropped."""
    return (frames[..., :-1:2, :] + frames[..., 1::2, :]) / 2


class WhisperEncoder(Part):
    """Its states are (batch, frame, width), at 50 frames a second."""

    part = "encoder"

    def __init__(self, bands: int, width: int, layers: int, heads: int, hidden: int, positions: int) -> None:
        super().__init__()
        self.bands, self.width = bands, width
        self.conv1, self.conv2 = nn.Conv1d(bands, width, 3, padding=1), nn.Conv1d(width, width, 3, 2, padding=1)
        self.positions = nn.Parameter(torch.empty(positions, width))
        self.layers = nn.ModuleList(Layer(width, heads, hidden) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def embed(self, first: Tensor) -> Tensor:
        """From the output of `conv1` to the input of the first layer."""
        states = functional.gelu(self.conv2(functional.gelu(first))).mT
        return states.contiguous() + self.positions[: states.shape[1]]

    def forward(self, mels: Tensor, halve: bool = False) -> Tensor:
        """With `halve`, the upper layers and the result have half the frames. Neighbours differ little there."""
        states = self.embed(self.conv1(mels))
        for number, layer in enumerate(self.layers):
            states = layer(states, halve and number == len(self.layers) // 2)
        return self.norm(states)
