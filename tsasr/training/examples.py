"""Mixtures with both talkers' words, and an anchor of the target's voice."""

from dataclasses import dataclass, replace

import numpy as np

from talkbase.signal import Samples, to_samples
from talklab.activity import FRAME_RATE, Activity, as_diarized
from talklab.simulation.conversation import Cue
from talklab.simulation.duets import Duet, Duets
from talklab.training.task import Example
from tsasr.models.cues import TAIL

_GAIN = 1.5  # from the simulation's level to that at which recordings are heard
_ANCHOR, _ANCHOR_CLIPS = 1.5, 2  # seconds, and how many


@dataclass(frozen=True)
class Examples:
    """Signals are filled up with zeros to the duets' length and a tail; `length` is the samples that count."""

    duets: Duets
    turns_chance: float
    short_share: float

    def __call__(self, rng: np.random.Generator) -> Example:
        whole = to_samples(self.duets.seconds + TAIL, FRAME_RATE)
        frames = whole // 2 if rng.random() < self.short_share else whole
        duet = replace(self.duets, seconds=frames / FRAME_RATE - TAIL)(rng)
        end = to_samples(max((turn.end for turn in duet.mixture.turns), default=0) + 0.15)
        activity = np.full(whole, Activity.SILENCE)
        activity[:frames] = as_diarized(duet.turns, frames, self.turns_chance, rng)

        def filled(signals: Samples) -> Samples:
            window = np.zeros((len(signals), to_samples(whole / FRAME_RATE)), np.float32)
            window[:, : min(end, signals.shape[1])] = _GAIN * signals[:, :end]
            return window

        return {
            "name": duet.name,
            "channels": filled(duet.mixture.samples),
            "parts": filled(duet.parts(duet.mixture.heard)),
            "clean": filled(duet.parts(duet.mixture.dry)),
            "activity": activity,
            "frames": frames,
            "anchor": self._anchor(duet, rng),
            "own_text": duet.texts[0],
            "other_text": duet.texts[1],
        }

    def _anchor(self, duet: Duet, rng: np.random.Generator) -> Samples:
        """(clip, sample) of the target at the same speed, in another room and with another colour."""
        reader, studio, cues, start = duet.cast[0], self.duets.studio, [], 0.0
        for phrase in studio.voice(reader, rng, duet.speed):
            cues.append(Cue(reader.name, start, phrase))
            if (start := cues[-1].end) > _ANCHOR * _ANCHOR_CLIPS:
                break
        return studio.record(cues, rng, seconds=_ANCHOR * _ANCHOR_CLIPS).samples[0].reshape(_ANCHOR_CLIPS, -1)
