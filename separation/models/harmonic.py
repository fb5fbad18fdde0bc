"""A separator that follows two pitches, and masks each voice's harmonics.

A plain masking network takes hours of a CPU to discover harmonics. This one is given them: it rates every pitch, picks
one for each talker, draws their combs, and learns only what those leave open.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from separation.models.pitch import CANDIDATES, HARMONICS, Harmonics, combs
from talkbase.signal import RATE
from talklab.activity import FRAME_RATE, Activity
from talklab.layers import Attention, GatedConvolution, ResidualBiLstm

_SHIFT = RATE // FRAME_RATE
_FINE, _POOLED, _POOL = 160, 40, 4  # each bin up to 4 kHz, and groups of bins above
_REFINED = 96  # bins
_BANDS = 40
_CHANNELS = 16


class Masking(NamedTuple):
    spectra: Tensor
    """(batch, frame, bin), of the mixture."""
    logits: Tensor
    """(batch, frame, bin): the log odds of the first talker against the second."""
    pitches: Tensor
    """(batch, frame, talker, candidate) log chances."""


def _triangles(centres: Tensor, reaches: Tensor) -> Tensor:
    """(bin, centre) weights that sum to 1."""
    weights = (1 - (torch.arange(_FINE)[:, None] - centres).abs() / reaches).clamp(min=0)
    return weights / weights.sum(0)


class Harmonic(nn.Module):
    window: Tensor
    combs: Tensor
    bands: Tensor
    smoothing: Tensor
    leaning: Tensor

    def __init__(self, width: int = 192, cells: int = 128) -> None:
        super().__init__()
        self.harmonics = Harmonics()
        self.sieve, self.rate = nn.Linear(HARMONICS, _CHANNELS), nn.Linear(_CHANNELS, 3)
        self.pitch_bias = nn.Parameter(torch.zeros(CANDIDATES * _CHANNELS))
        self.contours = nn.ModuleList(nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=d, dilation=d) for d in (1, 2))
        self.hear, self.hint = nn.Linear(3 * CANDIDATES + _FINE + _POOLED, width), nn.Embedding(len(Activity), width)
        nn.init.normal_(self.hint.weight, std=0.2)
        self.tracker = nn.Sequential(
            *(GatedConvolution(width), ResidualBiLstm(width, cells), GatedConvolution(width)),
            *(Attention(width, 3), GatedConvolution(width), nn.LayerNorm(width)),
        )
        self.choose = nn.Linear(width, 2 * CANDIDATES)
        self.compare = nn.Linear(2 * CANDIDATES + 4 * _BANDS + _POOLED, width)
        self.masker = nn.Sequential(
            GatedConvolution(width), ResidualBiLstm(width, cells), GatedConvolution(width), nn.LayerNorm(width)
        )
        self.draw = nn.Linear(width, 4 * _FINE + _POOLED)
        self.refiner = nn.Sequential(
            *(nn.Conv2d(5, _CHANNELS, 3, padding=1), nn.SiLU()),
            *(nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=(1, 2), dilation=(1, 2)), nn.SiLU()),
        )
        self.correct = nn.Linear(_CHANNELS, 1)
        edges = torch.linspace(1, _FINE**0.5, _BANDS + 2).square()
        constants = {
            "window": torch.hann_window(2 * _SHIFT).sqrt(),
            "combs": combs(torch.arange(_FINE) * FRAME_RATE / 2),
            "bands": _triangles(edges[1:-1], 3 + (edges[2:] - edges[:-2]) / 2),
            "smoothing": _triangles(torch.arange(_FINE), torch.tensor(8)),
            # The first talker starts out as the lower voice, which spares training the search for an order.
            "leaning": torch.from_numpy(np.outer([1, -1], np.linspace(1, -1, CANDIDATES))).float(),
        }
        for name, constant in constants.items():
            self.register_buffer(name, constant, persistent=False)

    def analyse(self, waveforms: Tensor) -> Tensor:
        """(..., sample) to (..., frame, bin), without the highest bin."""
        frames = functional.pad(waveforms, (_SHIFT, _SHIFT)).unfold(-1, 2 * _SHIFT, _SHIFT)
        return torch.fft.rfft(frames * self.window)[..., :-1]

    def masking(self, waveforms: Tensor, activity: Tensor) -> Masking:
        """For (batch, sample) of unit power, and (batch, frame) classes. There is a frame at each end."""
        spectra = self.analyse(waveforms)
        magnitudes = (spectra.real.square() + spectra.imag.square()).sqrt()
        logs = (magnitudes + 1e-2).log()
        logs = (logs - logs.mean(1, keepdim=True)) / 2
        fine, pooled = logs[..., :_FINE], logs[..., _FINE:].unflatten(2, (_POOLED, _POOL)).mean(3)

        salience, traits = self._rate_pitches(waveforms)
        heard = self.hear(torch.cat([5 * (salience.softmax(2) + 1e-4).sqrt(), traits, fine, pooled], 2))
        hidden = self.tracker(heard + self.hint(activity))
        pitches = (salience[:, :, None] + self.choose(hidden).unflatten(2, (2, -1)) + self.leaning).log_softmax(3)
        drawn = pitches.exp() @ self.combs

        roots = magnitudes[:, :, None, :_FINE].sqrt()
        fits = 4 * ((drawn * roots) @ self.bands) / (roots @ self.bands + 0.1)
        envelopes = (((drawn + 1).square() * roots) @ self.bands / 1.5 + 0.1).log() / 2
        evidence = torch.cat([4 * (pitches / 2).exp(), fits, envelopes], 3).flatten(2)
        hidden = self.masker(hidden + self.compare(torch.cat([evidence, pooled], 2)))
        bias, first, second, peaks, high = self.draw(hidden).split(_FINE, 2)
        low = bias + (first + 1.5) * drawn[:, :, 0] - (second + 1.5) * drawn[:, :, 1]
        low = low + peaks * (fine - fine @ self.smoothing)

        planes = torch.stack([p[..., :_REFINED] for p in (low / 2, *drawn.unbind(2), fine, roots[:, :, 0] / 2 - 1)], 3)
        correction = self.correct(self.refiner(planes.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))[..., 0]
        logits = torch.cat([low[..., :_REFINED] + correction, low[..., _REFINED:], high.repeat_interleave(_POOL, 2)], 2)
        return Masking(spectra, logits.float(), pitches.float())

    def _rate_pitches(self, waveforms: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, frame, candidate) salience, and two more numbers for each candidate."""
        maps = functional.silu(self.sieve(self.harmonics(waveforms)) + self.pitch_bias.view(CANDIDATES, -1))
        maps = maps.permute(0, 3, 1, 2)
        for layer in self.contours:
            maps = maps + functional.silu(layer(maps))
        rated = self.rate(maps.permute(0, 2, 3, 1))
        return 4 * rated[..., 0], rated[..., 1:].flatten(2)

    def forward(self, waveforms: Tensor, activity: Tensor) -> Tensor:
        """(batch, sample) and (batch, frame) classes to (batch, talker, sample), which add up to the mixture."""
        level = waveforms.square().mean(1, keepdim=True).sqrt().clamp(min=1e-8)
        whole = functional.pad(waveforms / level, (0, -waveforms.shape[1] % _SHIFT))
        frames = torch.arange(whole.shape[1] // _SHIFT + 1, device=activity.device).clamp(max=activity.shape[1] - 1)
        spectra, logits, _ = self.masking(whole, activity[:, frames])
        early, late = (torch.fft.irfft(spectra * logits.sigmoid(), 2 * _SHIFT) * self.window).chunk(2, 2)
        first = (late[:, :-1] + early[:, 1:]).flatten(1)[:, : waveforms.shape[1]] * level
        return torch.stack([first, waveforms - first], 1)
