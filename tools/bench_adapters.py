"""Whether adapters that learnt from read English harm other speech: `python -m tools.bench_adapters CORPORA [MODEL]`.

Neither set has a text, so the reference is model-labelled: what the plain recognizer writes for each source alone.
The mixtures are simulated, of two speakers at one level, and their turns are given.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import talkover
from talkbase.audio import Recording
from talkbase.formats import read_diarizations, write_diarization
from talkbase.scoring.wer import score_transcripts
from talkbase.signal import RATE, Samples, runs, to_samples
from talkbase.transcript import Transcript
from talkbase.turns import Diarization, Turn
from talklab.activity import FRAME_RATE, Activity, classes, own_and_others

_MIXTURES, _SECONDS, _LATE = 10, 7.0, 0.8


def _samples(file: Path) -> Samples:
    return np.concatenate([block[0] for block in Recording.from_file(file).blocks()])


def _meetings(corpora: Path) -> Iterator[tuple[str, Samples]]:
    for id, found in read_diarizations(corpora / "meetings/ref.rttm").items():
        audio = _samples(corpora / f"meetings/{id}.flac")
        for speaker in found.speakers:
            own, others = own_and_others(found.turns, speaker)
            alone = classes(own, others, len(audio) * FRAME_RATE // RATE) == Activity.TARGET
            for first, last in runs(alone) * (RATE // FRAME_RATE):
                yield from [(speaker, audio[first:last])] if last - first > 2 * RATE else []


def _emodb(corpora: Path) -> Iterator[tuple[str, Samples]]:
    return ((file.name[:2], _samples(file)) for file in sorted(corpora.glob("emodb/*/*")))


def _measure(clips: Iterator[tuple[str, Samples]], language: str, model: str | None, rttm: Path) -> Iterator[str]:
    said, rng = defaultdict(list), np.random.default_rng(0)
    for speaker, clip in clips:
        said[speaker].append(clip / clip.std() / 20)
    found: dict[str, dict[str, Transcript]] = defaultdict(dict)

    def transcribe(samples: Samples, turns: list[Turn], **options: str) -> Transcript:
        write_diarization(Diarization("audio", tuple(turns)), rttm)
        return talkover.transcribe(samples, RATE, rttm=rttm, asr_model=model, **options)

    for id in map(str, range(_MIXTURES)):
        parts, turns = np.zeros((2, to_samples(2 * _SECONDS)), np.float32), []
        for part, speaker, start in zip(parts, rng.choice(sorted(said), 2, replace=False), (0, _LATE), strict=True):
            own = [said[speaker][index] for index in rng.permutation(len(said[speaker]))]
            count = max(int((np.cumsum(list(map(len, own))) < to_samples(_SECONDS)).sum()), 1)
            speech = np.concatenate(own[:count])[: to_samples(2 * _SECONDS - _LATE)]
            part[to_samples(start) :][: len(speech)] = speech
            turns.append(Turn(start, start + len(speech) / RATE, str(speaker)))
        first, second = (transcribe(part, [turn], language=language) for part, turn in zip(parts, turns, strict=True))
        found["reference"][id] = replace(first, segments=first.segments + second.segments)
        for overlap in ("ignore", "separate", "auto"):
            found[overlap][id] = transcribe(parts.sum(0), turns, overlap=overlap)
    references = found.pop("reference")
    for system in found.values():
        right = sum(transcript.language == language for transcript in system.values())
        yield f"{score_transcripts(references, system, ['cpwer']).rates['cpwer']:.1f} ({right} of {_MIXTURES})"


def main(corpora: Path, model: str | None = None) -> None:
    print("| cpWER (language right) | plain | separator | with adapters |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, clips, language in (("meetings", _meetings(corpora), "en"), ("emodb", _emodb(corpora), "de")):
            print(f"| {name} | {' | '.join(_measure(clips, language, model, Path(folder, 'a.rttm')))} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3])
