"""Part the speakers of a data directory into two."""

from pathlib import Path
from typing import Annotated

import typer

from talkbase.kaldi import DataDirectory


def main(
    source: Path,
    kept: Path,
    held: Path,
    last: Annotated[int, typer.Option(help="Hold out this many: those with the highest numbers.")] = 0,
    every: Annotated[int, typer.Option(help="Or the last of every so many.")] = 2,
) -> None:
    data = DataDirectory.read(source)
    speakers = sorted({u.speaker or u.id for u in data.utterances}, key=lambda name: (len(name), name))
    chosen = speakers[-last:] if last else speakers[every - 1 :: every]
    if not 0 < len(chosen) < len(speakers):
        raise SystemExit(f"error: {source}: has {len(speakers)} speakers, too few to part in this way")
    data.subset(speakers=set(speakers) - set(chosen)).write(kept)
    data.subset(speakers=chosen).write(held)


if __name__ == "__main__":
    typer.run(main)
