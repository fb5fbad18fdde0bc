"""`talkover tone`, `analyze` and `rank`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from talkover.cli import process
from talkover.cli.failure import reported
from talkover.cli.shared import BATCH, ROLES, Audio, Folder, shared_options, with_options

_CALLS = (*BATCH, *ROLES, "calls", "rules", "tone_model")


@with_options(*_CALLS)
def tone(context: typer.Context, audio: Audio, output: Folder) -> None:
    """How the customer sounds, over time and in all: ID.tone.json for each call. It needs no transcript."""
    with reported():
        options = shared_options(context)

        with process.unswept():
            from talkover.batch.calls import Toning

        process.run(context, partial(Toning, folder=output), options)


@with_options(*_CALLS, "redact", "language", "asr_model", "overlap")
def analyze(
    context: typer.Context,
    audio: Audio,
    output: Folder,
    words: Annotated[bool, typer.Option(help="Transcribe too. Tone, metrics and ranking need no words.")] = True,
    script: Annotated[Path | None, typer.Option(help="A text file of what the agent should say.")] = None,
) -> None:
    """Tone, conversation metrics and words: ID.analysis.json and ID.analysis.html for each call."""
    with reported():
        options = shared_options(context)

        with process.unswept():
            from talkover.batch.calls import Analyzing

        process.run(context, partial(Analyzing, folder=output), options)


def rank(
    folder: Annotated[Path, typer.Argument(help="The results of `talkover analyze`.")],
    top: Annotated[int | None, typer.Option(min=1, help="Only this many of the worst calls.")] = None,
    day: Annotated[str | None, typer.Option(help="Only the calls of a day: yesterday, today or YYYY-MM-DD.")] = None,
    csv: Annotated[Path | None, typer.Option("--csv", "--output", "-o", help="Write all columns to this file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    templates: Annotated[Path | None, typer.Option(help="Compare with these patterns of good calls.")] = None,
    marks: Annotated[Path | None, typer.Option(help="A CSV of your own judgement; agreement is reported.")] = None,
    learn: Annotated[Path | None, typer.Option(help="Learn templates from --marks, into this file.")] = None,
) -> None:
    """The analysed calls, worst first, each with its reasons."""
    with reported():
        from callscope.marks import Marks
        from callscope.patterns import Templates
        from callscope.table import analyses, of_day, ranked, row_of
        from talkbase.errors import InputError, OptionError
        from talkover.report.ranks import rank_table, write_ranks

        if learn and (templates or not marks):
            raise OptionError("--learn needs --marks, and takes the place of --templates")
        faults: list[InputError] = []
        judged, patterns = marks and Marks.read(marks), Templates.read(templates) if templates else Templates.default()
        if judged and learn:
            if learn.exists():  # only templates may be replaced
                Templates.read(learn)
            (patterns := judged.learn(analyses(folder, lambda _: None))).write(learn)
        calls = analyses(folder, faults.append)
        rows = ranked(row_of(analysis, patterns) for analysis in (calls if day is None else of_day(calls, day)))
        agreement = judged.agreement(rows) if judged else None
        if csv:
            write_ranks(rows[:top], csv)
        report = {"calls": rows[:top], "agreement": agreement and agreement._asdict()}
        text = json.dumps(report, ensure_ascii=False, indent=1) if as_json else rank_table(rows[:top], agreement)
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    for fault in faults:
        typer.echo(f"error: {fault}", err=True)
    if faults:
        raise typer.Exit(1)
