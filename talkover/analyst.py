"""The way of a call: turns, tone, roles, words, metrics."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from callscope.details import CallList
from callscope.listening import Phrase, listen, sounds, without_music
from callscope.metrics import Conversation, holds, nuclei
from callscope.results import Analysis, Details, Role, Roles, Tone
from callscope.roles import Clues
from callscope.rules import Rules
from callscope.script import Script
from callscope.windows import Windowing
from talkbase.audio import Recording
from talkbase.errors import InputError, OptionError
from talkbase.formats.native import to_dict
from talkbase.signal import Signal
from talkbase.transcript import Segment, Transcript
from talkbase.turns import Diarization, Turn
from talklab import hub
from talkover.hearing import Advance, Hearing, portion, unwatched
from talkover.pipeline import Pipeline

log = logging.getLogger(__name__)

Listed = tuple[Details, Mapping[str, Role]]

_OVERLOOKED = 0.9  # above this chance, a sound counts as speech in a recording where the diarizer found none


@dataclass(frozen=True)
class Analyst:
    pipeline: Pipeline

    def load(self) -> None:
        """So that a fault in the model or in a file of the options shows at once."""
        self.pipeline.models.tone(), self.rules, self.script, self._calls

    def tone(self, recording: Recording, advance: Advance = unwatched, listed: Listed | None = None) -> Tone:
        _, given = listed or self.listed(recording)
        hearing, phrases = self._listen(recording, advance, separate=False)
        return self._tone(hearing, phrases, self._roles(hearing, given))

    def analyze(
        self, recording: Recording, advance: Advance = unwatched, listed: Listed | None = None
    ) -> tuple[Analysis, Hearing]:
        """The analysis, and the sound that it was made from. `listed` stands in for a list of calls."""
        options, (details, given) = self.pipeline.options, listed or self.listed(recording)
        hearing, phrases = self._listen(recording, portion(advance, 0.4 if options.words else 1), options.words)
        transcript = Transcript(recording.id, hearing.scene.mix.duration, (), hearing.diarization.turns)
        if options.words:
            transcript, hearing = self.pipeline.read(hearing, portion(advance, 0.6))
        roles, turns = self._roles(hearing, given, transcript.segments), hearing.diarization.turns
        talk = Conversation(turns, roles, nuclei(_parts(hearing)), holds(hearing.scene.mix, turns, roles))
        agents = [s for s in transcript.segments if roles.party(s.speaker) == "agent" or not roles.by]
        analysis = Analysis(
            recording=recording.id,
            duration=transcript.duration,
            details=details,
            tone=self._tone(hearing, phrases, roles),
            metrics=talk.metrics(),
            exchanges=talk.exchanges(),
            script=self.script.check(agents) if self.script else None,
            redacted=options.redact,
            transcript=to_dict(transcript),
        )
        return analysis, hearing

    def listed(self, recording: Recording) -> Listed:
        """What the list of calls says of a recording, and the roles that the user set there or in the options."""
        file, options = Path(recording.source), self.pipeline.options
        calls = self._calls or (_beside(file.parent) if file.is_file() else CallList({}, {}))
        details, own = calls.find(recording.id, file)
        if self._calls and details == Details() and not own:
            log.warning("%s: is not in %s", recording.source, options.calls)
        return details, own or options.given_roles

    @cached_property
    def rules(self) -> Rules:
        path = self.pipeline.options.rules
        return Rules.read(None if path is None else Path(path))

    @cached_property
    def script(self) -> Script | None:
        path = self.pipeline.options.script
        return None if path is None else Script.read(Path(path))

    @cached_property
    def _calls(self) -> CallList | None:
        path = self.pipeline.options.calls
        return None if path is None else CallList.read([Path(path)])

    def _listen(self, recording: Recording, advance: Advance, separate: bool) -> tuple[Hearing, list[Phrase]]:
        """The tone model gives a second opinion on what is speech: it knows shouting, and hold music."""
        if self.pipeline.options.target is not None:
            raise OptionError("a call is analysed by roles, not by a target; name the agent with a voice")
        model = self.pipeline.models.tone()
        hearing = self.pipeline.listen(recording, portion(advance, 0.6), separate=separate)
        phrases = listen(model, _parts(hearing))
        if self.pipeline.given_turns(recording) is None and not hearing.tracks:
            phrases = without_music(phrases)
            if not any(hearing.turns):
                sides = [(side, sounds(side, f"speaker{n}")) for n, side in enumerate(hearing.scene.sides, 1)]
                hearing = replace(hearing, turns=tuple(tuple(turns) for _, turns in sides))
                phrases = [phrase for phrase in listen(model, sides) if phrase.speech >= _OVERLOOKED]
            kept = Diarization("", tuple(phrase.turn for phrase in phrases)).merged().turns
            speakers = ({turn.speaker for turn in side} for side in hearing.turns)
            hearing = replace(hearing, turns=tuple(tuple(t for t in kept if t.speaker in own) for own in speakers))
        advance(0.4)
        return hearing.reported(), phrases

    def _roles(self, hearing: Hearing, given: Mapping[str, Role], segments: Sequence[Segment] = ()) -> Roles:
        options, scene, source = self.pipeline.options, hearing.scene, hearing.recording.source
        channel, channels, sides = options.agent_channel, scene.mix.spool.channels, {}
        if channel and 1 < channels < channel:
            raise InputError(f"{source}: has {channels} channels, so the agent cannot be on channel {channel}")
        # A dead channel is no side, so a side's place among the sides does not tell its channel.
        live = np.flatnonzero(scene.mix.weights).tolist()
        if len(scene.sides) > 1 or (channels > 1 == len(live)):
            numbers = live if len(live) == len(scene.sides) else range(len(scene.sides))
            sides = {
                turn.speaker: number for number, turns in zip(numbers, hearing.turns, strict=True) for turn in turns
            }
        elif channel and any(hearing.turns):
            log.warning("%s: its parties have no channels of their own, so the agent is found otherwise", source)
        speakers = hearing.diarization.speakers
        if given and speakers and not given.keys() & set(speakers):
            log.warning("%s: has no speaker %s, only %s", source, " or ".join(given), ", ".join(speakers))
        agent_side = channel - 1 if channel else None
        parties = sides if len(set(sides.values())) > 1 or channel else {}
        return Clues(hearing.diarization.turns, given, options.voices.keys(), parties, agent_side, segments).roles()

    def _tone(self, hearing: Hearing, phrases: Sequence[Phrase], roles: Roles) -> Tone:
        models, duration = self.pipeline.models, hearing.scene.mix.duration
        windowing = Windowing(models.tone().classifier, self.rules, self.pipeline.options.agent_tone)
        call, speakers, windows = windowing(phrases, roles, duration)
        about = {"recording": hearing.recording.id, "duration": duration, "model": models.tone_model.name}
        return Tone.model_validate(about | {"roles": roles, "call": call, "speakers": speakers, "windows": windows})


def _parts(hearing: Hearing) -> list[tuple[Signal, Sequence[Turn]]]:
    return list(zip(hearing.scene.sides, hearing.turns, strict=True))


def _beside(folder: Path) -> CallList:
    """Listed again only when the folder or one of its lists has changed."""
    files = _lists(folder, folder.stat().st_mtime_ns)
    return _read(files, tuple(map(hub.identity, map(str, files))))


@lru_cache(maxsize=64)
def _lists(folder: Path, changed: int) -> tuple[Path, ...]:
    return CallList.files_in(folder)


@lru_cache(maxsize=8)
def _read(files: tuple[Path, ...], states: tuple[str, ...]) -> CallList:
    return CallList.read(files, required=False)
