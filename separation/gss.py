"""From an array's channels and the turns to a track for each talker.

The mixture model is fitted once for a block, and serves all its utterances. Each of those has a beamformer of its own.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from separation import stft
from separation.beamformers import BEAMFORMERS, normalized, output_power
from separation.blocks import GROUP, Block, even_parts, stretches
from separation.cacgmm import Mixture, guidance
from separation.hermitian import loaded, unpack
from separation.settings import Gss
from separation.timetable import Timetable
from talkbase.signal import Spool, runs
from talkbase.turns import Turn
from talklab.compute import Compute

_CONTEXT = 4.0  # seconds on each side of a block
_GUIDE_MARGIN, _MARGIN = 0.05, 0.1  # seconds round a turn in which its speaker may be heard, and is kept
_UTTERANCE = 8.0  # seconds; a longer turn has several beamformers, which follow a talker who moves
_FEWEST = 24  # frames; a briefer utterance takes its covariances from those round it too
_DOUBT = 0.1  # the prior, in the final masks, that someone talks outside their turns
_LOADING = 1e-5
_CLEARER = 2.0  # the factor in SNR for which a talker's reference channel is changed


class Utterance(NamedTuple):
    talker: int
    """Among the classes of the block."""
    frames: slice
    """Of the block."""


class Beams(NamedTuple):
    """What a band of frequencies gives for the U utterances of a block."""

    filters: Tensor
    """(F, U, D, reference)."""
    powers: Tensor
    """(3, U, reference): of the target at the microphone, of the target in the output, and of the rest there."""
    masks: Tensor
    """(F, K, T)."""


@dataclass(frozen=True)
class Separator:
    """`reference` is the channel that tracks are in phase with, if the user chose one."""

    settings: Gss
    compute: Compute
    reference: int | None = None

    @torch.inference_mode()
    def separate(
        self,
        array: Spool,
        turns: Sequence[Turn],
        guide: Sequence[Turn] | None = None,
        advance: Callable[[float], None] = lambda share: None,
    ) -> dict[str, Spool]:
        """Each speaker's track, which is silent outside their turns. `guide` may say more exactly when they talk."""
        kept, guiding = Timetable.of(turns, _MARGIN), Timetable.of(guide or turns, _GUIDE_MARGIN)
        tracks = {speaker: Spool.silence(1, array.length) for speaker in dict.fromkeys(kept.speakers)}
        references: dict[str, int] = {}
        for core, frames in stretches(array, self.settings.block, _CONTEXT, advance):
            wanted = kept.during(core)
            block = Block.read(array, frames, self.compute.device) if wanted else None
            if block and len(block.working):
                active = kept.during(frames) | guiding.during(frames)
                utterances = [
                    Utterance(list(active).index(speaker), slice(part.start, part.stop))
                    for speaker, talking in wanted.items()
                    for first, last in runs(talking) + core.start - frames.start
                    for part in even_parts(range(first, last), stft.frames_in(_UTTERANCE))
                ]
                beams = self._beams(block, guidance(list(active.values()), block.sounding), utterances)
                for speaker in wanted:
                    own = {i: u for i, u in enumerate(utterances) if u.talker == list(active).index(speaker)}
                    for utterance, channel, spectra in self._outputs(block, beams, own, references.get(speaker)):
                        stft.synthesize(spectra, frames.start + utterance.frames.start, tracks[speaker])
                        references[speaker] = channel
        return tracks

    def _outputs(
        self, block: Block, beams: Beams, utterances: Mapping[int, Utterance], before: int | None
    ) -> Iterator[tuple[Utterance, int, Tensor]]:
        """For one talker's utterances, by their numbers: the reference channel, and the (F, 1, T) spectra.

        They are as loud as that channel hears the talker. A change of channel would be heard, so it must be worth it.
        """
        heard, passed, leaked = beams.powers[:, list(utterances)].sum(1).cpu().numpy() + 1e-100
        merits = passed / leaked * [_CLEARER if channel == before else 1 for channel in block.working]
        merits[block.working == self.reference] = 1e100
        for index, utterance in utterances.items():
            column = int((merits * block.heard[:, utterance.frames].any(1).cpu().numpy()).argmax())
            filters = beams.filters[:, index, :, column] * (heard[column] / passed[column]) ** 0.5
            spectra = filters.conj()[:, None] @ block.working_spectra[..., utterance.frames]
            masks = beams.masks[:, utterance.talker, None, utterance.frames].clamp(min=self.settings.mask_floor)
            yield utterance, int(block.working[column]), spectra * masks

    def _beams(self, block: Block, activity: Tensor, utterances: Sequence[Utterance]) -> Beams:
        present = torch.stack([block.heard[:, utterance.frames].any(1) for utterance in utterances])
        work = partial(self._band, activity, utterances, present[:, None, :, None] & present[:, None, None])
        bands = block.map(work, self.compute)
        filters, powers, masks = zip(*bands, strict=True)
        return Beams(torch.cat(filters), torch.stack(powers).sum(0), torch.cat(masks))

    def _band(self, activity: Tensor, utterances: Sequence[Utterance], present: Tensor, spectra: Tensor) -> Beams:
        """`present` (U, 1, D, D) says which pairs of channels are there in each utterance."""
        mixture = Mixture.fit(spectra, activity, self.settings.em_iterations, GROUP)
        masks, sums = mixture.masks(activity.clamp(min=_DOUBT)), []
        for talker, own in utterances:
            margin = max(_FEWEST - (own.stop - own.start), 0) // 2
            frames = slice(max(own.start - margin, 0), own.stop + margin)
            mask = masks[:, talker, frames]
            sums.append(torch.stack([mask, 1 - mask], dim=1) @ mixture.products[..., frames].mT)
        target, rest = (unpack(torch.stack(sums, dim=1)) * present).unbind(2)
        rest = loaded(rest + _LOADING * target, _LOADING)
        filters = BEAMFORMERS[self.settings.beamformer](target, rest)
        if self.settings.normalize and self.settings.beamformer != "none":
            filters = normalized(filters, rest)
        powers = [target.diagonal(dim1=-2, dim2=-1).real, output_power(filters, target), output_power(filters, rest)]
        return Beams(filters.to(spectra.dtype), torch.stack(powers).sum(1), masks)
