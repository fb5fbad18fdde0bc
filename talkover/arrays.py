"""The way of an array recording: dereverberation, turns, tracks, words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eend.methods.method import Advance
from separation.dereverberation import dereverberate
from separation.gss import Separator
from separation.selection import best_channels, taken
from separation.settings import Gss
from talkbase.channels import Scene
from talkbase.signal import Signal, Spool
from talkbase.transcript import Segment
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute

_WORD_MARGIN = 0.15  # seconds; word times are rough
_LONGEST_WORD = 1.0  # seconds; the first word after a pause may be given all of that pause


@dataclass(frozen=True)
class Array:
    """The chosen channels, without their late reverberation, and their `mix` at the level that the models expect."""

    channels: Spool
    mix: Signal
    separator: Separator

    @classmethod
    def of(cls, spool: Spool, distinct: list[int], settings: Gss, compute: Compute, advance: Advance) -> "Array":
        """`distinct` are the channels of `spool` that are neither dead nor copies."""
        chosen = best_channels(spool, distinct, settings.channels)
        reference = None if settings.reference is None else settings.reference - 1
        if reference is not None and reference not in chosen:
            chosen = [*chosen[: settings.channels - 1], reference]
        clean = dereverberate(taken(spool, chosen), settings, compute, advance)
        separator = Separator(settings, compute, None if reference is None else chosen.index(reference))
        return cls(clean, Scene.of(clean, separate=False).mix, separator)

    def separate(self, turns: Sequence[Turn], heard: Sequence[Segment], advance: Advance) -> dict[str, Signal]:
        """Each speaker's track, at the recording's level. The words that were `heard` before guide it, if any."""
        tracks = self.separator.separate(self.channels, turns, spoken_parts(turns, heard), advance)
        return {speaker: Signal(track, np.ones(1, np.float32)) for speaker, track in tracks.items()}

    def levelled(self, track: Signal) -> Signal:
        """At about the level of `mix`. All tracks get one gain, so that a leak stays weaker than its source."""
        return replace(track, weights=np.linalg.norm(self.mix.weights, axis=0, keepdims=True))


def spoken_parts(turns: Sequence[Turn], segments: Sequence[Segment]) -> list[Turn]:
    """The times of the words, and the whole of each turn in which none was heard."""
    words = [
        Turn(max(word.start, word.end - _LONGEST_WORD) - _WORD_MARGIN, word.end + _WORD_MARGIN, segment.speaker)
        for segment in segments
        for word in segment.words
    ]
    parts = Diarization("", tuple(words)).merged().turns
    return [*parts, *unmatched(turns, parts)]


def unmatched(turns: Sequence[Turn], others: Sequence[Turn]) -> list[Turn]:
    """The turns that share no time with any of their speaker's among the `others`."""
    starts, ends, speakers = (np.array([getattr(t, key) for t in others]) for key in ("start", "end", "speaker"))
    return [t for t in turns if not others or not np.any((starts < t.end) & (ends > t.start) & (speakers == t.speaker))]
