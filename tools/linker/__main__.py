"""Fit the shipped voice spaces and judge of a speaker encoder: `python -m tools.linker CORPORA WORK`.

Each simulated recording is kept in WORK once it is analysed, so a run that is stopped goes on where it was.
"""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import typer
from rich.progress import track

from eend.diarizer import judge_file
from eend.linking.merging import Verdict
from eend.models.sinc_lstm import SincLstm
from eend.pieces import Pieces, cut
from eend.windows import slide
from talkbase.channels import Scene
from talkbase.signal import Spool
from talkbase.turns import Turn
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.speakers.encoder import Vectors
from talklab.speakers.model import load_encoder, spaces_file
from tools.linker.lessons import Example, Lesson, first_guess, fit_judge, lessons
from tools.linker.material import Material, true_speakers
from tools.linker.voices import Clips, fit_voices

Kept = TypeVar("Kept")

_ROUNDS = 3


def kept(path: Path, make: Callable[[], Kept]) -> Kept:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_bytes(pickle.dumps(make()))
        path.with_suffix(".partial").replace(path)
    return pickle.loads(path.read_bytes())


def main(
    corpora: Path, work: Path, speaker_model: str = "ge2e", monologues: int = 500, conversations: int = 800
) -> None:
    compute = Compute.choose()
    encoder, local = load_encoder(speaker_model, compute), SincLstm.pretrained().to(compute.device)
    material = kept(work / "material.pickle", partial(Material.gather, corpora))

    def clips(seed: int, new_voices: bool) -> Clips:
        return Clips.of(*material.monologues(seed, new_voices), encoder, compute)

    def conversation(seed: int) -> tuple[Pieces, Vectors, tuple[Turn, ...]]:
        samples, turns = material.conversation(seed)
        signal = Scene.of(Spool([samples[None]])).mix
        pieces = kept(work / f"pieces/{seed}.pickle", lambda: cut(slide(local, signal, compute, lambda share: None)))
        return pieces, encoder.describe_spans(signal, pieces.cores, compute), turns

    def stage(name: str, count: int, make: Callable[[int], Kept]) -> list[Kept]:
        return [kept(work / encoder.name / f"{name}/{i}.pickle", partial(make, i)) for i in track(range(count), name)]

    known = stage("known", monologues, partial(clips, new_voices=False))
    new = stage("new", monologues // 5, partial(clips, new_voices=True))
    sounds = stage("sounds", monologues // 2, lambda seed: Clips.of(*material.sounds(seed), encoder, compute))
    talks = stage("conversations", conversations, conversation)
    speech = np.concatenate([descriptions for _, descriptions, _ in talks[:200]])
    voices = fit_voices(encoder, known, new, speech, np.concatenate([sound.descriptions for sound in sounds]))
    voices.checkpoint().write(spaces_file(encoder.name))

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
        judge = fitted = fit_judge(found)
    Checkpoint({"encoder": encoder.name}, fitted.weights).write(judge_file(encoder.name))


if __name__ == "__main__":
    typer.run(main)
