"""The options that several commands take, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from talkbase.errors import OptionError
from talkbase.folders import files_below, is_media
from talkover.options import Channels, Methods, Options, Overlap

Command = Callable[..., None]
Audio = Annotated[list[Path], typer.Argument(help="Audio or video files, folders, or Kaldi data directories.")]
Folder = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder for the results.")]

COUNT = ("speakers", "min_speakers", "max_speakers")
ROLES = ("agent", "customer", "agent_channel", "agent_tone")
MODELS = ("diarization_model", "speaker_model", "device", "threads")
BATCH = (*COUNT, *MODELS, "voice", "rttm", "channels", "allow_pipes", "workers", "scheduler", "job")


def option(panel: str, help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, metavar=metavar)


def _declared(
    *,
    redact: Annotated[
        bool, typer.Option("--redact", help="Mask numbers and e-mail addresses, in text and in audio.")
    ] = False,
    agent: Annotated[
        list[str] | None, option("Roles", "This speaker is an agent. Repeatable.", metavar="LABEL")
    ] = None,
    customer: Annotated[
        list[str] | None, option("Roles", "This speaker is the customer. Repeatable.", metavar="LABEL")
    ] = None,
    agent_channel: Annotated[int | None, option("Roles", "The agent's channel, counted from 1.", metavar="N")] = None,
    agent_tone: Annotated[
        bool, option("Roles", "Write the agents' tone too, where the law allows it.", "--agent-tone")
    ] = False,
    speakers: Annotated[int | None, option("Speakers", "How many people talk. Estimated by default.")] = None,
    min_speakers: Annotated[int | None, option("Speakers", "At least this many.")] = None,
    max_speakers: Annotated[int | None, option("Speakers", "At most this many.")] = None,
    voice: Annotated[
        list[str] | None,
        option("Speakers", "Label FILE's voice NAME; or a folder of NAME.wav. Repeatable.", metavar="NAME=FILE"),
    ] = None,
    target: Annotated[
        Path | None, option("Speakers", "Label this voice target, and all others other.", metavar="FILE")
    ] = None,
    rttm: Annotated[Path | None, option("Speakers", "Use these turns and their speakers' names.")] = None,
    channels: Annotated[
        Channels, option("Input", "Mix the channels, or take them as parties or as an array.")
    ] = Channels.AUTO,
    join: Annotated[
        str | None, option("Input", "Take all files as the devices of one recording.", metavar="ID")
    ] = None,
    allow_pipes: Annotated[bool, option("Input", "Run the commands in a wav.scp.", "--allow-pipes")] = False,
    gss: Annotated[
        list[str] | None, option("Models", "A setting of the separation. Repeatable.", metavar="KEY=VALUE")
    ] = None,
    calls: Annotated[
        Path | None, option("Input", "A CSV of start times, agents and queues; by default those beside.")
    ] = None,
    language: Annotated[str | None, option("Input", "A code such as en or de. Detected by default.")] = None,
    rules: Annotated[Path | None, option("Models", "A YAML file of the rules for the call's score.")] = None,
    tone_model: Annotated[str | None, option("Models", "A checkpoint of `talkover train tone-heads`.")] = None,
    asr_model: Annotated[
        list[str] | None, option("Models", "A Whisper size, hub name, folder or checkpoint. Several vote.")
    ] = None,
    asr_weights: Annotated[
        str, option("Models", "Each recognizer's weight in the vote, with commas.", metavar="LIST")
    ] = "",
    nbest: Annotated[int, option("Models", "Search for this many readings, which all vote.")] = 1,
    diarization_model: Annotated[
        str | None, option("Models", "fast, a checkpoint, or the default's hub name or folder.")
    ] = None,
    speaker_model: Annotated[str | None, option("Models", "ge2e (the default), campplus, or a file or folder.")] = None,
    separator_model: Annotated[
        str | None, option("Models", "For one microphone: a checkpoint, or asteroid:MODEL.")
    ] = None,
    overlap: Annotated[
        Overlap, option("Models", "One microphone's overlap: separate it, and in auto use adapters.")
    ] = Overlap.AUTO,
    method: Annotated[
        Methods, option("Models", "Link windows, run the model on the whole, or only cluster.")
    ] = Methods.LINKED,
    thresholds: Annotated[Path | None, option("Models", "A file from `talkover tune`.")] = None,
    device: Annotated[str, option("Models", "auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, option("Models", "By default one for each core.")] = None,
    workers: Annotated[int | None, option("Cluster", "Use this many processes, or jobs.", metavar="N")] = None,
    scheduler: Annotated[str | None, option("Cluster", "slurm, sge, or a dask scheduler.", metavar="ADDRESS")] = None,
    job: Annotated[
        list[str] | None,
        option("Cluster", "Such as queue, cores, memory or walltime. Repeatable.", metavar="KEY=VALUE"),
    ] = None,
) -> None:
    """Only its signature is used. The help keeps its order."""


DECLARED = inspect.signature(_declared).parameters


def with_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these options after its own. It finds their values in its `typer.Context`."""
    added = [DECLARED[name] for name in sorted(set(names), key=list(DECLARED).index)]

    def extend(command: Command) -> Command:
        own = inspect.signature(command)

        @wraps(command)
        def extended(**values: object) -> None:
            command(**{name: values[name] for name in own.parameters})

        vars(extended)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *added])
        return extended

    return extend


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise OptionError(f"expected numbers parted by commas, not {text!r}") from None


def _samples(voice: str) -> list[tuple[str, Path]]:
    """Of NAME=FILE; or of a file or a folder of them, each named by its subfolder or else its stem."""
    name, _, file = voice.partition("=")
    if file:
        return [(name, Path(file).expanduser())]
    path = Path(voice).expanduser()
    files = list(filter(is_media, files_below(path) if voice and path.is_dir() else [path]))
    if not files or not path.exists():
        raise OptionError(f"--voice takes NAME=FILE, an audio file or a folder of them, and {voice!r} is none")
    return [((*file.relative_to(path).parts[:-1], file.stem)[0], file) for file in files]


def shared_options(context: typer.Context) -> Options:
    """The command's parameters that are fields of `Options`."""
    voices: dict[str, list[str]] = {}
    for name, path in chain.from_iterable(map(_samples, context.params.get("voice") or ())):
        name = name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        voices.setdefault(name.strip(), []).append(str(path))
    shared = {name: value for name, value in context.params.items() if name in Options.__dataclass_fields__}
    settings = (setting.partition("=") for setting in shared.get("gss") or ())
    shared["gss"] = {key.strip().lower().replace("-", "_"): value.strip().lower() for key, _, value in settings}
    shared["asr_weights"] = numbers(shared.get("asr_weights", ""))
    return Options(voices=voices, **shared)
