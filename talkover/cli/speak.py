"""`talkover speak`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from talkbase.errors import OptionError
from talkbase.formats.source import decode_text
from talklab.logs import show_progress
from talkover.cli.failure import reported
from talkover.cli.shared import option, shared_options, with_options


@with_options("tone_model", "threads")
def speak(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="What the agent says, or - for UTF-8 text on standard input.")],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="A .wav, .flac, .ogg or .mp3 file.")],
    user_emotion: Annotated[str | None, option("Caller", "neutral, happy, sad or angry.")] = None,
    caller: Annotated[
        Path | None, option("Caller", "Take that emotion from this recording's tone.", metavar="AUDIO")
    ] = None,
    history: Annotated[
        Path | None, option("Caller", "The dialogue so far: a transcript, or a CSV of speaker, text and emotion.")
    ] = None,
    agent_label: Annotated[
        list[str] | None, option("Caller", "This speaker of the history is the agent. Repeatable.", metavar="LABEL")
    ] = None,
    emotion: Annotated[
        str | None, option("Agent", "neutral, happy, sad or calm. By default what suits the caller.")
    ] = None,
    language: Annotated[
        str | None, option("Agent", "Refuse a voice that speaks another than this, such as en.")
    ] = None,
    speaker: Annotated[str | None, option("Agent", "One of a checkpoint's speakers; by default its first.")] = None,
    tts_model: Annotated[
        str | None, option("Models", "A Piper voice's name or .onnx file, or a checkpoint of `talkover train tts`.")
    ] = None,
    vocoder_model: Annotated[
        Path | None, option("Models", "A checkpoint of `talkover train vocoder`; without it, Griffin-Lim.")
    ] = None,
) -> None:
    """Say a text in a manner that suits the caller's mood."""
    show_progress()
    with reported():
        from dialogue.speech import sound
        from dialogue.speech.conversation import AGENTS, read_history
        from talkover import speaking

        options = shared_options(context)
        sound.format_of(output)
        if caller and user_emotion is not None:
            raise OptionError("give --user-emotion or --caller, not both")
        lines = read_history(history, agent_label or AGENTS) if history else ()
        if caller:
            user_emotion = speaking.caller_emotion(caller, tone_model=options.tone_model, threads=options.threads)
        samples, rate = speaking.speak(
            _standard_input() if text == "-" else text,
            user_emotion,
            lines,
            emotion=emotion,
            language=language,
            tts_model=tts_model,
            vocoder_model=vocoder_model,
            speaker=speaker,
            threads=options.threads,
        )
        sound.write(output, samples, rate)
        typer.echo(f"{output}: {len(samples) / rate:.1f} s", err=True)


def _standard_input() -> str:
    return decode_text(sys.stdin.buffer.read(), "standard input")
