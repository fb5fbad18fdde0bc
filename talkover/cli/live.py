"""`talkover live`."""

from typing import Annotated

import typer

from talkbase.errors import OptionError
from talkover.cli.failure import reported
from talkover.cli.following import follow, open_source
from talkover.cli.shared import MODELS, ROLES, option, shared_options, with_options


@with_options(
    *ROLES, *MODELS, "redact", "max_speakers", "voice", "channels", "language", "rules", "tone_model", "asr_model"
)
def live(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="- for PCM on standard input, a file, or a stream's address.")],
    words: Annotated[bool, typer.Option(help="Recognize words too, which takes most of a core.")] = True,
    speakers: Annotated[int | None, option("Speakers", "How many people will talk.")] = None,
    rate: Annotated[int | None, option("Input", "Of the PCM on standard input, in Hz.")] = None,
    encoding: Annotated[str, option("Input", "Its encoding: s16le, mulaw or alaw.")] = "s16le",
    interleaved: Annotated[int, option("Input", "Its number of channels.", metavar="N")] = 1,
    paced: Annotated[bool, option("Input", "Play a file at real speed, or else at once.", "--paced/--fast")] = True,
) -> None:
    """Follow a call as it happens: turns, words, tone and alerts, as JSON Lines on standard output."""
    with reported():
        options = shared_options(context)
        if interleaved < 1:
            raise OptionError("--interleaved must be 1 or more")
        if (source == "-") != (rate is not None):
            raise OptionError("PCM on standard input needs --rate, and no other source takes it")

        from talklab.compute import sharing_cores
        from talkover.analyst import Analyst
        from talkover.live.call import LiveCall
        from talkover.pipeline import Pipeline

        analyst = Analyst(Pipeline.of(options))
        analyst.load()
        analyst.pipeline.load(words)
        with sharing_cores():
            follow(
                open_source(source, rate, encoding, interleaved, paced), lambda *kind: LiveCall(analyst, *kind).events
            )
