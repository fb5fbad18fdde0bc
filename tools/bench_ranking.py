"""Ranking, on simulated calls with a known course: `python -m tools.bench_ranking DATA`.

DATA is a data directory of emotional speech whose speakers the tone model has not heard. Each call has two of them
on a telephone line. Its trouble, from 0 to 1, sets how early and how often the customer turns angry, how late
the agent answers, and how often the customer cuts in. Kendall's tau compares the ranking with the trouble.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.stats import kendalltau

import talkover
from callscope.training.clips import Clip, read_clips
from talkbase.signal import RATE, Samples, to_samples
from talkbase.turns import Turn
from talklab.dump import Storage
from talklab.simulation import lines

_EXCHANGES = 8
_CONTENT, _UPSET, _PLEASED = ("neutral", "calm"), ("angry", "angry", "disgusted"), ("happy", "calm")

Voice = Mapping[str | None, Sequence[Clip]]


def simulate(
    agent: Voice, customer: Voice, mood: float, timing: float, rng: np.random.Generator
) -> tuple[Samples, list[Turn]]:
    """Each party's (channel, sample) speech, and the turns. `mood` and `timing` are the trouble that shows in each."""

    def say(side: int, emotions: Sequence[str], at: float) -> float:
        clips = [clip for emotion in emotions for clip in (agent, customer)[side].get(emotion, ())]
        samples = clips[rng.integers(len(clips))].samples()
        call[side, to_samples(at) :][: len(samples)] += samples * (0.05 / samples.std())
        turns.append(Turn(at, at + len(samples) / RATE, ("agent", "customer")[side]))
        return turns[-1].end

    call, turns, time = np.zeros((2, to_samples(_EXCHANGES * 20)), np.float32), list[Turn](), 0.0
    for progress in (np.arange(_EXCHANGES) + 0.5) / _EXCHANGES:
        time = say(0, _CONTENT, time + rng.uniform(0.3, 1.2) + timing * progress * rng.uniform(0, 5))
        time += -rng.uniform(0.4, 1) if rng.random() < 0.8 * timing * progress else rng.uniform(0.3, 1.2)
        upset, pleased = progress > 1 - 0.9 * mood, progress > 0.6 and mood < 0.2
        time = say(1, _UPSET if upset else _PLEASED if pleased else _CONTENT, time)
    return call[:, : to_samples(time + 1)], turns


def by_telephone(channels: Samples, rng: np.random.Generator) -> Samples:
    noisy = channels + rng.normal(0, 5e-4, channels.shape).astype(np.float32)
    return np.array([lines.by_telephone(own, 200) for own in noisy])


def calls_of(data: Path, count: int, shows: str, seed: int) -> Iterator[tuple[float, Samples, list[Turn]]]:
    voices: dict[str, Any] = defaultdict(lambda: defaultdict(list))
    for clip in read_clips(data, Storage()):
        voices[clip.speaker][clip.emotion].append(clip)
    rng = np.random.default_rng(seed)
    for trouble in np.linspace(0, 1, count).tolist():
        agent, customer = (voices[name] for name in rng.choice(sorted(voices), 2, replace=False))
        mood, timing = (0.25 if shows == other else trouble for other in ("timing", "mood"))
        yield trouble, *simulate(agent, customer, mood, timing, rng)


def main(data: Path, calls: int = 40, shows: str = "both", stereo: bool = False, seed: int = 0) -> None:
    """`--shows mood` or `timing` lets the trouble show in that alone. `--stereo` gives each party a channel."""
    troubles, rows, rng = [], [], np.random.default_rng(seed)
    for trouble, sides, _ in calls_of(data, calls, shows, seed):
        sound = by_telephone(sides if stereo else sides.sum(axis=0, keepdims=True), rng)
        rows += talkover.rank([talkover.analyze(sound, RATE, words=False)])
        troubles.append(trouble)
    for column in ("concern", "dsat", "pattern_distance"):
        print(f"{column}: tau {kendalltau(troubles, [row[column] or 0 for row in rows]).statistic:.2f}")
    print(f"roles found in {sum(row['roles_by'] is not None for row in rows)} of {calls} calls")


if __name__ == "__main__":
    typer.run(main)
