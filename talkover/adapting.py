"""The trainings that need a model of another package."""

from collections.abc import Sequence
from pathlib import Path

from callscope.training.clips import ToneData
from callscope.training.heads import HeadSettings, fit_heads
from callscope.training.task import ToneSettings, ToneTask
from separation.catalog import load_separator
from talkbase.signal import Samples, Signal
from talklab.compute import Compute
from talklab.training.task import Trainable
from talklab.whisper import full_name
from tsasr.catalog import load_recognizer
from tsasr.packing import Stretch
from tsasr.training.adapters import AdapterSettings, AdapterTask
from tsasr.transcription import Transcriber


class SeparatedAdapterTask(AdapterTask):
    """With the separator that the adapters are to follow."""

    def __init__(self, settings: AdapterSettings) -> None:
        super().__init__(settings, load_separator(settings.separator))
        if Path(settings.separator).is_file():
            self.sources = {**self.sources, "separator": Path(settings.separator)}


class TranscribedToneTask(ToneTask):
    def __init__(self, settings: ToneSettings) -> None:
        super().__init__(settings, recognize_clips)


class ToneHeads(Trainable):
    """A convex fit, which needs no epochs."""

    Settings, groups, package = HeadSettings, ToneTask.groups, ToneTask.package

    @classmethod
    def fit(cls, settings: HeadSettings) -> None:
        fit_heads(settings, recognize_clips)


def recognize_clips(clips: Sequence[Samples], data: ToneData) -> tuple[list[str], str]:
    """Each clip's words, and their language."""
    transcriber = Transcriber(load_recognizer(full_name(data.recognizer), Compute.choose()))
    sides = list(map(Signal.of, clips))
    stretches = [Stretch(0, side.duration, number) for number, side in enumerate(sides)]
    heard, language = transcriber.words(sides, stretches, data.language)
    return ["".join(word.text for word in words).strip() for words in heard], language or "en"
