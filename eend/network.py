"""What every EEND model is: an encoder of frames, and a head that finds speakers in them."""

from abc import ABC, abstractmethod
from typing import Self

from torch import Tensor, nn

from eend.layers.heads import Head


class Network(nn.Module, ABC):
    """An end-to-end diarizer of a window or a whole recording. Its speakers' order means nothing outside that.

    The constructor's parameters are the model's settings. Each has a type and a default that JSON can hold.
    """

    head: Head

    frame_step: float
    """The seconds from one output frame to the next."""

    frame_offset: float = 0.0
    """The time of the first output frame's centre."""

    window: float = 10.0
    """The seconds that it sees at once when windows are linked: the length of its training examples."""

    @abstractmethod
    def forward(self, waveforms: Tensor) -> Tensor:
        """(batch, sample) at 16 kHz to (batch, frame, width) embeddings."""

    def activity(self, waveforms: Tensor) -> Tensor:
        """The probability that each speaker talks: (batch, sample) to (batch, frame, speaker).

        The number of speakers may change from call to call, as it does with attractors.
        """
        return self.head.activity(self(waveforms))

    def for_inference(self) -> Self:
        """Itself, made faster where a model knows how. It may then no longer learn or be saved."""
        return self

    def losses(self, waveforms: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """The terms of the loss, for (batch, frame, speaker) labels."""
        return self.head.losses(self(waveforms), labels)
