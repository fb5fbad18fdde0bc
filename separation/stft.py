"""Spectra on one grid of frames for a whole recording, so that blocks can be read and added back in any order."""

import math

import numpy as np
import torch
from torch import Tensor

from talkbase.signal import RATE, Spool, to_samples

SIZE, SHIFT = 1024, 512
FRAME_RATE = RATE / SHIFT
LOWEST = 3  # bins; those below hold a DC offset, and no speech
BINS = SIZE // 2 + 1 - LOWEST

_WINDOW = torch.hann_window(SIZE).sqrt()  # its squares add up to 1, so it serves both ways
_AT_ONCE = 64  # frames, which a CPU's cache holds


def frames_of(spool: Spool) -> range:
    """Frame 0 has its middle at time 0."""
    return range(math.ceil(spool.length / SHIFT) + 1)


def frames_in(seconds: float) -> int:
    return to_samples(seconds, FRAME_RATE)


def analyse(spool: Spool, frames: range, device: torch.device) -> Tensor:
    """The (F, D, T) spectra of these frames. In memory, each frame's channels lie together."""
    first, window = (frames.start - 1) * SHIFT, _WINDOW.to(device)
    samples = torch.from_numpy(spool.padded(first, frames.stop * SHIFT)).to(device).contiguous()
    recorded = samples[:, max(-first, 0) : spool.length - first]
    recorded -= recorded.mean(1, keepdim=True)  # or a DC offset would click where the recording begins and ends
    # NumPy asks for huge pages, which fill faster.
    spectra = torch.from_numpy(np.empty((BINS, len(frames), len(samples)), np.complex64)).to(device)
    pieces = samples.unfold(1, SIZE, SHIFT).transpose(0, 1).split(_AT_ONCE)
    for part, piece in zip(spectra.split(_AT_ONCE, 1), pieces, strict=True):
        windowed = torch.mul(piece, window, out=piece.new_empty(piece.shape))
        windowed.addcmul_(windowed.sum(2, keepdim=True), window / -window.sum())  # a constant would leak into all bins
        part.copy_(torch.fft.rfft(windowed)[..., LOWEST:].permute(2, 0, 1))
    return spectra.mT


def synthesize(spectra: Tensor, first: int, spool: Spool) -> None:
    """Add to `spool` the sound of (F, D, T) spectra that begin at the frame `first`."""
    rising, falling = _WINDOW.to(spectra.device).split(SHIFT)
    for index, part in enumerate(spectra.permute(2, 1, 0).split(_AT_ONCE)):
        frames = torch.fft.irfft(torch.nn.functional.pad(part, (LOWEST, 0)))
        samples = torch.nn.functional.pad(frames[..., :SHIFT] * rising, (0, 0, 0, 0, 0, 1))
        samples[1:].addcmul_(frames[..., SHIFT:], falling)
        spool.add((first + index * _AT_ONCE - 1) * SHIFT, samples.mT.flatten(0, 1).T.cpu().numpy())
