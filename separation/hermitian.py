"""Hermitian matrices as D * D real numbers, so that sums of outer products and quadratic forms are real products.

The order is the diagonal, the real parts of each diagonal above it, and then their imaginary parts.
"""

import math
from functools import cache

import torch
from torch import Tensor


def power(spectra: Tensor) -> Tensor:
    return torch.addcmul(spectra.real.square(), spectra.imag, spectra.imag)


def outer_products(spectra: Tensor) -> Tensor:
    """(F, D, T) to each frame's packed y y^H: (F, D * D, T)."""
    bins, channels, frames = spectra.shape
    real, imag = spectra.real.contiguous(), spectra.imag.contiguous()
    packed, row, pairs = real.new_empty(bins, channels**2, frames), 0, channels * (channels - 1) // 2
    for offset in range(channels):
        size = channels - offset
        a, b, c, d = real[:, :size], imag[:, :size], real[:, offset:], imag[:, offset:]
        torch.mul(a, c, out=packed[:, row : row + size]).addcmul_(b, d)
        if offset:
            torch.mul(b, c, out=packed[:, row + pairs : row + pairs + size]).addcmul_(a, d, value=-1)
        row += size
    return packed


@cache
def _basis(channels: int, device: torch.device) -> Tensor:
    """(packed, D * D * 2): the matrix that each packed number stands for, in real and imaginary parts."""
    above = [(row, row + offset) for offset in range(1, channels) for row in range(channels - offset)]
    entries = [(d, d, 1) for d in range(channels)] + [(*place, unit) for unit in (1, 1j) for place in above]
    basis = torch.zeros(channels**2, channels, channels, dtype=torch.complex128)
    for matrix, (row, column, value) in zip(basis, entries, strict=True):
        matrix[row, column], matrix[column, row] = value, value.conjugate()
    return torch.view_as_real(basis).flatten(1).to(device)


def unpack(packed: Tensor) -> Tensor:
    """(..., D * D) to (..., D, D), in double precision."""
    channels = math.isqrt(packed.shape[-1])
    parts = packed.double() @ _basis(channels, packed.device)
    return torch.view_as_complex(parts.unflatten(-1, (channels, channels, 2)))


def quadratic_forms(matrices: Tensor, packed: Tensor) -> Tensor:
    """y^H A y as (F, K, T), for (F, K, D, D) matrices A and the `outer_products` of y."""
    parts = torch.view_as_real(matrices.resolve_conj()).flatten(-3)
    return (parts @ _basis(matrices.shape[-1], packed.device).T).float() @ packed


def trace(matrices: Tensor) -> Tensor:
    """(..., D, D) to (..., 1, 1)."""
    return matrices.diagonal(dim1=-2, dim2=-1).real.sum(-1)[..., None, None]


def loaded(matrices: Tensor, share: float) -> Tensor:
    """With that share of the diagonal's mean added to it, which keeps even a matrix of zeros invertible."""
    size = matrices.shape[-1]
    return matrices + (share / size * trace(matrices) + 1e-30) * torch.eye(size, device=matrices.device)
