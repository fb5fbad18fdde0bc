"""BLSTM-EEND (Fujita and others, 2019), with the deep-clustering loss on its second layer."""

import torch
from torch import Tensor, nn

from eend.layers.clustering import DeepClustering
from eend.layers.fronts import FrontKind, Highest, front_end
from eend.layers.heads import HeadKind, output_head
from eend.layers.stack import Stack
from talklab.settings import Chance, Count, NonNegative


class _Layer(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm, self.dropout = nn.LSTM(inputs, width, bidirectional=True, batch_first=True), nn.Dropout(dropout)

    def forward(self, hidden: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):  # most CPUs have no LSTM in half precision
            return self.dropout(self.lstm(hidden.float())[0])


class Blstm(Stack):
    """`width` is that of each direction."""

    def __init__(
        self,
        speakers: Count = 2,
        head: HeadKind = "sigmoid",
        front: FrontKind = "splice",
        bands: Count = 23,
        highest: Highest = 4000,
        subsampling: Count = 10,
        width: Count = 256,
        layers: Count = 5,
        dropout: Chance = 0.1,
        clustering: NonNegative = 1.0,
    ) -> None:
        super().__init__(
            front_end(front, width, bands, highest, subsampling),
            subsampling,
            [_Layer(2 * width if layer else width, width, dropout) for layer in range(layers)],
            output_head(head, 2 * width, speakers),
            DeepClustering(2 * width, width, clustering) if clustering else None,
            min(layers, 2),
        )
