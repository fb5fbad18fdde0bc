"""Dereverberation by weighted prediction error (Nakatani and others, 2010; Yoshioka and Nakatani, 2012)."""

import torch
from torch import Tensor

from separation.hermitian import loaded

_FLOOR = 0.1  # of a frequency's mean power; without it, a few quiet frames would decide the filter
_LOADING = 1e-6  # what single precision leaves uncertain


def frame_weights(guess: Tensor) -> Tensor:
    """(F, T): one over the power of a `guess` at the clean spectra, which the frequencies next to each help to tell."""
    own = torch.linalg.vector_norm(torch.view_as_real(guess.mT).flatten(2), dim=2).square_()
    powers = own + torch.cat([own[:1], own[:-1]]) + torch.cat([own[1:], own[-1:]])
    return 1 / (powers + (_FLOOR * powers.mean(1, keepdim=True) + 1e-30))


def wpe(spectra: Tensor, weights: Tensor, taps: int, delay: int, step: int = 1) -> Tensor:
    """x(t) = y(t) - G^H [y(t - delay), ..., y(t - delay - taps + 1)], where G minimizes the weighted sum of |x|^2.

    That sum is over every `step`-th frame.
    """
    _, channels, frames = spectra.shape
    padded = torch.nn.functional.pad(spectra.mT, (0, 0, taps + delay - 1, 0))
    now, past = padded[:, -frames:], padded.flatten(1).unfold(1, taps * channels, channels)[:, :frames].contiguous()
    weighted = past[:, ::step].conj_physical()
    torch.view_as_real(weighted).flatten(2).mul_(weights[:, ::step, None])
    own, crossed = ((weighted.mT @ other[:, ::step]).to(torch.complex128) for other in (past, now))
    filters = torch.linalg.solve(loaded(own, _LOADING), crossed).to(spectra.dtype)
    return torch.baddbmm(now, past, filters, alpha=-1).mT
