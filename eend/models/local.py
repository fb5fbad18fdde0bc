"""What the linking pipeline asks of a local model."""

from abc import ABC, abstractmethod

from torch import Tensor, nn


class LocalModel(nn.Module, ABC):
    """An end-to-end diarizer of one window. Its speakers' order means nothing outside that window."""

    window: float
    """The seconds of audio that it should see at once."""

    frame_step: float
    """The seconds from one output frame to the next."""

    frame_offset: float
    """The time of the first output frame's centre."""

    @abstractmethod
    def activity(self, waveforms: Tensor) -> Tensor:
        """The probability that each speaker talks: (batch, sample) at 16 kHz to (batch, frame, speaker).

        The number of speakers may change from call to call, as it does with attractors.
        """
