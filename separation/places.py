"""Where in the room a stretch of sound comes from, as a vector to compare with others of its recording."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from separation import stft
from separation.blocks import Block, stretches
from separation.hermitian import outer_products, power
from talkbase.signal import Spool
from talklab.compute import Compute

TELLING = slice(7, 319, 3)
"""Enough of the frequencies, from 150 Hz to 5 kHz, to tell where speech comes from."""

_BLOCK = 40.0  # seconds
_DIMENSION = 512
_COMPRESSION = 0.25  # the power of a channel's power that it is divided by, so that devices' gains matter little


@torch.inference_mode()
def describe_places(array: Spool, spans: NDArray[np.float64], compute: Compute) -> NDArray[np.float32]:
    """(span, dimension) unit vectors, for (span, 2) times: how their cross-spectra differ from the recording's.

    The room's echoes make those differ even between people who sit side by side.
    """
    edges = np.array([(stft.frames_in(start), stft.frames_in(end) + 1) for start, end in spans], np.intp).reshape(-1, 2)
    sums, weights = torch.zeros(len(spans), _DIMENSION), torch.zeros(len(spans), 1)
    for frames, _ in stretches(array, _BLOCK, 0, lambda share: None):
        inside = np.flatnonzero((edges[:, 0] < frames.stop) & (edges[:, 1] > frames.start))
        if len(inside):
            members = (edges[inside, :1] <= frames) & (edges[inside, 1:] > frames)
            spectra = Block.read(array, frames, compute.device).spectra[TELLING]
            pooled = partial(_pooled, torch.from_numpy(members).to(compute.device, torch.float32))
            products, counts = map(torch.cat, zip(*compute.map(pooled, spectra.split(16)), strict=True))
            sums[inside] += _folded(products.flatten(0, 1).T).cpu()
            weights[inside] += counts.sum(0).T.cpu()
    return torch.nn.functional.normalize(sums - weights * sums.sum(0) / (weights.sum() + 1e-9)).numpy()


def _pooled(members: Tensor, spectra: Tensor) -> tuple[Tensor, Tensor]:
    """Over the (span, T) members, the sums of the directions (F, D * D, span) and of their weights (F, 1, span).

    A bin counts in full where it is well above its frequency's usual level.
    """
    levels = power(spectra).sum(1, keepdim=True)
    weights = levels / (levels + levels.median(2, keepdim=True).values + 1e-30)
    even = spectra * (power(spectra) + 1e-30) ** -_COMPRESSION
    directions = outer_products(even * (weights / (power(even).sum(1, keepdim=True) + 1e-30)).sqrt())
    return directions @ members.T, weights @ members.T


def _folded(vectors: Tensor) -> Tensor:
    """Fewer numbers with about the same inner products: each is a sum of some, under random signs."""
    padded = torch.nn.functional.pad(vectors, (0, -vectors.shape[1] % _DIMENSION))
    signs = 2 * torch.randint(2, padded.shape[1:], generator=torch.Generator().manual_seed(0)) - 1
    return (padded * signs.to(vectors.device)).unflatten(1, (-1, _DIMENSION)).sum(1)
