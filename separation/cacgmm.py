"""The complex angular central Gaussian mixture (Ito and others, 2016), guided by who may be talking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from separation.hermitian import outer_products, quadratic_forms, trace, unpack

_LOADING = 1e-5
_TINY = 1e-10


def guidance(talking: Sequence[NDArray[np.bool_]], sounding: Tensor) -> Tensor:
    """The (K, T) activity of talkers and of the noise class, which is always there. Silent frames are only its."""
    talkers = torch.from_numpy(np.stack(talking)).to(sounding.device) & sounding
    return torch.cat([talkers, torch.ones_like(sounding)[None]]).float()


@dataclass(frozen=True)
class Mixture:
    """A mixture that was fitted to some frequencies of a block."""

    products: Tensor
    """(F, D * D, T): the packed outer products y y^H."""
    log_densities: Tensor
    """(F, K, T): of each class, times its weight, and but for a term that all classes share."""

    @classmethod
    def fit(cls, spectra: Tensor, activity: Tensor, iterations: int, group: int = 1) -> "Mixture":
        """By EM, from even shares for the classes that the (K, T) `activity` allows, which guides each update too.

        All rounds but the last are on the middle one of each `group` of frequencies, whose shares the others take.
        """
        products, guide = outer_products(spectra), activity.log()
        powers, middle = products[:, : spectra.shape[1]].sum(1, keepdim=True) + 1e-30, slice(group // 2, None, group)
        shares = (activity / activity.sum(0)).expand(len(spectra) // group, -1, -1)
        weights = shares / powers[middle]
        for _ in range(iterations - 1):
            log_densities, forms = _update(products[middle], powers[middle], weights, shares.sum(2, keepdim=True))
            shares = _posteriors(log_densities.add_(guide))
            weights = shares / forms
        weights = (weights * powers[middle]).repeat_interleave(group, 0).div_(powers)
        counts = shares.sum(2, keepdim=True).repeat_interleave(group, 0)
        return cls(products, _update(products, powers, weights, counts)[0])

    def masks(self, priors: Tensor) -> Tensor:
        """(F, K, T): each class's share of each bin, under (K, T) priors."""
        return _posteriors(self.log_densities + priors.log())


def _update(products: Tensor, powers: Tensor, weights: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """The log densities det(B)^-1 (y^H B^-1 y)^-D, times `counts`, and those forms, for B = sum of weight y y^H."""
    sums = unpack(weights @ products.mT)
    channels = sums.shape[-1]
    sums /= trace(sums) + _TINY
    sums.diagonal(dim1=-2, dim2=-1).add_(_LOADING / channels)
    factors = torch.linalg.cholesky(sums)
    log_determinants = 2 * factors.diagonal(dim1=-2, dim2=-1).real.log().sum(-1, keepdim=True)
    # With a trace of 1 no form is below the power, but by rounding.
    forms = quadratic_forms(torch.cholesky_inverse(factors), products).clamp_(min=powers / 2)
    return torch.add((counts + _TINY).log() - log_determinants.float(), forms.log(), alpha=-channels), forms


def _posteriors(log_joint: Tensor) -> Tensor:
    """The least shares are raised, since subnormal numbers are slow."""
    shares = log_joint.sub_(log_joint.amax(1, keepdim=True)).clamp_(min=-30).exp_()
    return shares.div_(shares.sum(1, keepdim=True))
