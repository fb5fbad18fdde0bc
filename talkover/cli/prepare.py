"""`talkover prepare`: Kaldi data directories from a copy of a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from talkbase.corpora import corpus_names, prepare_corpus
from talkbase.errors import OptionError
from talkover.cli.failure import reported

_CHOICES = [*corpus_names(), "combine"]


def prepare(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help=f"One of {', '.join(_CHOICES)}.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE...", help="Your copy's folders and key files; for combine, data directories."),
    ] = None,
) -> None:
    """Turn your copy of a corpus into Kaldi data directories, or combine such directories."""
    from talkbase.kaldi import DataDirectory

    corpus = corpus.lower()
    with reported():
        if corpus not in _CHOICES:
            raise OptionError(f"there is no corpus {corpus!r}; choose from {', '.join(_CHOICES)}")
        if corpus != "combine":
            directories = prepare_corpus(corpus, sources or [])
        elif sources:
            directories = {"": DataDirectory.combine([DataDirectory.read(folder) for folder in sources])}
        else:
            raise OptionError("give the data directories to combine")
        for name, directory in directories.items():
            directory.write(output / name)
            speakers = {utterance.speaker for utterance in directory.utterances} - {None}
            spoken = f", {len(speakers)} speakers" if speakers else ""
            typer.echo(f"{output / name}: {len(directory.recordings)} recordings{spoken}", err=True)
