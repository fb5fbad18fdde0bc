"""The way of a recording: channels, turns, names, words."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from eend.linking.count import SpeakerCount
from eend.methods.tuning import Tuned
from talkbase.audio import Recording
from talkbase.channels import Scene
from talkbase.errors import InputError, OptionError
from talkbase.formats import read_diarizations
from talkbase.transcript import Transcript
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute
from talkover.models import METHODS, Models
from talkover.names import Roster
from talkover.options import Channels, Methods, Options
from tsasr.transcription import Transcriber

log = logging.getLogger(__name__)

Advance = Callable[[float], None]

_DIARIZING_SHARE = 0.2  # of the work of transcribing


def _unwatched(share: float) -> None:
    """Take no note of progress."""


@dataclass(frozen=True)
class Pipeline:
    """Every stage under one set of options. `advance` is told each share of a recording's work as it is done."""

    options: Options
    models: Models

    @classmethod
    def of(cls, options: Options, jobs: int = 1) -> "Pipeline":
        """A pipeline that up to `jobs` threads will use at once."""
        return cls(options, Models.choose(options, Compute.choose(options.device, options.threads, jobs)))

    def load(self, words: bool) -> None:
        """Load the models and read the files that the options name, so that any fault in them shows at once."""
        if self._given_turns is None:
            self.thresholds  # noqa: B018
            self.models.diarizer()
        self._roster  # noqa: B018
        if words:
            self._language  # noqa: B018

    def scene(self, recording: Recording) -> Scene:
        separate = {Channels.AUTO: None, Channels.MIX: False, Channels.SPEAKERS: True}[Channels(self.options.channels)]
        spool, longest = recording.load(), METHODS[Methods(self.options.method)].longest
        if spool.duration > longest:
            raise InputError(
                f"{recording.source}: the method {self.options.method} takes up to {longest / 3600:g} hours"
            )
        scene = Scene.of(spool, separate if self.options.method == Methods.LINKED else False)
        _, most = self.options.speaker_bounds
        return Scene(scene.mix, (scene.mix,)) if most is not None and most < len(scene.sides) else scene

    def diarize(self, recording: Recording, advance: Advance = _unwatched) -> Diarization:
        turns = self._turns(recording, self.scene(recording), advance)
        return Diarization(recording.id, tuple(turn for side in turns for turn in side))

    def transcribe(self, recording: Recording, advance: Advance = _unwatched, scene: Scene | None = None) -> Transcript:
        """`scene` spares decoding the recording where the caller has done so."""
        scene = scene or self.scene(recording)
        turns = self._turns(recording, scene, lambda share: advance(share * _DIARIZING_SHARE))
        segments, language = Transcriber(self.models.recognizer()).transcribe(
            scene.sides, turns, self._language, lambda share: advance(share * (1 - _DIARIZING_SHARE))
        )
        models = {"asr": self.models.asr}
        if self._given_turns is None:
            models |= {"diarization": self.models.diarization, "speaker": self.models.speaker}
        names = {
            role: Path(m.source).resolve().name if Path(m.source).exists() else m.source for role, m in models.items()
        }
        everyone = Diarization(recording.id, tuple(turn for side in turns for turn in side))
        return Transcript(recording.id, scene.mix.duration, tuple(segments), everyone.turns, language, names)

    def given_turns(self, recording: Recording) -> tuple[Turn, ...] | None:
        """The recording's turns in the user's RTTM, if there is one."""
        if self._given_turns is None:
            return None
        if recording.id not in self._given_turns:
            raise InputError(f"{recording.source}: {self.options.rttm} has no turns for the recording {recording.id}")
        return self._given_turns[recording.id].turns

    def _turns(self, recording: Recording, scene: Scene, advance: Advance) -> Sequence[tuple[Turn, ...]]:
        """The turns on each side of the scene."""
        given = self.given_turns(recording)
        if given is None:
            count = SpeakerCount(*self.options.speaker_bounds)
            turns = self.models.method(self.options.method).diarize(scene.sides, count, advance, self.thresholds)
        else:
            end = scene.mix.duration
            if late := sum(turn.start >= end for turn in given):
                log.warning("%s: ends at %.2f s, before %d of its given turns", recording.source, end, late)
            turns = scene.place([Turn(t.start, min(t.end, end), t.speaker) for t in given if t.start < end])
        if not any(turns):
            log.warning("%s: no speech was found", recording.source)
        return self._roster.name(scene.sides, turns) if self._roster else turns

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """Those in the user's file, if there is one."""
        if self.options.thresholds is None:
            return {}
        path, name = Path(self.options.thresholds), self.options.method
        tuned, known = Tuned.read(path), METHODS[Methods(name)].grid
        if tuned.method != name:
            raise OptionError(f"{path}: was tuned for the method {tuned.method}, not {name}")
        for key, value in tuned.thresholds.items():
            if key not in known or value < 0 <= min(known[key]):
                raise InputError(f"{path}: {key} cannot be {value}; the method {name} has {', '.join(known)}")
        return tuned.thresholds

    @cached_property
    def _given_turns(self) -> dict[str, Diarization] | None:
        return None if self.options.rttm is None else read_diarizations(Path(self.options.rttm))

    @cached_property
    def _roster(self) -> Roster | None:
        return Roster.enrol(self.options.voice_files, self.models.diarizer()) if self.options.voices else None

    @cached_property
    def _language(self) -> str | None:
        """The user's language as the recognizer knows it: `en-GB` and `EN` are `en`."""
        known = self.models.recognizer().languages
        code = (self.options.language or "auto").lower().replace("_", "-").partition("-")[0]
        if code != "auto" and code not in known:
            raise OptionError(f"{self.models.asr.source} has no language {code!r}; it has {', '.join(sorted(known))}")
        return None if code == "auto" else code
