"""`talkover respond`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talkbase.errors import InputError, OptionError
from talkbase.transcript import Transcript
from talkover.cli.failure import reported
from talkover.cli.following import Events, follow, open_source, print_events
from talkover.cli.shared import MODELS, option, shared_options, with_options

if TYPE_CHECKING:
    from talkbase.signal import Samples
    from talkover.responding import Responder, Source


@with_options(*MODELS, "agent", "speakers", "max_speakers", "voice", "language", "asr_model", "allow_pipes")
def respond(
    context: typer.Context,
    sources: Annotated[
        list[str], typer.Argument(help="Transcripts, CSV files of utterances, or audio; - for PCM on standard input.")
    ],
    audio: Annotated[Path | None, option("Input", "The audio of a transcript.")] = None,
    visual: Annotated[Path | None, option("Input", "A CSV of head pose, gaze, distance and faces by frame.")] = None,
    live: Annotated[bool, option("Input", "Follow a file or a stream's address as it plays.", "--live")] = False,
    rate: Annotated[int | None, option("Input", "Of the mono 16-bit PCM on standard input, in Hz.")] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="Respond from this probability.")] = 0.5,
    adapt: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Adapt to the place, and keep the state in this file.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget that state first.")] = False,
    model: Annotated[Path | None, option("Models", "A checkpoint of `talkover train obligation`.")] = None,
) -> None:
    """Whether each utterance is meant for the agent: a probability, as JSON Lines on standard output."""
    with reported():
        options, live = shared_options(context), live or any(s == "-" or "://" in s for s in sources)
        if ("-" in sources) != (rate is not None):
            raise OptionError("PCM on standard input needs --rate, and no other source takes it")
        if live and (audio or len(sources) > 1):
            raise OptionError("a live stream is the only source, and takes no --audio")
        if reset and not adapt:
            raise OptionError("--reset needs --adapt FILE")
        faults: list[Exception] = []

        def fail(error: Exception) -> None:
            faults.append(error)
            typer.echo(f"error: {error}", err=True)

        found = [] if live else _find(list(map(Path, sources)), context.params["allow_pipes"], fail)
        if (audio or visual) and len(found) > 1:
            raise OptionError(f"--audio and --visual are for one conversation, and there are {len(found)}")
        if live or found:
            from dialogue.obligation.detector import Detector
            from talklab.compute import sharing_cores
            from talkover.responding import Responder, adapted

            responder = Responder(Detector.load(model, threshold, adapting=bool(adapt)), options, audio, visual)
            with adapted(responder.detector, adapt, reset) as save, sharing_cores():
                if live:
                    _follow(responder, sources[0], rate, save)
                for source in found:
                    try:
                        id = source.recording if isinstance(source, Transcript) else source.id
                        about = {"type": "decision", "recording": id}
                        print_events(about | decision.to_dict() for decision in responder.decide(source))
                    except InputError as error:
                        fail(error)
    if faults:
        raise typer.Exit(1)


def _find(paths: list[Path], allow_pipes: bool, fail: Callable[[Exception], None]) -> "list[Source]":
    from talkover.batch.inputs import find_inputs
    from talkover.responding import read_written

    found: list[Source] = []
    recordings = []
    for path in paths:
        try:
            written = read_written(path)
        except InputError as error:
            fail(error)
        else:
            found += written or []
            recordings += [path] * (written is None)
    return found + [item.recording for item in find_inputs(recordings, allow_pipes, fail)]


def _follow(responder: "Responder", source: str, rate: int | None, save: Callable[[], None]) -> None:
    from talkover.live.decisions import LiveResponder

    def begin(rate: int, channels: int) -> Events:
        call = LiveResponder(responder, rate)

        def events(samples: "Samples", last: bool) -> Iterator[dict[str, Any]]:
            for event in call.events(samples, last):
                yield event
                if event["type"] == "decision":
                    save()

        return events

    responder.pipeline.load(words=True)
    follow(open_source(source, rate), begin)
