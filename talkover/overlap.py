"""One microphone's overlap: each talker's track and anchor, and which of them is the user's target."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from separation.episodes import SHORTEST
from separation.unmixing import Unmixer
from talkbase.signal import Remainder, Signal
from talkbase.turns import Turn, overlaps
from talklab.compute import Compute
from talklab.speakers.encoder import Vectors, unit
from talklab.speakers.ge2e import Ge2e
from talklab.speakers.model import SpeakerModel
from talkover.hearing import Advance, Hearing, portion
from talkover.names import describe_speaker
from talkover.target import OTHER, TARGET, spot
from tsasr.models.cues import ANCHOR
from tsasr.targets import Talker

log = logging.getLogger(__name__)

_ENOUGH = 3  # clips in which someone talks alone; with fewer, or to find a target, their separated speech is heard
_MOST = 12  # clips of a voice, unless it is to be recognized


@dataclass(frozen=True)
class Untangler:
    """`speakers` is the embedded model, for which all anchors are made. `target` describes the user's anchor."""

    unmixer: Callable[[], Unmixer] | None
    speakers: SpeakerModel
    compute: Compute
    target: Vectors | None

    def untangle(self, hearing: Hearing, advance: Advance) -> Hearing:
        """With the tracks of those who are talked over, the anchors that are needed, and the target's label."""
        wanted = {who for side in hearing.turns for who in overlaps(side, SHORTEST)}
        if self.target is not None or hearing.tracks:
            wanted = set(hearing.by_speaker)
        voices = self._alone(hearing, wanted)
        unmixed = self._unmix(hearing, voices, advance)
        tracks = hearing.levelled_tracks or unmixed
        for who in (who for who in tracks if len(voices[who]) < _ENOUGH or self.target is not None):
            voices[who] = self._describe(tracks[who], hearing.by_speaker[who], who)
        talkers = {who: Talker(who, _anchor(clips)) for who, clips in voices.items()}
        if self.target is None:
            return replace(hearing, unmixed=unmixed, talkers=talkers)
        found = spot(self.target, voices, hearing.diarization.turns, self.speakers)
        if voices and not found:
            log.warning("%s: the target's voice was not found", hearing.recording.source)
        for who, shared in overlaps(hearing.diarization.turns, SHORTEST).items():
            if who in found or {turn.speaker for turn in shared} <= found:
                talkers[who] = Talker(who, _anchor(self.target), other=who not in found)
        labels = {who: TARGET if who in found else OTHER for who in voices}
        return replace(hearing, unmixed=unmixed, talkers=talkers, labels=labels)

    def by_label(self, hearing: Hearing) -> Hearing:
        """Under its labels, and unmixed again where speakers share one: their own overlap stays in its track."""
        labelled, labels = hearing.labelled(), hearing.labels
        if len(set(labels.values())) == len(labels):
            return replace(labelled, unmixed={labels.get(who, who): track for who, track in hearing.unmixed.items()})
        voices = self._alone(labelled, set(labels.values()))
        return replace(labelled, unmixed=self._unmix(labelled, voices, lambda share: None))

    def _alone(self, hearing: Hearing, speakers: set[str]) -> dict[str, Vectors]:
        return {
            who: self._describe(signal, turns, who)
            for signal, turns in zip(hearing.scene.sides, hearing.turns, strict=True)
            for who in sorted(speakers & {turn.speaker for turn in turns})
        }

    def _describe(self, signal: Signal, turns: Sequence[Turn], speaker: str) -> Vectors:
        most = _MOST if self.target is None else None
        return describe_speaker(signal, turns, speaker, self.speakers.encoder, self.compute, most)

    def _unmix(self, hearing: Hearing, voices: Mapping[str, Vectors], advance: Advance) -> dict[str, Remainder]:
        """A track is made from one side, so someone whose given turns lie on several has none."""
        tracks: dict[str, Remainder] = {}
        for signal, turns in zip(hearing.scene.sides, hearing.turns, strict=True):
            if self.unmixer and not hearing.tracks and overlaps(turns, SHORTEST):
                tracks |= self.unmixer().unmix(signal, turns, voices, portion(advance, 1 / len(hearing.turns)))
        sides = Counter(who for turns in hearing.turns for who in {turn.speaker for turn in turns})
        return {who: track for who, track in tracks.items() if sides[who] == 1}


def _anchor(clips: Vectors) -> Vectors:
    return unit(clips[:, Ge2e.voice].sum(0)) if len(clips) else np.zeros(ANCHOR, np.float32)
