"""Who said what, and when, even where people talk over each other."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from talkbase.errors import InputError, ModelError, OptionError, TalkoverError
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Diarization, Turn
from talkover.options import Options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from callscope.results import Analysis, Tone
    from dialogue.obligation.detector import Decision
    from talkbase.audio import Recording
    from talkbase.signal import Samples
    from talkbase.track import Track
    from talkover.pipeline import Pipeline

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
    "analyze",
    "diarize",
    "rank",
    "respond",
    "separate",
    "speak",
    "tone",
    "transcribe",
]


def transcribe(audio: "Audio", rate: int | None = None, **options: Any) -> Transcript:
    """Who said what in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    with _pipeline(Options(**options)) as pipeline:
        return pipeline.transcribe(_recording(audio, rate))


def diarize(audio: "Audio", rate: int | None = None, **options: Any) -> Diarization:
    """Who spoke when in a file, or in an array of samples at `rate`. The keywords are the fields of `Options`."""
    with _pipeline(Options(**options)) as pipeline:
        return pipeline.diarize(_recording(audio, rate))


def separate(audio: "Audio", rate: int | None = None, **options: Any) -> "dict[str, Track]":
    """Each speaker's track, from the same kinds of audio and with the same keywords."""
    with _pipeline(Options(**options).for_tracks()) as pipeline:
        return pipeline.separate(_recording(audio, rate))


def tone(audio: "Audio", rate: int | None = None, **options: Any) -> "Tone":
    """How the customer of a call sounds, from the same kinds of audio and with the same keywords."""
    from talkover.analyst import Analyst

    with _pipeline(Options(**options)) as pipeline:
        return Analyst(pipeline).tone(_recording(audio, rate))


def analyze(audio: "Audio", rate: int | None = None, **options: Any) -> "Analysis":
    """A call's tone, metrics and words, from the same kinds of audio and with the same keywords."""
    from talkover.analyst import Analyst

    with _pipeline(Options(**options)) as pipeline:
        return Analyst(pipeline).analyze(_recording(audio, rate))[0]


def rank(calls: "Iterable[Analysis]", templates: str | Path | None = None) -> list[dict[str, Any]]:
    """The rows of `talkover rank`, worst first."""
    from callscope.patterns import Templates
    from callscope.table import ranked, row_of

    patterns = Templates.default() if templates is None else Templates.read(Path(templates))
    return ranked(row_of(call, patterns) for call in calls)


def respond(
    source: "Transcript | Audio",
    rate: int | None = None,
    *,
    audio: str | Path | None = None,
    visual: str | Path | None = None,
    model: str | Path | None = None,
    threshold: float = 0.5,
    **options: Any,
) -> "list[Decision]":
    """Whether each utterance of a transcript, of its file or of audio is meant for the agent."""
    from dialogue.obligation.detector import Detector
    from talkover.responding import Responder, read_written

    files = (Path(file) if file else None for file in (audio, visual))
    responder = Responder(Detector.load(model, threshold), Options(**options), *files)
    if isinstance(source, str | Path) and (written := read_written(Path(source))) is not None:
        if len(written) != 1:
            raise InputError(f"{source}: holds {len(written)} conversations, and one is needed")
        return responder.decide(written[0])
    return responder.decide(source if isinstance(source, Transcript) else _recording(source, rate))


def speak(
    text: str, user_emotion: str | None = None, history: Iterable[Any] = (), **options: Any
) -> "tuple[Samples, int]":
    """An agent's answer as mono samples, and their rate. The arguments are those of `talkover.speaking.speak`."""
    from talkover import speaking

    return speaking.speak(text, user_emotion, history, **options)


@contextmanager
def _pipeline(options: Options) -> "Iterator[Pipeline]":
    from talklab.compute import sharing_cores
    from talkover.pipeline import Pipeline

    with sharing_cores():
        yield Pipeline.of(options)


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
