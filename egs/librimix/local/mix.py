"""Test mixtures of two whole utterances: `mix.py READERS OUT LEVELS OVERLAPS COUNT TARGETS`.

OUT gets `anchors/READER.flac`, `audio/READER/ID.flac`, and `ref.stm` with the speakers `target` and `other`. An id is
`LEVELdB_OVERLAP_NUMBER`. A reader's anchor is their longest utterance, which no mixture holds.
"""

import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from talkbase.formats import write_transcripts
from talkbase.signal import RATE, to_samples
from talkbase.transcript import Segment, Transcript
from talklab.dump import Storage
from talklab.simulation.readers import speaking_readers

LEAD, ANCHOR = 0.2, 8  # seconds

out, count, targets = Path(sys.argv[2]), int(sys.argv[5]), int(sys.argv[6])
levels, overlaps = ([int(number) for number in text.split(":")] for text in sys.argv[3:5])
readers = speaking_readers(Path(sys.argv[1]), Storage(), least=2, words=True)
said = {r.name: sorted(r.phrases(np.random.default_rng(0), words=True), key=lambda p: p.duration) for r in readers}
names = [name for name in said if len(said[name]) > 1]
if len(names) < 2:
    sys.exit(f"{sys.argv[1]}: needs two readers with two utterances each")


def write(path: Path, samples: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples / max(np.abs(samples).max(), 1), RATE)


shutil.rmtree(out, ignore_errors=True)
references = []
for level, overlap, number in product(levels, overlaps, range(count)):
    rng = np.random.default_rng(number)  # so each condition has the same utterances
    target = names[number % min(targets, len(names))]
    rival = rng.choice([name for name in names if name != target])
    phrases = {
        role: said[who][rng.integers(len(said[who]) - 1)] for role, who in (("target", target), ("other", rival))
    }
    first, second = rng.permutation(list(phrases)).tolist()
    shared = overlap / 100 * min(phrase.duration for phrase in phrases.values())
    starts = {first: LEAD, second: LEAD + phrases[first].duration - shared}
    segments = [Segment(role, starts[role], starts[role] + p.duration, p.text or "") for role, p in phrases.items()]
    mixture = np.zeros(to_samples(max(segment.end for segment in segments) + LEAD))
    for role, phrase in phrases.items():
        samples = phrase.samples() * 10 ** (level / 20 if role == "target" else 0)
        mixture[to_samples(starts[role]) :][: len(samples)] += samples
    id = f"{level}dB_{overlap}_{number:04d}"
    write(out / "audio" / target / f"{id}.flac", mixture)
    write(out / "anchors" / f"{target}.flac", said[target][-1].samples()[: to_samples(ANCHOR)])
    references.append(Transcript(id, len(mixture) / RATE, tuple(segments)))
write_transcripts(references, out / "ref.stm", "stm")
