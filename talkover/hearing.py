"""One recording on its way through the stages."""

from dataclasses import dataclass, field

from eend.methods.method import Advance
from talkbase.audio import Recording
from talkbase.channels import Scene
from talkbase.signal import Signal
from talkbase.turns import Diarization, Turn
from talkover.arrays import Array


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

    @property
    def diarization(self) -> Diarization:
        return Diarization(self.recording.id, tuple(turn for side in self.turns for turn in side))

    @property
    def by_speaker(self) -> dict[str, tuple[Turn, ...]]:
        turns = self.diarization.turns
        return {who: tuple(turn for turn in turns if turn.speaker == who) for who in self.diarization.speakers}

    @property
    def levelled_tracks(self) -> dict[str, Signal]:
        return {speaker: self.array.levelled(track) for speaker, track in self.tracks.items()} if self.array else {}
