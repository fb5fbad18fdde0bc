"""Permutation-invariant training: which output stands for which reference. It knows nothing of the loss."""

from itertools import permutations

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

_FEW = 4  # speakers, up to which trying every order is quicker, and stays on the device


@torch.no_grad()
def best_order(costs: Tensor) -> Tensor:
    """(batch, output, reference) costs to the (batch, output) references with the least sum. It is exact."""
    size = costs.shape[1]
    if size <= _FEW:
        orders = torch.tensor(list(permutations(range(size))), device=costs.device)
        return orders[costs[:, torch.arange(size), orders].sum(-1).argmin(1)]
    tables = costs.float().nan_to_num().cpu().numpy()
    return torch.from_numpy(np.stack([linear_sum_assignment(table)[1] for table in tables])).to(costs.device)


def pit(costs: Tensor) -> Tensor:
    """(batch, output, reference) costs to the (batch, output) costs under the best order."""
    return costs.gather(2, best_order(costs)[..., None])[..., 0]
