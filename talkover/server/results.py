"""What may be shown of a stored call, under the server's present settings and with the user's changes."""

import hashlib
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from callscope.results import Analysis, Details, Tone
from talkbase.audio import MAX_HOURS, Recording
from talkbase.transcript import Transcript
from talkover.server import intake
from talkover.server.errors import Refusal
from talkover.server.service import Service
from talkover.server.store.calls import Record
from talkover.server.store.folder import ANALYSIS

_RELEASE = version("talkover")


@dataclass(frozen=True)
class Results:
    service: Service
    call: Record

    @classmethod
    def of(cls, service: Service, id: str) -> "Results":
        return cls(service, service.store.get(id))

    def audio(self) -> Path:
        if self.service.settings.options.redact and not self.call.redacted:
            raise Refusal(409, "this call's audio is not redacted yet")
        if self.call.status == "live":
            raise Refusal(409, "this call is still on the line")
        return self._file(self.call.audio)

    def recording(self) -> Recording:
        return intake.recording(self.audio(), self.call.name, MAX_HOURS)

    def analysis(self) -> Analysis:
        call, stored = self.call, Analysis.read(self._analysis_file())
        name = intake.id_of(call.name)
        tone = stored.tone if self.service.settings.options.agent_tone else _without_agents(stored.tone)
        changes = {
            "recording": name,
            "details": Details(start=call.start.astimezone(), agent=call.agent, queue=call.queue),
            "tone": tone.model_copy(update={"recording": name}),
            "transcript": stored.transcript | {"recording": name},
        }
        return stored.model_copy(update=changes)

    def transcript(self) -> Transcript:
        """With the names that the user gave."""
        words, names = self.analysis().words(), self.call.names
        segments = tuple(replace(s, speaker=names.get(s.speaker, s.speaker)) for s in words.segments)
        return replace(words, segments=segments, turns=words.diarization.renamed(names).turns)

    def page(self) -> Path:
        """It is made when it is first wanted, and again when anything that it shows has changed."""
        call, folder, options = self.call, self._analysis_file().parent, self.service.settings.options
        shown = call.name, call.start, call.agent, call.queue, call.names, options.agent_tone, _RELEASE
        path = folder / f"page-{hashlib.sha256(repr(shown).encode()).hexdigest()[:16]}.html"
        if not path.exists():
            with self.service.drawing:
                self.service.worker.engine().write_page(self.analysis(), self.recording(), path, call.names)
            self.service.store.folder.clear(call.id, path.name, among="page-*")
        return path

    def _analysis_file(self) -> Path:
        if self.call.status != "done":
            raise Refusal(409, f"this call is not analysed: it is {self.call.status}")
        return self._file(ANALYSIS)

    def _file(self, name: str) -> Path:
        if not (path := self.service.store.folder.of(self.call.id) / name).is_file():
            raise Refusal(404, "this call's files are gone")
        return path


def _without_agents(tone: Tone) -> Tone:
    """For a call that was analysed when the operator still asked for their tone."""
    agents = {speaker for speaker, role in tone.roles.speakers.items() if role == "agent"}
    changes = {
        "speakers": {speaker: summary for speaker, summary in tone.speakers.items() if speaker not in agents},
        "windows": [window for window in tone.windows if window.speaker not in agents],
    }
    return tone.model_copy(update=changes)
