"""Dereverberation by weighted prediction error (Nakatani and others, 2010; Yoshioka and Nakatani, 2012)."""

import torch
from torch import Tensor

from separation.hermitian import loaded, power

_FLOOR = 1e-10  # of a frame's power, against the loudest
_LOADING = 1e-6  # what single precision leaves uncertain


def wpe(spectra: Tensor, taps: int, delay: int, iterations: int, guess: Tensor | None = None) -> Tensor:
    """x(t) = y(t) - G^H [y(t - delay), ..., y(t - delay - taps + 1)], where G minimizes the sum of |x|^2 / power(x).

    The first power(x) is that of a `guess`, or of y. Frames of zeros stay so, and have no say: as the quietest
    they would have the most.
    """
    bins, channels, frames = spectra.shape
    size = taps * channels
    padded = torch.nn.functional.pad(spectra, (taps + delay - 1, 0))
    stacked = spectra.new_empty(bins, taps + 1, channels, frames)
    stacked[:, :taps] = padded.unfold(2, frames, 1)[:, :, :taps].transpose(1, 2)
    stacked[:, taps] = spectra
    stacked = stacked.flatten(1, 2)
    past, weighted = stacked[:, :size], torch.empty_like(stacked[:, :size])
    clean, sounding = spectra if guess is None else guess, power(spectra).sum(1, keepdim=True) > 0
    for _ in range(iterations):
        level = power(clean).mean(1, keepdim=True)
        weights = sounding / level.clamp(min=_FLOOR * level.amax(2, keepdim=True) + 1e-30)
        conjugating = torch.stack([weights, -weights], dim=-1)
        torch.mul(torch.view_as_real(past), conjugating, out=torch.view_as_real(weighted))
        sums = (weighted @ stacked.mT).to(torch.complex128)
        filters = torch.linalg.solve(loaded(sums[..., :size], _LOADING), sums[..., size:])
        clean = torch.baddbmm(spectra, filters.mT.to(spectra.dtype), past, alpha=-1)
    return clean * sounding
