"""Sound laid out by pitch: each candidate's harmonics, and the comb that they make in a spectrum."""

import math

import torch
from torch import Tensor, nn

from talkbase.signal import RATE
from talklab.activity import FRAME_RATE

CANDIDATES = 96
"""From 60 to 420 Hz, in steps of 2 %."""
HARMONICS = 24
"""The first twelve, and the valley below each."""

_WINDOW, _PADDED = 768, 2048  # samples
_TEACHING_BINS = 384  # up to 3 kHz
_PITCHES = 60 * 7 ** torch.linspace(0, 1, CANDIDATES)


def combs(frequencies: Tensor) -> Tensor:
    """(candidate, frequency): 1 on a harmonic and -1 between two, fading where pitch is too coarse to place them."""
    harmonic = frequencies / _PITCHES[:, None]
    return torch.where(harmonic < 0.5, -1.0, torch.cos(2 * math.pi * harmonic) * torch.exp(-((harmonic / 16) ** 2)))


def _prime_kernels() -> Tensor:
    """(bin, candidate), as in SWIPE' (Camacho and Harris, 2008): prime harmonics do not reward a lower octave."""
    frequencies = torch.arange(_TEACHING_BINS) * RATE / _PADDED
    harmonic = frequencies[:, None] / _PITCHES
    distances = (harmonic[..., None] - torch.tensor([1, 2, 3, 5, 7, 11, 13])).abs()
    lobes = (0.5 * (distances < 0.25) + 0.5 * (distances < 0.75)).sum(-1)
    kernels = torch.cos(2 * math.pi * harmonic) * lobes / (frequencies[:, None] + 30).sqrt()
    return kernels / kernels.clamp(min=0).norm(dim=0)


class Harmonics(nn.Module):
    window: Tensor
    bins: Tensor
    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        frequencies = _PITCHES[:, None] * torch.arange(1, HARMONICS + 1) / 2
        self.register_buffer("window", torch.hann_window(_WINDOW), persistent=False)
        self.register_buffer("bins", (frequencies * _PADDED / RATE).round().long().flatten(), persistent=False)
        self.register_buffer("kernels", _prime_kernels(), persistent=False)

    def _powers(self, waveforms: Tensor, bins: int) -> Tensor:
        frames = nn.functional.pad(waveforms, (_WINDOW // 2, _WINDOW // 2)).unfold(-1, _WINDOW, RATE // FRAME_RATE)
        spectra = torch.fft.rfft(frames * self.window, _PADDED)[..., :bins]
        return spectra.real.square() + spectra.imag.square()

    def forward(self, waveforms: Tensor) -> Tensor:
        """(batch, sample) of unit power to (batch, frame, candidate, harmonic) compressed magnitudes."""
        compressed = self._powers(waveforms, int(self.bins[-1]) + 1).pow(0.2) * 0.7 - 1
        return compressed.flatten(0, 1).index_select(1, self.bins).view(len(waveforms), -1, CANDIDATES, HARMONICS)

    def pitch(self, waveforms: Tensor) -> Tensor:
        """(..., sample) of one voice to (..., frame, candidate) chances, whose sum is 0 where it is not voiced."""
        roots = self._powers(waveforms, _TEACHING_BINS).sqrt().sqrt()
        loudness = roots.norm(dim=-1, keepdim=True)
        strength = roots @ self.kernels / (loudness + 1e-3)
        best = strength.amax(-1, keepdim=True)
        voiced = (best / 0.15 - 0.7).clamp(0, 1) * (loudness / 30).clamp(max=1)
        return (25 * strength / (best.abs() + 1e-6)).softmax(-1) * voiced
