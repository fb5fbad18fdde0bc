"""How often `--voice` misses a voice or names a stranger: `python -m tools.bench_names CORPORA`.

Each unseen reader's first 6 s are enrolled as they are. Their next 6 s are heard in each condition, and compared
with every enrolled voice.
"""

import tempfile
from pathlib import Path

import numpy as np
import typer

from talkbase.signal import RATE, Samples, Signal
from talklab.compute import Compute
from talklab.simulation import acoustics, lines
from talklab.simulation.noise import Noises
from talklab.simulation.readers import LEVEL
from talklab.simulation.rooms import room_responses
from talklab.simulation.settings import Noise, Rooms
from talklab.speakers.encoder import Vectors, clip_spans
from talklab.speakers.model import DEFAULT_ENCODER, SpeakerModel
from talkover.bench.sets import unseen_readers
from talkover.names import MATCH


def main(corpora: Path, speaker_model: str = DEFAULT_ENCODER) -> None:
    compute, rng = Compute.choose(), np.random.default_rng(0)
    model = SpeakerModel.load(speaker_model, compute)
    with tempfile.TemporaryDirectory() as scratch:
        readers = unseen_readers(corpora, Path(scratch))
        speech = [np.concatenate([p.samples() for p in reader.phrases(rng)])[: 12 * RATE] for reader in readers]
    halves = [np.array_split(samples, 2) for samples in speech if len(samples) >= 8 * RATE]

    def describe(samples: Samples) -> Vectors:
        return model.encoder.describe_spans(Signal.of(samples), np.array(clip_spans(0, len(samples) / RATE)), compute)

    def room(samples: Samples) -> Samples:
        heard = acoustics.reverberate(samples, room_responses(1, Rooms(rt60=(0.3, 0.6)), rng).seats[0])[
            :, : len(samples)
        ]
        Noises(Noise(snr=(20, 20)), None).add(heard, LEVEL**2, rng)
        return heard[0]

    enrolled, same = [describe(first) for first, _ in halves], np.eye(len(halves), dtype=bool)
    for name, condition in (("as enrolled", np.copy), ("telephone", lines.by_telephone), ("room", room)):
        heard = [describe(condition(second)) for _, second in halves]
        named = np.array([[model.match(ours, theirs) > MATCH for theirs in enrolled] for ours in heard])
        print(f"{name}: {(~named[same]).sum()} of {len(same)} missed, {named[~same].mean():.1%} of strangers named")


if __name__ == "__main__":
    typer.run(main)
