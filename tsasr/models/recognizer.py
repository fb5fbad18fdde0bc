"""What transcription asks of a recognizer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from talkbase.signal import Samples
from talkbase.transcript import Word


class Heard(NamedTuple):
    """Each clip's words, timed from the clip's start, and the language that they were read in.

    A word's text begins with a blank where one stands before it, so that the texts join as they are.
    """

    words: list[list[Word]]
    language: str


class Recognizer(ABC):
    window: float
    """The seconds of audio that it takes at once."""

    languages: Sequence[str]
    """The codes of the languages that it knows."""

    @abstractmethod
    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        """Recognize clips at 16 kHz. With no `language`, one is detected for all of them."""
