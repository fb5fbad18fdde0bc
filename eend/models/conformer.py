"""Conformer EEND (Liu and others, 2021): self-attention for voices, and convolution for what is near in time."""

from torch import nn

from eend.layers.blocks import Convolution, Residual, SelfAttention, feed_forward
from eend.layers.clustering import DeepClustering
from eend.layers.fronts import FrontKind, Highest, front_end
from eend.layers.heads import HeadKind, output_head
from eend.layers.stack import Stack
from talklab.settings import Chance, Count, NonNegative


class Conformer(Stack):
    def __init__(
        self,
        speakers: Count = 2,
        head: HeadKind = "sigmoid",
        front: FrontKind = "conv",
        bands: Count = 64,
        highest: Highest = 4000,
        subsampling: Count = 10,
        width: Count = 256,
        layers: Count = 4,
        heads: Count = 4,
        inner: Count = 512,
        kernel: Count = 15,
        dropout: Chance = 0.1,
        clustering: NonNegative = 0.0,
    ) -> None:
        def block() -> nn.Module:
            return nn.Sequential(
                Residual(feed_forward(width, inner), width, dropout, 0.5),
                Residual(SelfAttention(width, heads), width, dropout),
                Residual(Convolution(width, kernel), width, dropout),
                Residual(feed_forward(width, inner), width, dropout, 0.5),
                nn.LayerNorm(width),
            )

        super().__init__(
            front_end(front, width, bands, highest, subsampling),
            subsampling,
            [block() for _ in range(layers)],
            output_head(head, width, speakers),
            DeepClustering(width, width // 4, clustering) if clustering else None,
            max(layers // 2, 1),
        )
