"""The `talkover` command. Its modules import heavy libraries only when a command runs."""

import typer

from talkover.cli import score

app = typer.Typer(help="Who said what, and when.", no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(score.app, name="score")
