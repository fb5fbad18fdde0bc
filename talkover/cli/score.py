"""`talkover score`: compare results with references."""

import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from talkbase.errors import InputError
from talkbase.transcript import Transcript
from talkbase.turns import Diarization
from talkover.cli.failure import reported

app = typer.Typer(help="Compare results with references.", no_args_is_help=True)

Result = TypeVar("Result", Diarization, Transcript)

Reference = Annotated[Path, typer.Option("--ref", help="The reference: a file, a folder of them, or a data directory.")]
Hypothesis = Annotated[Path, typer.Option("--hyp", help="The system's output: a file, or a folder of them.")]
FromFirstTurn = Annotated[
    bool, typer.Option("--from-first-turn", help="Do not score what comes before a recording's first reference turn.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the bootstrap intervals.")]


@app.command()
def der(
    ref: Reference,
    hyp: Hypothesis,
    uem: Annotated[Path | None, typer.Option(help="The regions to score. Without it, whole recordings.")] = None,
    collar: Annotated[float, typer.Option(help="Seconds not scored on each side of a reference boundary.")] = 0.0,
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Do not score overlapped speech.")] = False,
    from_first_turn: FromFirstTurn = False,
    as_json: AsJson = False,
    seed: Seed = 0,
) -> None:
    """Who spoke when: DER with its three parts, JER, and the error in the speaker count."""
    from talkbase.formats import read_diarizations, read_uem
    from talkbase.scoring.der import score_diarization
    from talkbase.scoring.table import diarization_table

    with reported():
        regions = None if uem is None else read_uem(uem)
        spoken, found = _reference_turns(ref), read_diarizations(hyp)
        spoken, found = _unless_empty(ref, spoken, found), _unless_empty(hyp, found, spoken)
        unscored = _unscored(ref, spoken if from_first_turn else {})
        report = score_diarization(spoken, found, regions, collar, skip_overlap, unscored)
    _print(_json(report.as_json(seed)) if as_json else diarization_table(report, seed))


@app.command()
def wer(
    ref: Reference,
    hyp: Hypothesis,
    metrics: Annotated[str, typer.Option(help="Those to compute, with commas.")] = "wer,cpwer,tcpwer,orcwer",
    normalizer: Annotated[str, typer.Option(help="english, basic (for any language) or none.")] = "english",
    collar: Annotated[float, typer.Option(help="Seconds by which tcpWER lets a word be early or late.")] = 5.0,
    from_first_turn: FromFirstTurn = False,
    as_json: AsJson = False,
    seed: Seed = 0,
) -> None:
    """Who said what: WER, cpWER, tcpWER and ORC-WER."""
    from talkbase.formats import read_transcripts
    from talkbase.scoring.table import transcript_table
    from talkbase.scoring.wer import score_transcripts

    with reported():
        names = metrics.lower().replace(",", " ").split()
        spoken, found = _reference_words(ref), read_transcripts(hyp)
        spoken, found = _unless_empty(ref, spoken, found), _unless_empty(hyp, found, spoken)
        unscored = _unscored(ref, {id: said.diarization for id, said in spoken.items() if from_first_turn})
        report = score_transcripts(spoken, found, names, normalizer, collar, unscored)
    _print(_json(report.as_json(seed)) if as_json else transcript_table(report, seed))


@app.command()
def separation(
    ref: Annotated[Path, typer.Option(help="Each speaker alone: a folder of ID/SPEAKER.flac or ID-SPEAKER.flac.")],
    hyp: Annotated[Path, typer.Option(help="The separated tracks: a folder in either layout, or one recording's.")],
    rttm: Annotated[Path | None, typer.Option(help="Score each of these turns by itself, not whole tracks.")] = None,
    as_json: AsJson = False,
    seed: Seed = 0,
) -> None:
    """How clean each speaker's track is: SDR and SI-SDR, in dB."""
    from talkbase.scoring.separation import score_separation
    from talkbase.scoring.separation_table import separation_table

    with reported():
        report = score_separation(ref, hyp, None if rttm is None else _reference_turns(rttm))
    _print(_json(report.as_json(seed)) if as_json else separation_table(report, seed))


def _reference_turns(path: Path) -> dict[str, Diarization]:
    from talkbase.formats import read_diarizations

    if not ((path / "wav.scp").is_file() and (path / "utt2spk").is_file()):
        return read_diarizations(path)
    from talkbase.kaldi import read_conversations

    return read_conversations(path).diarizations()


def _reference_words(path: Path) -> dict[str, Transcript]:
    from talkbase.formats import read_transcripts

    if not ((path / "wav.scp").is_file() and (path / "text").is_file()):
        return read_transcripts(path)
    from talkbase.kaldi import DataDirectory

    data = DataDirectory.read(path)
    try:
        return data.transcripts()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _unscored(path: Path, late_starters: Mapping[str, Diarization]) -> dict[str, list[tuple[float, float]]]:
    """What the reference marks as unscored, and the time before the first turn of each of `late_starters`."""
    from talkbase.formats import read_unscored

    unscored = read_unscored(path)
    for id, spoken in late_starters.items():
        if spoken.turns and spoken.turns[0].start > 0:
            unscored.setdefault(id, []).insert(0, (0.0, spoken.turns[0].start))
    return unscored


def _unless_empty(path: Path, results: dict[str, Result], other_side: Container[str]) -> dict[str, Result]:
    """An empty file reads as a silent recording named after it. That is one only if the other side knows the name."""
    placeholder = list(results) == [path.stem] and not results[path.stem].speakers and path.stem not in other_side
    return {} if placeholder else results


def _json(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def _print(text: str) -> None:
    """Write UTF-8, whatever the locale."""
    typer.echo(text.encode())
