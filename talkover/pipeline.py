"""The way of a recording: channels, turns, names, tracks, words."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from callscope.redaction import muted, redact
from eend.linking.count import SpeakerCount
from eend.methods.tuning import Tuned
from separation.selection import distinct_channels
from separation.settings import Gss
from talkbase.audio import Recording
from talkbase.channels import Scene
from talkbase.devices import Devices
from talkbase.errors import InputError, OptionError
from talkbase.formats import read_diarizations
from talkbase.track import Track
from talkbase.transcript import Transcript
from talkbase.turns import Diarization, Turn
from talklab.compute import Compute
from talklab.settings import refusing
from talkover.arrays import Array
from talkover.hearing import Advance, Hearing, portion, unwatched
from talkover.models import METHODS, Models
from talkover.names import Roster, describe_sample
from talkover.options import Channels, Methods, Options, Overlap
from talkover.overlap import Untangler
from talkover.spatial import ArrayDiarizer
from talkover.words import Committee

log = logging.getLogger(__name__)

_LISTENING_SHARE = 0.3  # of the work of transcribing
_SEPARATE_SIDES = {Channels.AUTO: None, Channels.MIX: False, Channels.ARRAY: False, Channels.SPEAKERS: True}


@dataclass(frozen=True)
class Pipeline:
    """Every stage under one set of options. `advance` is told each share of a recording's work as it is done."""

    options: Options
    models: Models
    gss: Gss

    @classmethod
    def of(cls, options: Options, jobs: int = 1) -> "Pipeline":
        """A pipeline that up to `jobs` threads will use at once."""
        with refusing("gss"):
            gss = Gss.model_validate(options.gss)
        return cls(options, Models.choose(options, Compute.choose(options.device, options.threads, jobs)), gss)

    def load(self, words: bool) -> None:
        """Load the models and read the files that the options name, so that any fault in them shows at once."""
        if self._given_turns is None:
            self.thresholds  # noqa: B018
            self.models.diarizer()
        self.roster  # noqa: B018
        if self.options.target or self.options.separator_model:
            self._untangler  # noqa: B018
        if words:
            self.committee  # noqa: B018

    def scene(self, recording: Recording) -> Scene:
        spool, longest = recording.load(), METHODS[Methods(self.options.method)].longest
        if spool.duration > longest:
            raise InputError(
                f"{recording.source}: the method {self.options.method} takes up to {longest / 3600:g} hours"
            )
        scene = Scene.of(spool, _SEPARATE_SIDES[self._channels(recording)])
        _, most = self.options.speaker_bounds
        parties = len(scene.sides)
        # An array in which one channel stops looks like two parties, but for all its other channels.
        array = self.options.channels == Channels.AUTO and 1 < parties < spool.channels
        if (most or parties) < parties or (array and parties < len(distinct_channels(spool))):
            return Scene(scene.mix, (scene.mix,))
        return scene

    def diarize(self, recording: Recording, advance: Advance = unwatched) -> Diarization:
        if self.options.target is None:
            return self.listen(recording, advance, separate=False).reported().diarization
        hearing = self.listen(recording, portion(advance, 1 / 2), separate=False).reported()
        return self._untangler.untangle(hearing, portion(advance, 1 / 2)).labelled().diarization

    def separate(self, recording: Recording, advance: Advance = unwatched) -> dict[str, Track]:
        heard = self.listen(recording, portion(advance, 0.9)).reported()
        hearing = self._untangled(heard, portion(advance, 0.1), self.options.target is not None)
        hearing = self._untangler.by_label(hearing)
        signals = hearing.tracks if hearing.array else hearing.scene.cut(hearing.turns, hearing.unmixed)
        if self.options.redact:
            transcript, _ = self.read(heard, unwatched)
            signals = {who: muted(signal, transcript) for who, signal in signals.items()}
        extent = recording.extent(hearing.scene.mix.spool)
        return {who: Track(who, turns, signals[who], *extent) for who, turns in hearing.by_speaker.items()}

    def transcribe(self, recording: Recording, advance: Advance = unwatched) -> Transcript:
        return self.hear(recording, advance)[0]

    def hear(self, recording: Recording, advance: Advance = unwatched) -> tuple[Transcript, Hearing]:
        """The transcript, and the sound that it was made from."""
        hearing = self.listen(recording, portion(advance, _LISTENING_SHARE)).reported()
        return self.read(hearing, portion(advance, 1 - _LISTENING_SHARE))

    def read(self, hearing: Hearing, advance: Advance) -> tuple[Transcript, Hearing]:
        """The same for turns that are known."""
        anchors = self.options.target is not None or any(r.hears_arrays for r in self.committee.recognizers)
        hearing = self._untangled(hearing, portion(advance, 0.05), anchors)
        transcript = self.committee.transcribe(hearing, portion(advance, 0.95))
        transcript = redact(transcript) if self.options.redact else transcript
        models = {"asr": " + ".join(choice.name for choice in self.models.asr)}
        if self._given_turns is None:
            models |= {"diarization": self.models.diarization.name, "speaker": self.models.speaker.name}
        if hearing.array or hearing.unmixed:
            models["separation"] = "gss" if hearing.array else self.models.separator.name
        segments = tuple(replace(s, speaker=hearing.labels.get(s.speaker, s.speaker)) for s in transcript.segments)
        hearing = hearing.labelled()
        return replace(transcript, segments=segments, turns=hearing.diarization.turns, models=models), hearing

    def _untangled(self, hearing: Hearing, advance: Advance, anchors: bool) -> Hearing:
        """With its overlap taken apart. An array's talkers get `anchors` only on request."""
        return self._untangler.untangle(hearing, advance) if anchors or not hearing.array else hearing

    def listen(
        self, recording: Recording, advance: Advance, known: Sequence[Turn] | None = None, separate: bool = True
    ) -> Hearing:
        """The turns, unless they are `known` from before, and an array's tracks."""
        given, scene = self.given_turns(recording), self.scene(recording)
        array = self._array(recording, scene, portion(advance, 1 / 3)) if separate or given is None else None
        advance = portion(advance, (1 / 3 if separate else 2 / 3) if array else 1)
        turns = self._turns(recording, scene, array, advance) if known is None else scene.place(known)
        hearing = Hearing(recording, scene, tuple(turns), array)
        if array and separate:
            hearing = replace(hearing, tracks=array.separate(turns[0], (), advance))
            if self.gss.stages > 1:
                heard = self.committee.first().transcribe(hearing, unwatched).segments
                hearing = replace(hearing, tracks=array.separate(turns[0], heard, unwatched))
        return hearing

    def _channels(self, recording: Recording) -> Channels:
        if self.options.method != Methods.LINKED:
            return Channels.MIX
        chosen = Channels(self.options.channels)
        if chosen == Channels.AUTO and self.options.agent_channel:
            return Channels.SPEAKERS
        return Channels.ARRAY if chosen == Channels.AUTO and isinstance(recording, Devices) else chosen

    def _array(self, recording: Recording, scene: Scene, advance: Advance) -> Array | None:
        """None unless the recording is of one scene, by several microphones."""
        spool = scene.mix.spool
        if (
            self._channels(recording) not in (Channels.AUTO, Channels.ARRAY)
            or not 1 == len(scene.sides) < spool.channels
        ):
            return None
        if (self.gss.reference or 0) > spool.channels:
            raise InputError(f"{recording.source}: has no channel {self.gss.reference} to be the reference")
        distinct = distinct_channels(spool)
        return Array.of(spool, distinct, self.gss, self.models.compute, advance) if len(distinct) > 1 else None

    def given_turns(self, recording: Recording) -> tuple[Turn, ...] | None:
        """The recording's turns in the user's RTTM, if there is one."""
        if self._given_turns is None:
            return None
        if recording.id not in self._given_turns:
            raise InputError(f"{recording.source}: {self.options.rttm} has no turns for the recording {recording.id}")
        return self._given_turns[recording.id].turns

    def _turns(
        self, recording: Recording, scene: Scene, array: Array | None, advance: Advance
    ) -> list[tuple[Turn, ...]]:
        """The turns on each side of the scene."""
        given = self.given_turns(recording)
        count = SpeakerCount(*self.options.speaker_bounds)
        if given is None and array:
            turns = [ArrayDiarizer(array, self.models.diarizer()).diarize(count, self.thresholds, advance)]
        elif given is None:
            turns = self.models.method(self.options.method).diarize(scene.sides, count, advance, self.thresholds)
        else:
            end = scene.mix.duration
            if late := sum(turn.start >= end for turn in given):
                log.warning("%s: ends at %.2f s, before %d of its given turns", recording.source, end, late)
            turns = scene.place([Turn(t.start, min(t.end, end), t.speaker) for t in given if t.start < end])
        return self.roster.name(scene.sides, turns) if self.roster else turns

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
    def roster(self) -> Roster | None:
        return Roster.enrol(self.options.voice_files, self.models.diarizer()) if self.options.voices else None

    @cached_property
    def _untangler(self) -> Untangler:
        models, target = self.models, self.options.target
        anchor = None if target is None else describe_sample(Path(target), models.diarizer(), models.embedded().encoder)
        if self.options.separator_model:  # the user's own is loaded at once, so that a fault shows without overlap
            models.unmixer()
        unmixer = None if self.options.overlap == Overlap.IGNORE else models.unmixer
        return Untangler(unmixer, models.embedded(), models.compute, anchor)

    @cached_property
    def committee(self) -> Committee:
        """The user's language is taken as recognizers know it: `en-GB` and `EN` are `en`."""
        recognizers = self.models.recognizers()
        code = (self.options.language or "auto").lower().replace("_", "-").partition("-")[0]
        for choice, known in zip(self.models.asr, (recognizer.languages for recognizer in recognizers), strict=True):
            if code != "auto" and known and code not in known:
                raise OptionError(f"{choice.source} has no language {code!r}; it has {', '.join(sorted(known))}")
        weights, targets = self.options.asr_weights or [1] * len(recognizers), self.options.overlap == Overlap.AUTO
        return Committee(recognizers, weights, None if code == "auto" else code, targets)
