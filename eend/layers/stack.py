"""A network that is a front end, a stack of layers and a head."""

from collections.abc import Iterable

from torch import Tensor, nn

from eend.layers.clustering import DeepClustering
from eend.layers.heads import Head
from eend.network import Network
from talklab.features import FRAME_RATE


class Stack(Network):
    """The deep-clustering loss, if any, is taken after the first `depth` layers."""

    def __init__(
        self,
        front: nn.Module,
        subsampling: int,
        layers: Iterable[nn.Module],
        head: Head,
        clustering: DeepClustering | None = None,
        depth: int = 1,
    ) -> None:
        super().__init__()
        self.front, self.layers, self.head = front, nn.Sequential(*layers), head
        self.clustering, self.depth = clustering, depth
        self.frame_step = subsampling / FRAME_RATE

    def forward(self, waveforms: Tensor) -> Tensor:
        return self.layers(self.front(waveforms))

    def losses(self, waveforms: Tensor, labels: Tensor) -> dict[str, Tensor]:
        middle = self.layers[: self.depth](self.front(waveforms))
        losses = self.head.losses(self.layers[self.depth :](middle), labels)
        return losses | ({"clustering": self.clustering(middle, labels)} if self.clustering else {})
