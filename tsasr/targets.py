"""Each talker's words where they are talked over, by a recognizer that is told whom to hear."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from talkbase.signal import RATE, Remainder, Samples, Signal, to_samples
from talkbase.turns import Diarization, Turn, TurnIndex
from talklab.activity import FRAME_RATE, Activity, classes, own_and_others
from talklab.speakers.encoder import Vectors
from tsasr.models.cues import Cues
from tsasr.models.recognizer import Heard, TargetRecognizer
from tsasr.packing import Pack, Stretch, pack, quietest
from tsasr.transcription import Transcription

_RUN_PAUSE, _INTERJECTION = 2.0, 1.0  # seconds
_NEAREST, _FARTHEST = 0.6, 3.5  # seconds from an overlap, between which a long turn is cut


@dataclass(frozen=True)
class Talker:
    """`anchor` is an embedding of their voice or, with `other`, of the voice that they talk over."""

    name: str
    anchor: Vectors
    other: bool = False


@dataclass(frozen=True)
class TargetTranscriber(Transcription):
    """Each side is the track of one of the `talkers`. `everyone` has the turns of each talker's channel."""

    recognizer: TargetRecognizer
    talkers: Sequence[Talker]
    everyone: Sequence[TurnIndex]
    channels: Sequence[Signal] = ()

    def _pack(self, stretches: Sequence[Stretch], sides: Sequence[Signal]) -> Iterator[Pack]:
        """A window has one run of one talker's speech, since a decoder skips a hard passage for an easier one after it.

        Those of like length come together: a batch is as long as its longest.
        """
        runs: list[list[Stretch]] = []
        for stretch in sorted(stretches, key=lambda stretch: (stretch.side, stretch.start)):
            last = runs[-1][-1] if runs else None
            if not last or last.side != stretch.side or stretch.start - last.end > _RUN_PAUSE:
                runs.append([])
            runs[-1].append(stretch)
        packs = [window for run in runs for window in pack(run, sides, self.recognizer.window)]
        return iter(sorted(packs, key=lambda window: -window.offsets[-1]))

    def _hear(self, windows: Sequence[Pack], sides: Sequence[Signal], language: str | None) -> Heard:
        seconds = [float(window.offsets[-1]) for window in windows]
        cues = [self._cues(window, sides, self.recognizer.padded(max(seconds))) for window in windows]
        batch = Cues(*(torch.from_numpy(np.stack(parts)) for parts in zip(*cues, strict=True)))
        return self.recognizer.recognize_targets(batch, seconds, language)

    def _cues(self, window: Pack, sides: Sequence[Signal], seconds: float) -> tuple[np.ndarray, ...]:
        side = window.stretches[0].side
        talker, track, length = self.talkers[side], sides[side], to_samples(seconds)

        def packed(signal: Signal) -> Samples:
            samples = window.samples({side: signal})
            return np.pad(samples, (0, length - len(samples)))

        activity = np.full(to_samples(seconds, FRAME_RATE), Activity.SILENCE)
        for stretch, offset in zip(window.stretches, window.offsets, strict=False):
            near = self.everyone[side].between(stretch.start, stretch.end)
            own, others = own_and_others(near, talker.name)
            part = activity[to_samples(offset, FRAME_RATE) :][: to_samples(stretch.duration, FRAME_RATE)]
            part[:] = classes(own, others, len(part), stretch.start)
        rest = packed(track.taken) if isinstance(track, Remainder) else np.zeros(length, np.float32)
        channels = np.array([packed(channel) for channel in self.channels], np.float32).reshape(-1, length)
        return packed(track), rest, activity, talker.anchor, np.array(talker.other), channels


def parted(turns: Sequence[Turn], shared: Sequence[Turn], track: Signal) -> tuple[list[Turn], list[Turn]]:
    """One talker's turns as the parts that are clear, and those in and round the `shared` times.

    A turn is cut in a lull, and only where much of it is clear: a word in the cut would be lost. An interjection
    does its host's words less harm than being heard out of their context would.
    """
    clear, tangled, index = [], [], TurnIndex(shared)
    for turn in Diarization("", tuple(turns)).merged().turns:
        near = [Turn(t.start, t.end, "") for t in index.between(turn.start, turn.end) if t.end > turn.start]
        near = [t for t in near if t.duration > _INTERJECTION or not turn.start < t.start < t.end < turn.end]
        done = turn.start
        for span in Diarization("", tuple(near)).merged(2 * _FARTHEST + _NEAREST).turns:
            start, end = turn.start, turn.end
            if span.start - start > _FARTHEST + _NEAREST:
                start = quietest(track, span.start - _FARTHEST, span.start - _NEAREST)
                clear.append(Turn(done, start, turn.speaker))
            if end - span.end > _FARTHEST + _NEAREST:
                end = quietest(track, span.end + _NEAREST, span.end + _FARTHEST)
            tangled.append(Turn(start, end, turn.speaker))
            done = end
        clear += [Turn(done, turn.end, turn.speaker)] if turn.end - done > 1 / RATE else []
    return clear, tangled
