"""The `talkover` command. Its modules import heavy libraries only when a command runs."""

import typer

app = typer.Typer(help="Who said what, and when.", no_args_is_help=True, pretty_exceptions_enable=False)
