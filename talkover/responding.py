"""Whether an agent should answer: the detector, on a transcript or a recording."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dialogue.obligation.adaptation import read_state
from dialogue.obligation.corpus import SHEET, Conversation, read_corpus, sheet_of
from dialogue.obligation.detector import Decision, Detector
from dialogue.speech.text import language_of
from talkbase.audio import Recording
from talkbase.errors import InputError, OptionError
from talkbase.formats import read_transcripts
from talkbase.formats.table import format_of
from talkbase.signal import Signal
from talkbase.transcript import Transcript
from talklab import sentences
from talkover.options import Options

if TYPE_CHECKING:
    from talkover.pipeline import Pipeline

log = logging.getLogger(__name__)

Source = Conversation | Transcript | Recording

_SHEETS = (".csv", ".tsv")


def read_written(path: Path) -> list[Conversation] | list[Transcript] | None:
    """The conversations of a transcript or a list of utterances, or None if `path` is neither by its name."""
    if sheet_of(path).suffix.lower() in _SHEETS and (not path.is_dir() or (path / SHEET).exists()):
        return read_corpus(path)
    if path.is_dir() or not format_of(path):
        return None
    return list(read_transcripts(path).values())


@dataclass(frozen=True)
class Responder:
    """`audio` and `visual` belong to the one conversation that it is then given."""

    detector: Detector
    options: Options
    audio: Path | None = None
    visual: Path | None = None

    def __post_init__(self) -> None:
        if not self._reads(self.options.language):
            raise OptionError(f"the detector knows only English, not {self.options.language!r}; train one, for --model")

    def _reads(self, language: str | None) -> bool:
        english = self.detector.adapter.model.design.sentences == sentences.DEFAULT
        return not english or language_of(language or "en") in ("en", "auto")

    @cached_property
    def pipeline(self) -> "Pipeline":
        from talkover.pipeline import Pipeline

        return Pipeline.of(self.options)

    @property
    def agents(self) -> list[str]:
        return list(self.options.given_roles)

    def decide(self, source: Source) -> list[Decision]:
        signal: Signal | None = None
        if isinstance(source, Recording):
            if self.audio:
                raise OptionError(f"--audio is for a transcript, and {source.source} is audio itself")
            source, hearing = self.pipeline.hear(source)
            signal = hearing.scene.mix
        if isinstance(source, Transcript):
            if source.segments and not self._reads(source.language):
                cause = f"is in the language {source.language!r}, and the detector knows only English"
                raise InputError(f"{source.recording}: {cause}; if that is misheard, give --language en")
            source = Conversation(source.recording, source.segments)
        source = replace(source, audio=self.audio or source.audio, visual=self.visual or source.visual)
        self.check_agents(source.id, {segment.speaker for segment in source.segments})
        return list(self.detector.decide(source, self.agents, signal))

    def check_agents(self, recording: str, speakers: Collection[str]) -> None:
        if self.agents and speakers and {*map(str.lower, speakers)}.isdisjoint(map(str.lower, self.agents)):
            log.warning("%s: the agent never speaks; the speakers are %s", recording, ", ".join(sorted(speakers)))


@contextmanager
def adapted(detector: Detector, state: Path | None, reset: bool = False) -> Iterator[Callable[[], None]]:
    """Go on from the file `state`, and save to it at the end. Gives a function that saves it in between."""

    def save() -> None:
        if state:
            detector.adapter.save(state)

    if state and state.exists():
        read_state(state)  # a reset must not overwrite some other file
        if not reset:
            detector.adapter.load(state)
    elif state and not state.parent.is_dir():
        raise InputError(f"{state}: there is no folder {state.parent}")
    save()
    try:
        yield save
    finally:
        save()
