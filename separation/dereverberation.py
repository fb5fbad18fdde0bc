"""WPE on a whole recording, block by block."""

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
        if taps := min(settings.taps, weights // max(len(block.working), 1)):
            block.map(partial(_replace, block, taps, settings), taps * len(block.working), compute)
        stft.synthesize(block.spectra[..., core.start - frames.start :][..., : len(core)], core.start, clean)
        advance(len(core) / len(everything))
    return clean


def _replace(block: Block, taps: int, settings: Gss, band: slice, spectra: Tensor) -> None:
    block.spectra[band, block.working] = wpe(spectra, taps, settings.delay, settings.wpe_iterations)
