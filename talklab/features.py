"""Spectral features."""

import numpy as np
import torch
from torch import Tensor, nn

from talkbase.signal import RATE

FRAME_RATE = 100
_FFT_SIZE = 400
_CACHED = 4 * RATE  # samples whose spectra fit a CPU's cache


def _slaney_filters(bands: int, highest: float) -> Tensor:
    """Triangles of equal area on Slaney's mel scale, linear to 1 kHz and logarithmic above: (bin, band)."""
    knee, log_step = 15.0, np.log(6.4) / 27
    mels = np.linspace(0, knee + np.log(highest / 1000) / log_step, bands + 2)
    edges = 1000 * np.where(mels < knee, mels / knee, np.exp((mels - knee) * log_step))
    bins = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE)
    triangles = [np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(bands)]
    return torch.tensor(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), dtype=torch.float32)


class MelPower(nn.Module):
    """Mel-band power of centred 25 ms frames every 10 ms, as Whisper and GE2E both take it."""

    filters: Tensor
    """(2 * bin, band), for the squares of the real and imaginary parts."""
    window: Tensor

    def __init__(self, bands: int, highest: float = RATE / 2) -> None:
        super().__init__()
        self.register_buffer("filters", _slaney_filters(bands, highest).repeat_interleave(2, 0), persistent=False)
        self.register_buffer("window", torch.hann_window(_FFT_SIZE), persistent=False)

    def forward(self, waveforms: Tensor) -> Tensor:
        """(..., sample) to (..., frame, band)."""
        rows = waveforms[None].flatten(0, -2)
        parts = rows.split(_CACHED // (rows.shape[1] + 1) + 1 if rows.is_cpu else len(rows))
        powers = torch.cat([self._powers(part) for part in parts])
        return powers.reshape(*waveforms.shape[:-1], *powers.shape[1:])

    def _powers(self, waveforms: Tensor) -> Tensor:
        padded = nn.functional.pad(waveforms, (_FFT_SIZE // 2, _FFT_SIZE // 2))
        spectra = torch.fft.rfft(padded.unfold(-1, _FFT_SIZE, RATE // FRAME_RATE) * self.window)
        with torch.autocast(waveforms.device.type, enabled=False):  # half precision cannot hold the range of powers
            return torch.view_as_real(spectra).square().flatten(-2) @ self.filters
