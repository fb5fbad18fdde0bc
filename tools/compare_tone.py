"""Tone models beside an acoustic and a text baseline, on speakers that none has heard. It prints Markdown.

`python -m tools.compare_tone TRAIN TEST NAME=MODEL...` takes two data directories of emotional speech.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

from callscope.models import classic
from callscope.models.classifier import OUTPUTS
from callscope.models.tone import ToneModel
from callscope.training.clips import Clip, ToneData, read_clips
from callscope.training.sentiment import sentiments
from talkbase.emotions import EMOTIONS, SENTIMENTS
from talkbase.signal import Samples
from talklab.compute import Compute
from talklab.dump import Storage
from talklab.simulation.lines import by_telephone
from talkover.adapting import recognize_clips
from talkover.cli.failure import reported

Scorer = Callable[[Sequence[Samples]], tuple[np.ndarray, np.ndarray]]
"""Each clip's score for dissatisfaction, and the number of its sentiment."""


def labels(clips: Sequence[Clip]) -> tuple[np.ndarray, np.ndarray]:
    emotions = [EMOTIONS[str(clip.emotion)] for clip in clips]
    return np.array([e.dissatisfied for e in emotions]), np.array([SENTIMENTS.index(e.sentiment) for e in emotions])


def by_model(model: ToneModel) -> Scorer:
    def score(clips: Sequence[Samples]) -> tuple[np.ndarray, np.ndarray]:
        logits = np.array([own.mean(axis=0) for own in model.logits(clips.__getitem__, list(map(len, clips)))])
        outputs = model.classifier.outputs(logits)[:, [OUTPUTS.index(name) for name in SENTIMENTS]]
        return model.classifier.grievance(logits), outputs.argmax(axis=1)

    return score


def by_text(clips: Sequence[Samples]) -> tuple[np.ndarray, np.ndarray]:
    chances = sentiments(recognize_clips(clips, ToneData())[0])
    return chances[:, SENTIMENTS.index("negative")], chances.argmax(axis=1)


def by_statistics(clips: Sequence[Clip]) -> tuple[dict[str, Scorer], np.ndarray]:
    """The classic scorers, which learn from the clips, every second one by telephone; and the trees' importances."""
    known: dict[bytes, np.ndarray] = {}

    def features(sounds: Sequence[Samples]) -> np.ndarray:
        known.update({key: classic.statistics(own) for own in sounds if (key := own.tobytes()) not in known})
        return np.array([known[own.tobytes()] for own in sounds])

    rows = np.array(
        [classic.statistics(by_telephone(c.samples()) if n % 2 else c.samples()) for n, c in enumerate(clips)]
    )
    fitted = [classic.classifiers() for _ in labels(clips)]
    for kinds, wanted in zip(fitted, labels(clips), strict=True):
        for kind in kinds.values():
            kind.fit(rows, wanted, **{f"{kind.steps[-1][0]}__sample_weight": compute_sample_weight("balanced", wanted)})

    def scorer(name: str) -> Scorer:
        return lambda sounds: (fitted[0][name].decision_function(x := features(sounds)), fitted[1][name].predict(x))

    scorers = {f"76 statistics, {name}": scorer(name) for name in fitted[0]}
    return scorers, fitted[0]["boosted trees"][-1].feature_importances_


def auc(truth: np.ndarray, scores: np.ndarray) -> str:
    return f"{roc_auc_score(truth, scores):.3f}" if len(set(truth)) > 1 else "-"


def table(title: str, headings: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    cells = [headings, ["---"] * len(headings), *([name, *row] for name, row in rows.items())]
    print(f"## {title}\n", *(f"| {' | '.join(row)} |" for row in cells), "", sep="\n")


def main(
    train: Path,
    test: Path,
    models: Annotated[list[str], typer.Argument(metavar="NAME=MODEL...")],
    baselines: bool = True,
    threads: int | None = None,
) -> None:
    with reported():
        storage, compute = Storage(allow_pipes=True), Compute.choose(threads=threads)
        known, clips = ([clip for clip in read_clips(folder, storage) if clip.emotion] for folder in (train, test))
        if both := {clip.speaker for clip in known} & {clip.speaker for clip in clips}:
            raise SystemExit(f"error: {min(both)} is in {train} and in {test}")
        named = (model.partition("=") for model in models)
        scorers = {name: by_model(ToneModel.load(source, compute)) for name, _, source in named}
        if baselines:
            classics, importances = by_statistics(known)
            scorers |= classics | {"text only": by_text}
        (truth, sentiment), clean = labels(clips), [clip.samples() for clip in clips]
        sexes, speakers = np.array([clip.sex or "" for clip in clips]), np.array([clip.speaker for clip in clips])
        narrow, results, rows = list(map(by_telephone, clean)), {}, {}
        for name, scorer in scorers.items():
            results[name], guessed = scorer(clean)
            rows[name] = [auc(truth, results[name]), auc(truth, scorer(narrow)[0])]
            rows[name] += [auc(truth[sexes == sex], results[name][sexes == sex]) for sex in "fm"]
            rows[name] += [f"{100 * balanced_accuracy_score(sentiment, guessed):.1f}"]
    headings = ["system", "DSAT AUC", "by telephone", "women", "men", "sentiment, mean recall %"]
    table(f"{len(clips)} clips of {len(set(speakers))} unseen speakers", headings, rows)
    each = {
        s: [auc(truth[speakers == s], own[speakers == s]) for own in results.values()] for s in sorted(set(speakers))
    }
    table("DSAT AUC by speaker", ["speaker", *results], each)
    if baselines:
        best = {classic.FEATURES[n]: [f"{importances[n]:.3f}"] for n in np.argsort(-importances)[:10]}
        table("What the boosted trees rely on", ["statistic", "importance"], best)


if __name__ == "__main__":
    typer.run(main)
