"""The `talkover` command. Its modules import heavy libraries only when a command runs."""

import typer

from talkover.cli import bench, process, score

app = typer.Typer(
    help="Who said what, and when.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.command()(process.transcribe)
app.command()(process.diarize)
app.add_typer(score.app, name="score")
app.command()(bench.bench)
