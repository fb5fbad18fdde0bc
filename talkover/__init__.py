"""Who said what, and when, even where people talk over each other."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from talkbase.errors import InputError, ModelError, OptionError, TalkoverError
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Diarization, Turn
from talkover.options import Options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from talkbase.audio import Recording
    from talkbase.track import Track

    Audio = str | Path | Sequence[str | Path] | ArrayLike | Recording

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
    "separate",
    "transcribe",
]


def transcribe(audio: "Audio", rate: int | None = None, **options: Any) -> Transcript:
    """Who said what in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    from talkover.pipeline import Pipeline

    return Pipeline.of(Options(**options)).transcribe(_recording(audio, rate))


def diarize(audio: "Audio", rate: int | None = None, **options: Any) -> Diarization:
    """Who spoke when in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    from talkover.pipeline import Pipeline

    return Pipeline.of(Options(**options)).diarize(_recording(audio, rate))


def separate(audio: "Audio", rate: int | None = None, **options: Any) -> "dict[str, Track]":
    """Each speaker's track, from the same kinds of audio and with the same keywords."""
    from talkover.pipeline import Pipeline

    return Pipeline.of(Options(**options).for_tracks()).separate(_recording(audio, rate))


def _recording(audio: "Audio", rate: int | None) -> "Recording":
    from talkbase.audio import Recording
    from talkbase.devices import Devices

    if isinstance(audio, Recording):
        return audio
    if isinstance(audio, str | Path):
        return Recording.from_file(audio)
    if isinstance(audio, list | tuple) and audio and all(isinstance(file, str | Path) for file in audio):
        parts = list(map(Recording.from_file, audio))
        return Devices.join(parts, parts[0].id)
    if rate is None:
        raise OptionError("an array needs its sample rate, as in rate=16000")
    return Recording.from_array(cast("ArrayLike", audio), rate)
