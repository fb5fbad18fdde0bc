"""WPE on a whole recording, block by block."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from separation import stft
from separation.blocks import Block, stretches
from separation.settings import Gss
from separation.wpe import frame_weights, wpe
from talkbase.signal import Spool
from talklab.compute import Compute

_BLOCK = 60.0  # seconds
_BANDS = ((range(126), 1.0, 1), (range(126, 252), 0.8, 1), (range(252, stft.BINS), 0.4, 2))
"""Up to 2 kHz, to 4 kHz, and above: the bins, their share of the taps, and the step between the frames that count."""
_FRAMES_PER_WEIGHT = 8  # with fewer, the filter would predict the speech itself, and remove it
_LONGEST_FILTER = 96  # weights, over all channels; the work grows with their square


@torch.inference_mode()
def dereverberate(array: Spool, settings: Gss, compute: Compute, advance: Callable[[float], None]) -> Spool:
    if not settings.wpe_iterations:
        return array
    clean = Spool.silence(array.channels, array.length)
    for stretch in stretches(array, _BLOCK, (settings.taps + settings.delay) / stft.FRAME_RATE, advance):
        block = Block.read(array, stretch.frames, compute.device)
        weights = min(_LONGEST_FILTER, int(block.sounding.sum()) // _FRAMES_PER_WEIGHT)
        if len(block.working) and (longest := min(settings.taps, weights // len(block.working))):
            for bins, share, step in _BANDS:
                block.map(partial(_replace, block.sounding, math.ceil(share * longest), step, settings), compute, bins)
        if block.working_spectra is not block.spectra:
            block.spectra[:, block.working] = block.working_spectra
        block.spectra.index_fill_(2, (~block.sounding).nonzero()[:, 0], 0)
        stft.synthesize(block.spectra[..., stretch.inner], stretch.core.start, clean)
    return clean


def _replace(sounding: Tensor, taps: int, step: int, settings: Gss, spectra: Tensor) -> None:
    """All rounds but the last only give a power, for which half the taps and frames will do.

    Silent frames have no say: as the quietest they would have the most.
    """
    clean = spectra
    for size, stride in [(math.ceil(taps / 2), 2)] * (settings.wpe_iterations - 1) + [(taps, step)]:
        clean = wpe(spectra, frame_weights(clean) * sounding, size, settings.delay, stride)
    spectra.copy_(clean)
