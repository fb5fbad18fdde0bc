"""How a command reports a failure."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from talkbase.errors import OptionError, TalkoverError


@contextmanager
def reported() -> Iterator[None]:
    """Print an error that the user can act on, and exit: 2 for a wrong call, otherwise 1."""
    try:
        yield
    except (TalkoverError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2 if isinstance(error, OptionError) else 1) from None
