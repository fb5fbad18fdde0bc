"""One recording on its way through the stages."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from eend.methods.method import Advance
from talkbase.audio import Recording
from talkbase.channels import Scene
from talkbase.signal import Remainder, Signal
from talkbase.turns import Diarization, Turn
from talkover.arrays import Array
from tsasr.targets import Talker


def portion(advance: Advance, share: float) -> Advance:
    """For a stage that is that `share` of the work."""
    return lambda done: advance(done * share)


@dataclass(frozen=True)
class Hearing:
    """The `turns` on each side of the `scene`. An `array` has one side, and gets `tracks` when it is separated."""

    recording: Recording
    scene: Scene
    turns: tuple[tuple[Turn, ...], ...]
    array: Array | None = None
    tracks: dict[str, Signal] = field(default_factory=dict)
    unmixed: dict[str, Remainder] = field(default_factory=dict)
    """With no array: for each speaker who is talked over, their side without the others."""
    talkers: dict[str, Talker] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """What speakers are called in the results. Several may share a label, and are still heard apart."""

    @property
    def diarization(self) -> Diarization:
        return Diarization(self.recording.id, tuple(turn for side in self.turns for turn in side))

    @property
    def by_speaker(self) -> dict[str, tuple[Turn, ...]]:
        turns = self.diarization.turns
        return {who: tuple(turn for turn in turns if turn.speaker == who) for who in self.diarization.speakers}

    def labelled(self) -> "Hearing":
        """Under its `labels`. A label's track is the sum of its speakers'."""
        if not self.labels:
            return self
        turns = tuple(Diarization("", side).renamed(self.labels).merged().turns for side in self.turns)
        return Hearing(self.recording, self.scene, turns, self.array, self.summed(self.tracks))

    def summed(self, tracks: dict[str, Signal]) -> dict[str, Signal]:
        """Speakers' tracks as those of their labels."""
        groups = defaultdict(list)
        for speaker, track in tracks.items():
            groups[self.labels.get(speaker, speaker)].append(track)
        return {
            label: Signal.of(map(np.sum, zip(*(t.blocks() for t in own), strict=True), repeat(0)))
            if own[1:]
            else own[0]
            for label, own in groups.items()
        }

    @property
    def levelled_tracks(self) -> dict[str, Signal]:
        return {speaker: self.array.levelled(track) for speaker, track in self.tracks.items()} if self.array else {}
