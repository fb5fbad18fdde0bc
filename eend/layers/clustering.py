"""The deep-clustering loss (Hershey and others, 2016), which draws together the frames of one speaker."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class DeepClustering(nn.Module):
    def __init__(self, width: int, size: int, weight: float) -> None:
        super().__init__()
        self.projection, self.weight = nn.Linear(width, size), weight

    def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
        """The mean of (V V' - Y Y')², where Y says which set of speakers talks, for (batch, frame, ...) inputs.

        It is expanded into products over the frames, so that the work grows linearly with them.
        """
        with torch.autocast(hidden.device.type, enabled=False):
            v = functional.normalize(self.projection(hidden.float()).tanh(), dim=2)
            sets = (
                (labels.long() << torch.arange(labels.shape[2], device=labels.device))
                .sum(2)
                .unique(return_inverse=True)[1]
            )
            y = functional.one_hot(sets).float()
            total = (v.mT @ v).square().sum() - 2 * (v.mT @ y).square().sum() + y.sum(1).square().sum()
            return self.weight * total / (len(v) * v.shape[1] ** 2)
