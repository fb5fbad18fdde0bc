"""WPE on a whole recording, block by block."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from separation import stft
from separation.blocks import Block, even_parts, widened
from separation.settings import Gss
from separation.wpe import wpe
from talkbase.signal import Spool
from talklab.compute import Compute

_BLOCK = 60.0  # seconds
_LOW, _HIGH_SHARE = 256, 0.5  # above so many bins, 4 kHz, this share of the taps does as well
_FRAMES_PER_WEIGHT = 8  # with fewer, the filter would predict the speech itself, and remove it
_LONGEST_FILTER = 96  # weights, over all channels; the work grows with their square


@torch.inference_mode()
def dereverberate(array: Spool, settings: Gss, compute: Compute, advance: Callable[[float], None]) -> Spool:
    if not settings.wpe_iterations:
        return array
    clean, everything = Spool.silence(array.channels, array.length), range(stft.frame_count(array))
    for core in even_parts(everything, stft.frames_in(_BLOCK)):
        frames = widened(core, settings.taps + settings.delay, everything)
        block = Block.read(array, frames, compute.device)
        weights = min(_LONGEST_FILTER, int(block.sounding.sum()) // _FRAMES_PER_WEIGHT)
        longest = min(settings.taps, weights // max(len(block.working), 1))
        for bins, taps in ((range(_LOW), longest), (range(_LOW, len(block.spectra)), math.ceil(_HIGH_SHARE * longest))):
            if taps and len(block.working):
                block.map(partial(_replace, block, taps, settings), taps * len(block.working), compute, bins)
        stft.synthesize(block.spectra[..., core.start - frames.start :][..., : len(core)], core.start, clean)
        advance(len(core) / len(everything))
    return clean


def _replace(block: Block, taps: int, settings: Gss, band: slice, spectra: Tensor) -> None:
    """All rounds but the last only give a power, for which half the taps will do."""
    guess = wpe(spectra, math.ceil(taps / 2), settings.delay, settings.wpe_iterations - 1)
    block.spectra[band, block.working] = wpe(spectra, taps, settings.delay, 1, guess)
