"""`talkover transcribe`, `diarize` and `separate`."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from talkbase.errors import OptionError
from talkover.cli.failure import reported
from talkover.cli.shared import BATCH, Audio, Folder, shared_options, with_options
from talkover.cluster.placement import Placement
from talkover.options import Options

Formats = Annotated[
    str, typer.Option(help="With commas, from json, txt, html, rttm, stm, ctm, srt, vtt, seglst, textgrid.")
]
_TALK = (*BATCH, "target", "join", "gss", "thresholds")
_WORDS = ("redact", "language", "asr_model", "separator_model", "overlap")


@with_options(*_TALK, *_WORDS, "asr_weights", "nbest", "method")
def transcribe(context: typer.Context, audio: Audio, output: Folder, formats: Formats = "json,txt,html") -> None:
    """Who said what: a transcript and a page that plays it, for each recording."""
    with reported():
        chosen, options = chosen_formats(formats, "html"), shared_options(context)

        with unswept():
            from talkover.batch.tasks import Transcribing

        run(context, partial(Transcribing, folder=output, formats=chosen), options)


@with_options(*_TALK, "method")
def diarize(context: typer.Context, audio: Audio, output: Folder) -> None:
    """Who spoke when: an RTTM file for each recording."""
    with reported():
        options = shared_options(context)

        with unswept():
            from talkover.batch.tasks import Diarizing

        run(context, partial(Diarizing, folder=output), options)


@with_options(*_TALK, *_WORDS)
def separate(context: typer.Context, audio: Audio, output: Folder) -> None:
    """Each talker alone, from one microphone or an array: a folder of FLAC files for each recording."""
    with reported():
        options = shared_options(context)

        with unswept():
            from talkover.batch.tasks import Separating

        run(context, partial(Separating, folder=output), options.for_tracks())


@contextmanager
def unswept() -> Iterator[None]:
    """For importing torch, whose objects all stay: the garbage collector passes over them, now and later."""
    fresh = "torch" not in sys.modules and gc.isenabled()
    if fresh:
        gc.disable()
    try:
        yield
    finally:
        if fresh:
            gc.freeze()
            gc.enable()


def chosen_formats(text: str, *more: str) -> list[str]:
    from talkbase.formats import SUFFIXES

    chosen, known = text.lower().replace(",", " ").split(), [*SUFFIXES, *more]
    if not chosen or not set(chosen) <= set(known):
        raise OptionError(f"--formats takes a list from {', '.join(known)}, not {text!r}")
    return chosen


def run(context: typer.Context, task: "partial[Any]", options: Options) -> None:
    from talkover.batch.runner import run_batch
    from talkover.cli.progress import progress_bar

    audio, allow_pipes, join = (
        list(map(Path, context.params["audio"])),
        context.params["allow_pipes"],
        context.params.get("join"),
    )
    if join is not None and not join.strip():
        raise OptionError("--join needs an id for the recording")
    placement = Placement(context.params["workers"], context.params["scheduler"], context.params["job"] or ())
    with progress_bar() as progress:
        tally = run_batch(audio, task, options, progress, allow_pipes, join, placement.work)
        summary = f"{tally.written} done, {tally.current} up to date, {tally.failed} failed"
        logging.getLogger(__name__).info("%s: %s", task.keywords["folder"], summary)
    if tally.failed:
        raise typer.Exit(1)
