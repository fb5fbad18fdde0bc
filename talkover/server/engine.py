"""The server's use of the models. Importing this loads torch, so only the worker does."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from callscope.patterns import Templates
from callscope.redaction import muted
from callscope.results import Analysis, Details
from callscope.table import row_of
from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.track import Track
from talkbase.transcript import Transcript
from talkover.analyst import Analyst
from talkover.hearing import Advance
from talkover.live.call import LiveCall
from talkover.live.pcm import Pcm
from talkover.names import describe_speaker, describe_voice
from talkover.options import Options
from talkover.pipeline import Pipeline
from talkover.profiles import Profile
from talkover.report.call import write_call_page
from talkover.server.store.calls import Record
from talkover.server.store.folder import ANALYSIS, sync
from talkover.server.store.jobs import Outcome
from talkover.server.store.voices import Voices

_REDACTED = "audio.redacted.flac"
_FEWEST_CLIPS = 2


class Engine:
    def __init__(self, options: Options, voices: Voices) -> None:
        self._pipeline, self._voices = Pipeline.of(options), voices
        self._analysts: dict[tuple[int, bool], Analyst] = {}
        threadpool_limits(1, "blas")  # its idle threads would spin on cores that the calls need
        self.analyst()

    def analyst(self, words: bool = True) -> Analyst:
        """One that knows the voices as they are now. All share the models."""
        words &= self._pipeline.options.words
        with self._voices.lock:
            if (key := (self._voices.changes, words)) not in self._analysts:
                wordless = {} if words else {"words": False, "redact": False, "script": None}
                analyst = Analyst(self._varied(voices=self._voices.files(), **wordless))
                analyst.load()
                analyst.pipeline.load(words)
                self._analysts = {k: kept for k, kept in self._analysts.items() if k[0] == key[0]} | {key: analyst}
            return self._analysts[key]

    def analyze(self, call: Record, recording: Recording, folder: Path, advance: Advance) -> Outcome:
        """Write a call's analysis, and its muted audio if it is to be redacted."""
        analyst, audio = self.analyst(), call.audio
        analysis, hearing = analyst.analyze(recording, advance, (Details(), call.roles))
        words, mix = analysis.words(), hearing.scene.mix
        if analysis.redacted:
            audio = _REDACTED
            Track("", (), muted(mix, words), *recording.extent(mix.spool)).write(folder / audio)
        analysis.write(folder / ANALYSIS)
        sync(folder)
        agents = (speaker for speaker, role in analysis.roles.speakers.items() if role == "agent")
        agent = next((speaker for speaker in agents if speaker in analyst.pipeline.options.voices), None)
        return Outcome(row_of(analysis, Templates.default()), words, audio, analysis.redacted, agent)

    def live(self, encoding: str, rate: int, channels: int, words: bool) -> tuple[Pcm, LiveCall]:
        return Pcm(encoding, channels), LiveCall(self.analyst(words), rate, channels)

    def write_page(self, analysis: Analysis, recording: Recording, path: Path, names: Mapping[str, str]) -> None:
        write_call_page(analysis, self._pipeline.scene(recording).mix, path, names=names)

    def transcribe(self, recording: Recording, language: str | None, voices: Mapping[str, Path]) -> Transcript:
        """With those `voices`, or else with the enrolled ones."""
        with self._voices.lock:
            pipeline = self.analyst().pipeline
            if language or voices:
                options = pipeline.options
                pipeline = self._varied(language=language or options.language, voices=voices or options.voices)
                pipeline.load(words=True)
        return pipeline.transcribe(recording)

    def profile(self, name: str, sample: Recording) -> Profile:
        diarizer = self._pipeline.models.diarizer()
        encoder = diarizer.voices.encoder
        return Profile.of(name, encoder.name, describe_voice(sample, diarizer, encoder))

    def profile_in_call(self, name: str, recording: Recording, words: Transcript, speaker: str) -> Profile:
        """From where that speaker talks alone."""
        scene, models = self._pipeline.scene(recording), self._pipeline.models
        encoder = models.diarizer().voices.encoder
        sides = zip(scene.sides, scene.place(words.diarization.turns), strict=True)
        clips = max((describe_speaker(side, turns, speaker, encoder, models.compute) for side, turns in sides), key=len)
        if len(clips) < _FEWEST_CLIPS:
            raise InputError(f"{speaker} talks alone for too short a time in this call to be enrolled")
        return Profile.of(name, encoder.name, clips)

    def _varied(self, **options: Any) -> Pipeline:
        return replace(self._pipeline, options=replace(self._pipeline.options, **options))
