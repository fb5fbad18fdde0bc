"""A recording's words: by each recognizer, on its sides or its tracks, and by their vote."""

from collections.abc import Sequence
from dataclasses import dataclass

from talkbase.transcript import Transcript
from talkover.hearing import Advance, Hearing, portion
from tsasr.models.recognizer import Recognizer
from tsasr.rover import Rover
from tsasr.transcription import Transcriber


@dataclass(frozen=True)
class Committee:
    recognizers: Sequence[Recognizer]
    weights: Sequence[float]
    language: str | None

    def first(self) -> "Committee":
        return Committee(self.recognizers[:1], self.weights[:1], self.language)

    def transcribe(self, hearing: Hearing, advance: Advance) -> Transcript:
        tracks, systems = hearing.levelled_tracks, []
        sides = list(tracks.values()) or hearing.scene.sides
        turns = list(map(hearing.by_speaker.__getitem__, tracks)) or hearing.turns
        for recognizer in self.recognizers:
            segments, language = Transcriber(recognizer, separated=bool(tracks)).transcribe(
                sides, turns, self.language, portion(advance, 1 / len(self.recognizers))
            )
            duration, everyone = hearing.scene.mix.duration, hearing.diarization
            systems.append(Transcript(everyone.recording, duration, tuple(segments), everyone.turns, language))
        return Rover().combine(systems, self.weights) if len(systems) > 1 else systems[0]
