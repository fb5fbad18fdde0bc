"""Who said what, and when, even where people talk over each other."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from talkbase.errors import InputError, ModelError, OptionError, TalkoverError
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Diarization, Turn
from talkover.options import Options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from talkbase.audio import Recording

__all__ = [
    "Diarization",
    "InputError",
    "ModelError",
    "OptionError",
    "Options",
    "Segment",
    "TalkoverError",
    "Transcript",
    "Turn",
    "Word",
    "diarize",
    "transcribe",
]


def transcribe(audio: "str | Path | ArrayLike | Recording", rate: int | None = None, **options: Any) -> Transcript:
    """Who said what in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    from talkover.pipeline import Pipeline

    return Pipeline.of(Options(**options)).transcribe(_recording(audio, rate))


def diarize(audio: "str | Path | ArrayLike | Recording", rate: int | None = None, **options: Any) -> Diarization:
    """Who spoke when in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    from talkover.pipeline import Pipeline

    return Pipeline.of(Options(**options)).diarize(_recording(audio, rate))


def _recording(audio: "str | Path | ArrayLike | Recording", rate: int | None) -> "Recording":
    from talkbase.audio import Recording

    if isinstance(audio, Recording):
        return audio
    if isinstance(audio, str | Path):
        return Recording.from_file(audio)
    if rate is None:
        raise OptionError("an array needs its sample rate, as in rate=16000")
    return Recording.from_array(audio, rate)
