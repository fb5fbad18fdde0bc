"""Self-attention EEND (Fujita and others, 2019). The defaults are the paper's, with the norm before each branch."""

from torch import nn

from eend.layers.blocks import Residual, SelfAttention, feed_forward
from eend.layers.clustering import DeepClustering
from eend.layers.fronts import FrontKind, Highest, front_end
from eend.layers.heads import HeadKind, output_head
from eend.layers.stack import Stack
from talklab.settings import Chance, Count, NonNegative


class SelfAttentive(Stack):
    def __init__(
        self,
        speakers: Count = 2,
        head: HeadKind = "sigmoid",
        front: FrontKind = "splice",
        bands: Count = 23,
        highest: Highest = 4000,
        subsampling: Count = 10,
        width: Count = 256,
        layers: Count = 2,
        heads: Count = 4,
        inner: Count = 2048,
        dropout: Chance = 0.1,
        clustering: NonNegative = 0.0,
    ) -> None:
        blocks = [
            nn.Sequential(
                *(Residual(b, width, dropout) for b in (SelfAttention(width, heads), feed_forward(width, inner)))
            )
            for _ in range(layers)
        ]
        super().__init__(
            front_end(front, width, bands, highest, subsampling),
            subsampling,
            [*blocks, nn.LayerNorm(width)],
            output_head(head, width, speakers),
            DeepClustering(width, width // 4, clustering) if clustering else None,
            max(layers // 2, 1),
        )
