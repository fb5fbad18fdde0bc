"""A recording's words: by each recognizer, on its sides or its tracks, and by their vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from separation.episodes import SHORTEST, confirmed
from talkbase.signal import Signal
from talkbase.transcript import Segment, Transcript
from talkbase.turns import Turn, TurnIndex, overlaps
from talkover.hearing import Advance, Hearing, portion
from tsasr.leaks import without_repeats
from tsasr.models.recognizer import Recognizer
from tsasr.rover import Rover
from tsasr.targets import TargetTranscriber, parted
from tsasr.transcription import Transcriber, Transcription

_TELLING = 15.0  # seconds of speech


class _Job(NamedTuple):
    transcription: Transcription
    sides: Sequence[Signal]
    turns: Sequence[Sequence[Turn]]

    @property
    def seconds(self) -> float:
        return sum(turn.duration for side in self.turns for turn in side)


@dataclass(frozen=True)
class Committee:
    """Without `targets`, a recognizer hears separated speech as it would any other."""

    recognizers: Sequence[Recognizer]
    weights: Sequence[float]
    language: str | None
    targets: bool = True

    def first(self) -> "Committee":
        return Committee(self.recognizers[:1], self.weights[:1], self.language, self.targets)

    def transcribe(self, hearing: Hearing, advance: Advance) -> Transcript:
        systems, everyone = [], hearing.diarization
        for recognizer in self.recognizers:
            jobs, language = self._jobs(recognizer, hearing), self.language
            found: list[list[Segment]] = [[] for _ in jobs]
            # The first to run decides the language: the job on clear speech, unless it has too little.
            for number, job in sorted(enumerate(jobs), key=lambda item: -min(item[1].seconds, _TELLING)):
                part = portion(advance, job.seconds / (sum(job.seconds for job in jobs) or 1) / len(self.recognizers))
                found[number], language = job.transcription.transcribe(job.sides, job.turns, language, part)
            segments = found[0] + [segment for more in found[1:] for segment in without_repeats(more, found[0])]
            duration = hearing.scene.mix.duration
            systems.append(Transcript(everyone.recording, duration, tuple(segments), everyone.turns, language))
        return Rover().combine(systems, self.weights, same_labels=True) if len(systems) > 1 else systems[0]

    def _jobs(self, recognizer: Recognizer, hearing: Hearing) -> list[_Job]:
        """One for an array's tracks. Otherwise one for the clear speech, and a second if there is overlap."""
        if hearing.tracks:
            return [self._on_tracks(recognizer, hearing, hearing.levelled_tracks, hearing.by_speaker)]
        clear, tangled = [], dict[str, list[Turn]]()
        for turns in hearing.turns:
            shared = {
                who: times
                for who, diarized in overlaps(turns, SHORTEST).items()
                if who in hearing.unmixed and (times := confirmed(diarized, hearing.unmixed[who]))
            }
            side = [turn for turn in turns if turn.speaker not in shared]
            for who, times in shared.items():
                alone, together = parted([t for t in turns if t.speaker == who], times, hearing.unmixed[who])
                side += alone
                tangled |= {who: together} if together else {}
            # A turn that was not separated, within another's that was, would only repeat that one's words.
            busy = TurnIndex([turn for who in shared for turn in tangled.get(who, ())])
            clear.append(sorted(turn for turn in side if not _within(turn, busy)))
        jobs = [_Job(Transcriber(recognizer), hearing.scene.sides, clear)]
        tracks = {who: hearing.unmixed[who] for who in tangled}
        return [*jobs, self._on_tracks(recognizer, hearing, tracks, tangled)] if tangled else jobs

    def _on_tracks(
        self,
        recognizer: Recognizer,
        hearing: Hearing,
        tracks: Mapping[str, Signal],
        turns: Mapping[str, Sequence[Turn]],
    ) -> _Job:
        conditioned = self.targets and hearing.talkers and (recognizer.hears_arrays or not hearing.array)
        transcription: Transcription = Transcriber(recognizer, separated=True)
        if conditioned and (model := recognizer.for_targets()):
            index = {t.speaker: found for side in hearing.turns for found in [TurnIndex(side)] for t in side}
            spool = hearing.array.channels if hearing.array else None
            channels = [Signal(spool, row) for row in np.eye(spool.channels, dtype=np.float32)] if spool else []
            talkers, everyone = [hearing.talkers[who] for who in tracks], [index[who] for who in tracks]
            transcription = TargetTranscriber(model, talkers, everyone, channels, separated=True)
        return _Job(transcription, list(tracks.values()), [turns[who] for who in tracks])


def _within(turn: Turn, others: TurnIndex) -> bool:
    return any(other.start <= turn.start and turn.end <= other.end for other in others.between(turn.start, turn.end))
