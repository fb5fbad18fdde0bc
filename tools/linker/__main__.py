"""Fit the voice spaces and the judge of a speaker encoder: `python -m tools.linker KNOWN NEW OUT`."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
import typer
from rich.progress import track

from eend.catalog import Model
from eend.linking.judge import judge_file
from eend.linking.merging import Verdict
from eend.models.sinc_lstm import HUB_MODEL
from eend.pieces import Pieces, cut
from eend.windows import slide
from talkbase.atomic import replacing
from talkbase.channels import Scene
from talkbase.signal import Spool
from talkbase.turns import Turn
from talklab import hub
from talklab.cache import cached_folder
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.dump import Storage
from talklab.speakers.encoder import Vectors
from talklab.speakers.ge2e import SHIPPED
from talklab.speakers.model import load_encoder, own_folder, spaces_file
from tools.linker.lessons import Example, Lesson, first_guess, fit_judge, lessons
from tools.linker.material import Material, true_speakers
from tools.linker.voices import Clips, fit_voices

Kept = TypeVar("Kept")

_ROUNDS = 3


def kept(path: Path, make: Callable[[], Kept]) -> Kept:
    if not path.exists():
        with replacing(path) as partial:
            partial.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def main(
    known: Annotated[Path, typer.Argument(help="A data directory of the speakers who fit the spaces.")],
    new: Annotated[Path, typer.Argument(help="One of ten or more others, who fit the judge.")],
    out: Annotated[Path, typer.Argument(help="The folder for the two files.")],
    noise: Path | None = None,
    speaker_model: str = "ge2e",
    diarization_model: str = HUB_MODEL,
    monologues: int = 400,
    conversations: int = 700,
    rooms: int = 40,
    steps: int = 5000,
    dump: Annotated[Path, typer.Option(help="Keeps each analysed recording, so a stopped run goes on.")] = Path("dump"),
    threads: int | None = None,
) -> None:
    compute = Compute.choose(threads=threads)
    encoder, local = load_encoder(speaker_model, compute), Model.load(diarization_model).network.to(compute.device)
    material = Material.gather(known, new, noise, rooms, Storage(dump=dump))
    data = [hub.identity(str(folder)) for folder in (known, new, noise)]
    own = own_folder(speaker_model)
    voice, segmentation = (
        hub.identity(str(own / SHIPPED.name if own else speaker_model)),
        hub.identity(diarization_model),
    )

    def folder(name: str, *models: str) -> Path:
        return cached_folder(dump, name, [data, rooms, models], lambda empty: None)

    def clips(seed: int, new_voices: bool) -> Clips:
        return Clips.of(*material.monologues(seed, new_voices), encoder, compute)

    def conversation(seed: int) -> tuple[Pieces, Vectors, tuple[Turn, ...]]:
        samples, turns = material.conversation(seed)
        signal = Scene.of(Spool([samples[None]])).mix
        pieces = kept(
            folder("pieces", segmentation) / str(seed), lambda: cut(slide(local, signal, compute, lambda share: None))
        )
        return pieces, encoder.describe_spans(signal, pieces.cores, compute), turns

    def stage(name: str, count: int, make: Callable[[int], Kept], *models: str) -> list[Kept]:
        return [
            kept(folder(name, voice, *models) / str(seed), partial(make, seed)) for seed in track(range(count), name)
        ]

    heard = stage("known", monologues, partial(clips, new_voices=False))
    unheard = stage("new", monologues // 5, partial(clips, new_voices=True))
    sounds = stage("sounds", monologues // 2, lambda seed: Clips.of(*material.sounds(seed), encoder, compute))
    talks = stage("conversations", conversations, conversation, segmentation)
    speech = np.concatenate([descriptions for _, descriptions, _ in talks[:200]])
    voices = fit_voices(encoder, heard, unheard, speech, np.concatenate([sound.descriptions for sound in sounds]))
    out.mkdir(parents=True, exist_ok=True)
    voices.checkpoint().write(spaces_file(out, encoder.name))

    examples = [
        (pieces, voices.within.embed(descriptions), true_speakers(pieces, turns))
        for pieces, descriptions, turns in talks
        if len(pieces) > 1
    ]
    rng = np.random.default_rng(0)
    judge: Verdict = first_guess
    found: list[Lesson] = []
    for lap in track(range(_ROUNDS), "judge"):
        # The first guess asks other questions than a fitted judge does, so its lessons serve only once.
        found = found if lap > 1 else []
        found += [lesson for example in examples for lesson in lessons(Example.varied(*example, rng), judge, rng)]
        judge = fitted = fit_judge(found, steps)
    Checkpoint({"encoder": encoder.name}, fitted.weights).write(judge_file(out, encoder.name))


if __name__ == "__main__":
    typer.run(main)
