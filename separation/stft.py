"""Spectra on one grid of frames for a whole recording, so that blocks can be read and added back in any order."""

import math

import torch
from torch import Tensor

from talkbase.signal import RATE, Spool, to_samples

SIZE, SHIFT = 1024, 256
FRAME_RATE = RATE / SHIFT
LOWEST = 2  # bins; those below hold a DC offset, and no speech

_FOLD = SIZE // SHIFT
_LEAD = SIZE - SHIFT  # samples by which frame 0 begins before the recording
_WINDOW = torch.hann_window(SIZE)
_DUAL = _WINDOW / _WINDOW.square().view(_FOLD, SHIFT).sum(0).repeat(_FOLD)
_CENTRE = _FOLD // 2 - 1  # the frame whose middle is at time 0


def frame_count(spool: Spool) -> int:
    return math.ceil((spool.length + _LEAD) / SHIFT)


def frames_in(seconds: float) -> int:
    return to_samples(seconds, FRAME_RATE)


def frame_at(seconds: float) -> int:
    return frames_in(seconds) + _CENTRE


def time_of(frame: float) -> float:
    return (frame - _CENTRE) / FRAME_RATE


def analyse(spool: Spool, frames: range, device: torch.device) -> Tensor:
    """The (F, D, T) spectra of these frames."""
    first = frames.start * SHIFT - _LEAD
    samples = torch.from_numpy(spool.padded(first, frames.stop * SHIFT)).to(device).contiguous()
    recorded = samples[:, max(-first, 0) : spool.length - first]
    recorded -= recorded.mean(1, keepdim=True)  # or a DC offset would click where the recording begins and ends
    spectra = torch.empty(SIZE // 2 + 1 - LOWEST, len(samples), len(frames), dtype=torch.complex64, device=device)
    for index, channel in enumerate(samples):
        spectra[:, index] = torch.fft.rfft(channel.unfold(0, SIZE, SHIFT) * _WINDOW.to(device))[:, LOWEST:].T
    return spectra


def synthesize(spectra: Tensor, first: int, spool: Spool) -> None:
    """Add to `spool` the sound of (F, D, T) spectra that begin at the frame `first`."""
    _, channels, count = spectra.shape
    samples = torch.zeros(channels, count + _FOLD - 1, SHIFT, device=spectra.device)
    for channel, spectrum in zip(samples, spectra.unbind(1), strict=True):
        frames = torch.fft.irfft(torch.nn.functional.pad(spectrum.T, (LOWEST, 0))) * _DUAL.to(spectra.device)
        for lag, part in enumerate(frames.split(SHIFT, dim=1)):
            channel[lag : lag + count] += part
    spool.add(first * SHIFT - _LEAD, samples.flatten(1).cpu().numpy())
