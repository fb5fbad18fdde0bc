"""What a target-speaker model is given."""

from typing import NamedTuple

import torch
from torch import Tensor

from talklab.activity import SWAPPED

TAIL = 0.5
"""The seconds of silence that end every window."""
ANCHOR = 256
"""The length of the embedded speaker encoder's embedding."""


class Cues(NamedTuple):
    own: Tensor
    """(batch, sample): the wanted talker, as far as a separator could free them."""
    rest: Tensor
    """(batch, sample): the mixture less that."""
    activity: Tensor
    """(batch, frame) classes, as seen from the wanted talker."""
    anchors: Tensor
    """(batch, ANCHOR) unit embeddings of the target's voice, or zeros where there is none."""
    other: Tensor
    """(batch,): whether the wanted talker is the one who is not the target. That is the auxiliary output."""
    channels: Tensor
    """(batch, channel, sample) of an array; there may be no channel."""

    def swapped(self) -> "Cues":
        """Those that ask for the other talker, from the same anchors."""
        activity = torch.tensor(SWAPPED, device=self.activity.device)[self.activity]
        return Cues(self.rest, self.own, activity, self.anchors, ~self.other, self.channels)

    def with_others(self) -> "Cues":
        """A batch of twice the size: the targets, and then the others."""
        return Cues(*map(torch.cat, zip(self, self.swapped(), strict=True)))
