"""The `talkover` command. Its modules import heavy libraries only when a command runs."""

import atexit
import gc

import typer

from talkover.cli import analytics, bench, live, prepare, process, research, respond, rover, score, serve, speak, tune

app = typer.Typer(
    help="Who said what, and when.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.command()(process.transcribe)
app.command()(process.diarize)
app.command()(process.separate)
app.command()(analytics.tone)
app.command()(analytics.analyze)
app.command()(analytics.rank)
app.command()(live.live)
app.command()(respond.respond)
app.command()(speak.speak)
app.command()(serve.serve)
app.command()(rover.rover)
app.add_typer(score.app, name="score")
app.command()(prepare.prepare)
app.command(context_settings=research.OVERRIDES)(research.simulate)
app.command(context_settings=research.OVERRIDES)(research.train)
app.command()(research.average)
app.command()(tune.tune)
app.command()(bench.bench)


def main() -> None:
    """`app` in a process of its own. At its end, sweeping the objects of torch for garbage would only take time."""
    atexit.register(gc.freeze)
    app(prog_name="talkover")
