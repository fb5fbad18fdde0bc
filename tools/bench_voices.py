"""Equal error rates of speaker models on clips of two seconds: `python -m tools.bench_voices DATA MODEL...`.

DATA is a data directory of speakers that no model was trained on. A MODEL is what `--speaker-model` takes.
A trial's score is the mean of its cosines in the model's two spaces.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from talkbase.signal import Samples
from talklab.compute import Compute
from talklab.dump import Storage
from talklab.simulation.readers import speaking_readers
from talklab.speakers.encoder import Vectors
from talklab.speakers.model import SpeakerModel
from talklab.speakers.training.trials import Trials


def main(data: Path, models: list[str], draws: int = 5, dump: Path = Path("dump")) -> None:
    storage = Storage(dump=dump)
    readers = speaking_readers(data, storage, least=2)
    drawn = [Trials.of(readers, storage, seed) for seed in range(draws)]
    print(f"EER in percent among {len(readers)} speakers; the mean of {draws} draws of clips and simulated rooms.\n")
    print(f"| model | {' | '.join(drawn[0].conditions)} |\n|---|{'---|' * len(drawn[0].conditions)}")
    for source in models:
        print(f"| {source} | {' | '.join(f'{rate:.2f}' for rate in _rates(source, drawn))} |")


def _rates(source: str, drawn: list[Trials]) -> list[float]:
    model = SpeakerModel.load(source, Compute.choose())

    def embed(clips: Sequence[Samples]) -> Vectors:
        described = model.encoder.describe(clips)
        return np.hstack([model.within.embed(described), model.across.embed(described)])

    rates = [trials.error_rates(embed) for trials in drawn]
    return np.mean([list(rate.values()) for rate in rates], axis=0).tolist()


if __name__ == "__main__":
    typer.run(main)
