"""Beamformers from the (..., D, D) covariances of a target and of all else.

Each gives (..., D, D) filters: column r keeps the target in phase with what channel r hears of it.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from separation.hermitian import power, trace

_TINY = 1e-100


def mvdr(target: Tensor, noise: Tensor) -> Tensor:
    """Souden and others (2010): W = R / tr(R), for R = N^-1 T.

    That holds for a T of rank 1, which leaks and echoes spoil. The fourth power of R keeps little but its first rank.
    """
    ratio = torch.linalg.matrix_power(torch.linalg.solve(noise, target), 4)
    return ratio / (trace(ratio) + _TINY)


def gev(target: Tensor, noise: Tensor) -> Tensor:
    """Warsitz and Haeb-Umbach (2007): the w that maximizes w^H T w / w^H N w.

    Its scale and phase are free. With w^H N w = 1, the target's transfer function is N w, which settles them.
    """
    factor = torch.linalg.cholesky(noise)
    half = torch.linalg.solve_triangular(factor, target, upper=False)
    principal = torch.linalg.eigh(torch.linalg.solve_triangular(factor, half.mH, upper=False)).eigenvectors[..., -1:]
    return torch.linalg.solve_triangular(factor.mH, principal, upper=True) @ (factor @ principal).mH


def none(target: Tensor, noise: Tensor) -> Tensor:
    """The reference channel as it is."""
    return torch.eye(target.shape[-1], dtype=target.dtype, device=target.device).expand_as(target)


BEAMFORMERS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"mvdr": mvdr, "gev": gev, "none": none}


def output_power(filters: Tensor, covariance: Tensor) -> Tensor:
    """w^H C w for each column: (..., D)."""
    return torch.linalg.vecdot(filters, covariance @ filters, dim=-2).real


def normalized(filters: Tensor, noise: Tensor) -> Tensor:
    """Blind analytic normalization: each column times sqrt(w^H N N w / D) / (w^H N w)."""
    through = noise @ filters
    gains = power(through).mean(-2).sqrt() / (torch.linalg.vecdot(filters, through, dim=-2).real + _TINY)
    return filters * gains[..., None, :]
