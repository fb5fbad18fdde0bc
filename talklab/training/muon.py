"""Muon (Jordan and others, 2024): momentum, made orthogonal, for the matrices of a network."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_NARROWEST = 16  # an output layer with fewer rows is left to AdamW


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    tall = len(matrix) > matrix.shape[1]
    x = (matrix.T if tall else matrix) / matrix.norm().clamp(min=1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Muon(torch.optim.AdamW):
    """AdamW steps the other parameters, and both kinds of step are of one size, so one rate serves.

    torch's own Muon computes in bfloat16, which most CPUs only emulate, and takes no convolutions.
    """

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is None or weight.ndim < 2 or min(len(weight), weight[0].numel()) < _NARROWEST:
                        continue
                    momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                    self.state[weight].setdefault("step", torch.tensor(0.0))  # AdamW expects one when it loads
                    update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(
                        _orthogonal(update).reshape_as(weight), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5
                    )
                    weight.grad = None
        super().step()
        return loss
