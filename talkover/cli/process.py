"""`talkover transcribe` and `talkover diarize`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from talkbase.errors import OptionError
from talkover.cli.failure import reported
from talkover.options import Channels, Methods, Options


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, metavar=metavar)


Audio = Annotated[list[Path], typer.Argument(help="Audio or video files, folders, or Kaldi data directories.")]
Folder = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder for the results.")]
Speakers = Annotated[int | None, _option("Speakers", "How many people talk. Estimated by default.")]
MinSpeakers = Annotated[int | None, _option("Speakers", "At least this many.")]
MaxSpeakers = Annotated[int | None, _option("Speakers", "At most this many.")]
Voice = Annotated[list[str] | None, _option("Speakers", "Label FILE's voice NAME. Repeatable.", metavar="NAME=FILE")]
Rttm = Annotated[Path | None, _option("Speakers", "Use these turns and their speakers' names.")]
ChannelUse = Annotated[Channels, _option("Input", "Mix the channels, or take each as one party's.")]
AllowPipes = Annotated[bool, _option("Input", "Run the commands in a wav.scp.", "--allow-pipes")]
Language = Annotated[str | None, _option("Input", "A code such as en or de. Detected by default.")]
AsrModel = Annotated[str | None, _option("Models", "A Whisper size, hub name or folder.")]
DiarizationModel = Annotated[str | None, _option("Models", "fast, a checkpoint, or the default's hub name or folder.")]
SpeakerModel = Annotated[str | None, _option("Models", "ge2e (the default), campplus, or a file or folder.")]
Method = Annotated[Methods, _option("Models", "Link windows, run the model on the whole, or only cluster.")]
Thresholds = Annotated[Path | None, _option("Models", "A file from `talkover tune`.")]
Device = Annotated[str, _option("Models", "auto, cpu, cuda or cuda:N.")]
Threads = Annotated[int | None, _option("Models", "By default one for each core.")]


def transcribe(
    context: typer.Context,
    audio: Audio,
    output: Folder,
    formats: Annotated[
        str, typer.Option(help="With commas, from json, txt, html, rttm, stm, ctm, srt, vtt, seglst, textgrid.")
    ] = "json,txt,html",
    speakers: Speakers = None,
    min_speakers: MinSpeakers = None,
    max_speakers: MaxSpeakers = None,
    voice: Voice = None,
    rttm: Rttm = None,
    channels: ChannelUse = Channels.AUTO,
    allow_pipes: AllowPipes = False,
    language: Language = None,
    asr_model: AsrModel = None,
    diarization_model: DiarizationModel = None,
    speaker_model: SpeakerModel = None,
    method: Method = Methods.LINKED,
    thresholds: Thresholds = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Who said what: a transcript and a page that plays it, for each recording."""
    from talkbase.formats import SUFFIXES

    with reported():
        chosen, known = formats.lower().replace(",", " ").split(), [*SUFFIXES, "html"]
        if not chosen or not set(chosen) <= set(known):
            raise OptionError(f"--formats takes a list from {', '.join(known)}, not {formats!r}")
        _run(audio, output, chosen, shared_options(context), allow_pipes)


def diarize(
    context: typer.Context,
    audio: Audio,
    output: Folder,
    speakers: Speakers = None,
    min_speakers: MinSpeakers = None,
    max_speakers: MaxSpeakers = None,
    voice: Voice = None,
    rttm: Rttm = None,
    channels: ChannelUse = Channels.AUTO,
    allow_pipes: AllowPipes = False,
    diarization_model: DiarizationModel = None,
    speaker_model: SpeakerModel = None,
    method: Method = Methods.LINKED,
    thresholds: Thresholds = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Who spoke when: an RTTM file for each recording."""
    with reported():
        _run(audio, output, [], shared_options(context), allow_pipes)


def shared_options(context: typer.Context) -> Options:
    """The command's parameters that are fields of `Options`."""
    voices: dict[str, list[str]] = {}
    for voice in context.params.get("voice") or ():
        name, _, file = voice.encode("utf-8", "surrogateescape").partition(b"=")
        if not file:
            raise OptionError(f"--voice takes NAME=FILE, not {voice!r}")
        path = Path(voice.partition("=")[2]).expanduser()
        voices.setdefault(name.decode("utf-8", "replace").strip(), []).append(str(path))
    shared = {name: value for name, value in context.params.items() if name in Options.__dataclass_fields__}
    return Options(voices=voices, **shared)


def _run(audio: list[Path], folder: Path, formats: list[str], options: Options, allow_pipes: bool) -> None:
    from talkover.batch.runner import run_batch
    from talkover.cli.progress import progress_bar

    with progress_bar() as progress:
        tally = run_batch(audio, folder, formats, options, allow_pipes, progress)
        summary = f"{tally.written} done, {tally.current} up to date, {tally.failed} failed"
        logging.getLogger(__name__).info("%s: %s", folder, summary)
    if tally.failed:
        raise typer.Exit(1)
