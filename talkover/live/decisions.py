"""Whether an agent should answer, in a live call."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import soxr

from dialogue.obligation.corpus import AGENT, Utterance
from dialogue.obligation.visual import Footage, Frames
from talkbase.decoding import RATES
from talkbase.errors import OptionError
from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Segment
from talkover.analyst import Analyst
from talkover.live.call import Event, LiveCall
from talkover.live.tape import Tape
from talkover.responding import Responder

log = logging.getLogger(__name__)

_TAPE = 120.0  # seconds; words come later than their sound


class LiveResponder:
    """A live call's events, with a `decision` after each `words`. The channels are mixed."""

    def __init__(self, responder: Responder, rate: int) -> None:
        if rate not in RATES:
            raise OptionError(f"the rate must be from {RATES[0]} to {RATES[-1]} Hz, not {rate}")
        self._call, self._tape = LiveCall(Analyst(responder.pipeline), RATE), Tape(_TAPE)
        self._resampler = soxr.ResampleStream(rate, RATE, 1)
        self._responder, self._listener = responder, responder.detector.listener()
        self._agents = {name.lower() for name in responder.agents} or {AGENT}
        self._footage = responder.visual and Footage.read(responder.visual)
        self._names: dict[str, str] = {}
        self._unseen: set[str] = set()

    def events(self, samples: Samples, last: bool = False) -> Iterator[Event]:
        """For (channel, sample) audio in pieces of any size."""
        mono = self._resampler.resample_chunk(samples.mean(0, dtype=np.float32), last)
        self._tape.add(mono)
        for event in self._call.events(mono[None], last):
            yield event
            if event["type"] == "name":
                self._names[event["speaker"]] = event["name"]
            elif event["type"] == "words":
                yield from self._decide(Segment(event["speaker"], event["start"], event["end"], event["text"]))
        if last:
            self._responder.check_agents("the stream", {*self._names, *self._names.values()})

    def _decide(self, segment: Segment) -> Iterator[Event]:
        label, frames = segment.speaker, None
        if self._agents & {label.lower(), self._names.setdefault(label, label).lower()}:
            self._listener.observer.agents.add(label)
        else:
            frames = self._seen(segment)
        if decision := self._listener.hear(Utterance(segment, self._heard(segment), frames)):
            yield {"type": "decision", **decision.to_dict()}

    def _heard(self, segment: Segment) -> Samples | None:
        age = self._tape.now - segment.start
        return self._tape.latest(age)[: to_samples(segment.end - segment.start)] if 0 < age <= _TAPE else None

    def _seen(self, segment: Segment) -> Frames | None:
        """The frames under the speaker's name, or else their label. A stream cannot be refused for having neither."""
        if not (footage := self._footage):
            return None
        name = self._names[segment.speaker]
        frames = footage.during(replace(segment, speaker=name) if name in footage.tracks else segment)
        if frames is None and footage.tracks and name not in self._unseen:
            self._unseen.add(name)
            log.warning("%s: has no speaker %s, only %s", footage.path, name, ", ".join(sorted(footage.tracks)))
        return frames
