"""What transcription asks of a recognizer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from talkbase.signal import Samples
from talkbase.transcript import Word

if TYPE_CHECKING:
    from tsasr.models.cues import Cues


class Heard(NamedTuple):
    """Each clip's words, timed from the clip's start, and the language that they were read in.

    A word's text begins with a blank where one stands before it, so that the texts join as they are. Each group of
    a number such as 555-0199 comes as a word, since Whisper runs one person's digits into another's.
    """

    words: list[list[Word]]
    language: str | None


def continues_number(before: str, text: str) -> bool:
    return before.endswith("-") and before[-2:-1].isdigit() and text[:1].isdigit()


def mean_confidence(words: Sequence[Word]) -> float:
    return sum(word.confidence or 0 for word in words) / max(len(words), 1)


class Recognizer(ABC):
    window: float
    """The seconds of audio that it takes at once."""

    languages: Sequence[str]
    """The codes of the languages that it knows; none where the model does not say."""

    batch = 8
    """How many windows it is given at once."""

    hears_arrays = False
    """Whether `for_targets` is also for an array's tracks, where it is given the channels."""

    @abstractmethod
    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        """Recognize clips at 16 kHz. With no `language`, one is detected for all of them."""

    def for_targets(self) -> "TargetRecognizer | None":
        """The same model as it hears one talker of two, if it can. It is loaded when first asked for."""
        return None


class TargetRecognizer(ABC):
    window: float
    """The seconds of audio that it takes at once."""

    @abstractmethod
    def padded(self, seconds: float) -> float:
        """The length to which a clip of that length is filled up with silence."""

    @abstractmethod
    def recognize_targets(self, cues: "Cues", seconds: Sequence[float], language: str | None) -> Heard:
        """The wanted talker's words in each item, whose first `seconds` hold sound."""
