"""Separation beside the plain method in `tests/`, for time and SDR: `python -m tools.bench_gss RTTM SOURCES AUDIO...`.

SOURCES holds each talker's dry speech as ID-SPEAKER.flac or ID/SPEAKER.flac. Times leave out reading and writing files.
The seconds and their ratio are CPU time, which other programs on the machine hardly change.
"""

import runpy
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from threadpoolctl import threadpool_limits

from separation.dereverberation import dereverberate
from separation.gss import Separator
from separation.settings import Gss
from talkbase.audio import Recording
from talkbase.formats import read_diarizations
from talkbase.scoring.separation import sdr
from talkbase.signal import Spool
from talkbase.turns import Turn
from talklab.compute import Compute

_SHORTEST = 0.5  # seconds; in a shorter turn, the SDR's filter would fit anything


def main(
    rttm: Path,
    sources: Path,
    audio: list[Path],
    every: Annotated[int, typer.Option(help="Score every so many turns, and scale the plain method's time.")] = 1,
    threads: int = 1,
) -> None:
    enhance = runpy.run_path(str(Path(__file__).parents[1] / "tests/separation/plain.py"))["enhance"]
    compute = Compute.choose(threads=threads)
    torch.set_num_threads(threads)
    print("| recording | plain, s | fast, s | ratio | times real time | plain SDR | fast SDR | not normalized |")
    print("|---" * 8 + "|")
    for recording in map(Recording.from_file, audio):
        array, turns = recording.load(), read_diarizations(rttm)[recording.id].turns
        chosen, samples = turns[every // 2 :: every], array.read(0, array.duration)
        began, clock = time.process_time(), time.perf_counter()
        clean = dereverberate(array, Gss(), compute, lambda share: None)
        tracks = [Separator(Gss(), compute).separate(clean, turns)]
        fast, waited = time.process_time() - began, time.perf_counter() - clock
        with threadpool_limits(threads):
            plain = [enhance(samples, turns, turn) for turn in chosen]
        slow = (time.process_time() - began - fast) * len(turns) / len(chosen)
        tracks.append(Separator(Gss(normalize=False), compute).separate(clean, turns))
        ours = ([each[turn.speaker].read(turn.start, turn.end)[0] for turn in chosen] for each in tracks)
        dry = [_source(sources, recording.id, turn).read(turn.start, turn.end)[0] for turn in chosen]
        weights = [turn.duration * (turn.duration >= _SHORTEST) for turn in chosen]
        scores = (np.average(list(map(sdr, dry, found)), weights=weights) for found in (plain, *ours))
        cells = f"{slow:.0f} | {fast:.2f} | {slow / fast:.0f} | {array.duration / waited:.1f}"
        print(f"| {recording.id} | {cells} | {' | '.join(f'{score:.2f}' for score in scores)} |", flush=True)


def _source(folder: Path, id: str, turn: Turn) -> Spool:
    file = folder / id / f"{turn.speaker}.flac" if (folder / id).is_dir() else folder / f"{id}-{turn.speaker}.flac"
    return Recording.from_file(file).load()


if __name__ == "__main__":
    typer.run(main)
