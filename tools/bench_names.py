"""How often `--voice` misses a voice or names a stranger: `python -m tools.bench_names CORPORA`.

Each unseen reader's first 6 s are enrolled as they are. Their next 6 s are heard in each condition, and compared
with every enrolled voice.
"""

from pathlib import Path

import numpy as np
import typer

from talkbase.signal import RATE, Samples
from talklab.compute import Compute
from talklab.simulation import acoustics
from talklab.simulation.readers import split_readers
from talklab.speakers.encoder import Vectors
from talklab.speakers.model import DEFAULT_ENCODER, SpeakerModel
from talkover.names import MATCH


def main(corpora: Path, speaker_model: str = DEFAULT_ENCODER) -> None:
    model, rng = SpeakerModel.load(speaker_model, Compute.choose()), np.random.default_rng(0)
    speech = [np.concatenate(list(reader.phrases(rng)))[: 12 * RATE] for reader in split_readers(corpora)[1]]
    halves = [np.array_split(samples, 2) for samples in speech if len(samples) >= 8 * RATE]

    def describe(samples: Samples) -> Vectors:
        return model.encoder.describe(np.array_split(samples, round(len(samples) / RATE / 1.5)))

    def room(samples: Samples) -> Samples:
        (response,) = acoustics.room_responses(1, rng.uniform(0.3, 0.6), rng)
        return acoustics.add_noise(acoustics.reverberate(samples, response), 20, rng)

    enrolled, same = [describe(first) for first, _ in halves], np.eye(len(halves), dtype=bool)
    for name, condition in (("as enrolled", np.copy), ("telephone", acoustics.telephone), ("room", room)):
        heard = [describe(condition(second)) for _, second in halves]
        named = np.array([[model.match(ours, theirs) > MATCH for theirs in enrolled] for ours in heard])
        print(f"{name}: {(~named[same]).sum()} of {len(same)} missed, {named[~same].mean():.1%} of strangers named")


if __name__ == "__main__":
    typer.run(main)
