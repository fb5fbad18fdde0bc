"""The complex angular central Gaussian mixture (Ito and others, 2016), guided by who may be talking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from separation.hermitian import loaded, outer_products, power, quadratic_forms, trace, unpack

_LOADING = 1e-5
_TINY = 1e-10


def guidance(talking: Sequence[NDArray[np.bool_]], sounding: Tensor) -> Tensor:
    """The (K, T) activity of talkers and of the noise class, which is always there. Silent frames are only its."""
    talkers = torch.from_numpy(np.stack(talking)).to(sounding.device) & sounding
    return torch.cat([talkers, torch.ones_like(sounding)[None]]).float()


@dataclass(frozen=True)
class Mixture:
    """A mixture that was fitted to some frequencies of a block."""

    directions: Tensor
    """(F, D * D, T): the packed outer products of the unit vectors z = y / |y|."""
    powers: Tensor
    """(F, 1, T): |y|^2."""
    log_densities: Tensor
    """(F, K, T): of each class, times its weight."""

    @classmethod
    def fit(cls, spectra: Tensor, activity: Tensor, iterations: int) -> "Mixture":
        """By EM, from even shares for the classes that the (K, T) `activity` allows, which guides each update too.

        The density is det(B)^-1 (z^H B^-1 z)^-D, and an update is B = sum of posterior z z^H / (z^H B^-1 z).
        """
        powers, channels = power(spectra).sum(1, keepdim=True), spectra.shape[1]
        directions = outer_products(spectra * (powers + 1e-30).rsqrt())
        floor, guide = _TINY * torch.eye(channels, device=spectra.device), activity.log()
        shares = weights = (activity / activity.sum(0)).expand(len(spectra), -1, -1)
        for iteration in range(1, iterations + 1):
            sums = unpack(weights @ directions.mT)
            factors = torch.linalg.cholesky(loaded(sums / (trace(sums) + _TINY), _LOADING) + floor)
            log_determinants = 2 * factors.diagonal(dim1=-2, dim2=-1).real.log().sum(-1, keepdim=True)
            # With a trace of 1 no form is below 1, but for a frame of zeros.
            forms = quadratic_forms(torch.cholesky_inverse(factors), directions).clamp_(min=0.5)
            offsets = (shares.sum(2, keepdim=True) + _TINY).log() - log_determinants.float()
            log_densities = torch.add(offsets, forms.log(), alpha=-channels)
            if iteration < iterations:
                shares = _posteriors(log_densities + guide)
                weights = shares / forms
        return cls(directions, powers, log_densities)

    def masks(self, priors: Tensor) -> Tensor:
        """(F, K, T): each class's share of each bin, under (K, T) priors."""
        return _posteriors(self.log_densities + priors.log())


def _posteriors(log_joint: Tensor) -> Tensor:
    """The least shares are raised, since subnormal numbers are slow."""
    shares = log_joint.sub_(log_joint.amax(1, keepdim=True)).clamp_(min=-30).exp_()
    return shares.div_(shares.sum(1, keepdim=True))
