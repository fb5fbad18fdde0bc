"""`talkover score`: compare results with references."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from talkbase.transcript import Transcript
from talkbase.turns import Diarization
from talkover.cli.failure import reported

app = typer.Typer(help="Compare results with references.", no_args_is_help=True)

Result = TypeVar("Result", Diarization, Transcript)

Reference = Annotated[Path, typer.Option("--ref", help="The reference: a file, or a folder of them.")]
Hypothesis = Annotated[Path, typer.Option("--hyp", help="The system's output: a file, or a folder of them.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the bootstrap intervals.")]


@app.command()
def der(
    ref: Reference,
    hyp: Hypothesis,
    uem: Annotated[Path | None, typer.Option(help="The regions to score. Without it, whole recordings.")] = None,
    collar: Annotated[float, typer.Option(help="Seconds not scored on each side of a reference boundary.")] = 0.0,
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Do not score overlapped speech.")] = False,
    as_json: AsJson = False,
    seed: Seed = 0,
) -> None:
    """Who spoke when: DER with its three parts, JER, and the error in the speaker count."""
    from talkbase.formats import read_diarizations, read_uem, read_unscored
    from talkbase.scoring.der import score_diarization
    from talkbase.scoring.table import diarization_table

    with reported():
        regions = None if uem is None else read_uem(uem)
        spoken, found = read_diarizations(ref), read_diarizations(hyp)
        spoken, found = _unless_empty(ref, spoken, found), _unless_empty(hyp, found, spoken)
        report = score_diarization(spoken, found, regions, collar, skip_overlap, read_unscored(ref))
    _print(_json(report.as_json(seed)) if as_json else diarization_table(report, seed))


@app.command()
def wer(
    ref: Reference,
    hyp: Hypothesis,
    metrics: Annotated[str, typer.Option(help="Those to compute, with commas.")] = "wer,cpwer,tcpwer,orcwer",
    normalizer: Annotated[str, typer.Option(help="english, basic (for any language) or none.")] = "english",
    collar: Annotated[float, typer.Option(help="Seconds by which tcpWER lets a word be early or late.")] = 5.0,
    as_json: AsJson = False,
    seed: Seed = 0,
) -> None:
    """Who said what: WER, cpWER, tcpWER and ORC-WER."""
    from talkbase.formats import read_transcripts, read_unscored
    from talkbase.scoring.table import transcript_table
    from talkbase.scoring.wer import score_transcripts

    with reported():
        names = metrics.lower().replace(",", " ").split()
        spoken, found = read_transcripts(ref), read_transcripts(hyp)
        spoken, found = _unless_empty(ref, spoken, found), _unless_empty(hyp, found, spoken)
        report = score_transcripts(spoken, found, names, normalizer, collar, read_unscored(ref))
    _print(_json(report.as_json(seed)) if as_json else transcript_table(report, seed))


def _unless_empty(path: Path, results: dict[str, Result], other_side: Container[str]) -> dict[str, Result]:
    """An empty file reads as a silent recording named after it. That is one only if the other side knows the name."""
    placeholder = list(results) == [path.stem] and not results[path.stem].speakers and path.stem not in other_side
    return {} if placeholder else results


def _json(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def _print(text: str) -> None:
    """Write UTF-8, whatever the locale."""
    typer.echo(text.encode())
