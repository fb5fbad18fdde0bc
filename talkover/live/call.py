"""One live call: samples in, events out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import soxr

from callscope.listening import listen
from callscope.monitor import Monitor
from callscope.windows import HOP as CELL
from callscope.windows import Windowing
from eend.streaming import HOP, Stream
from talkbase.decoding import MAX_CHANNELS, RATES
from talkbase.errors import InputError, OptionError
from talkbase.formats.native import segment_dict
from talkbase.signal import RATE, Samples, to_samples
from talkbase.turns import Turn
from talkover.analyst import Analyst
from talkover.live.cast import Cast
from talkover.live.scribe import LONGEST, Scribe
from talkover.live.tape import Tape
from talkover.options import Channels

Event = dict[str, Any]

FORMAT = 1


class LiveCall:
    """Its state is bounded however long the call. Calls may share an analyst, each on a thread of its own.

    The channels are mixed, unless the options say that each is one party's.
    """

    def __init__(self, analyst: Analyst, rate: int, channels: int = 1) -> None:
        pipeline, options = analyst.pipeline, analyst.pipeline.options
        if rate not in RATES or not 1 <= channels <= MAX_CHANNELS:
            raise OptionError(f"the limits are {MAX_CHANNELS} channels and {RATES[0]} to {RATES[-1]} Hz")
        if 1 < channels < (options.agent_channel or 0):
            raise OptionError(
                f"there are {channels} channels, so the agent cannot be on channel {options.agent_channel}"
            )
        self._parties = channels > 1 and bool(options.channels == Channels.SPEAKERS or options.agent_channel)
        sides, labels = channels if self._parties else 1, (f"speaker{number}" for number in count(1))
        linked, most = pipeline.models.diarizer(), options.speaker_bounds[1]
        self._streams = [Stream(linked, labels, most and max(most // sides, 1), self._parties) for _ in range(sides)]
        self._window, self._model = linked.local.window, pipeline.models.tone()
        self._tapes = [Tape(max(self._window, LONGEST + 5 if options.words else 0)) for _ in range(sides)]
        self._unheard: list[list[Turn]] = [[] for _ in range(sides)]
        self._heard = 0.0
        self._monitor = Monitor(Windowing(self._model.classifier, analyst.rules, options.agent_tone))
        agent_side = options.agent_channel - 1 if self._parties and options.agent_channel else None
        self._cast = Cast(options.given_roles, agent_side, pipeline.roster)
        self._scribe = Scribe(pipeline.committee, options.redact) if options.words else None
        self._resampler = soxr.ResampleStream(rate, RATE, channels)
        self._waiting, self._agreement = np.zeros((channels, 0), np.float32), np.zeros(channels)

    def feed(self, samples: Samples) -> list[Event]:
        """For (channel, sample) audio in pieces of any size. Turns and tone do not depend on that size."""
        return list(self.events(samples))

    def close(self) -> list[Event]:
        return list(self.events(self._waiting[:, :0], last=True))

    def events(self, samples: Samples, last: bool = False) -> Iterator[Event]:
        """As `feed`, but each as soon as it is known."""
        if not np.isfinite(samples).all():
            raise InputError(f"a sample after {self._tapes[0].now:.2f} s is NaN or infinite")
        resampled = self._resampler.resample_chunk(np.ascontiguousarray(samples.T, np.float32), last).T
        self._waiting, hop = np.concatenate([self._waiting, resampled], axis=1), to_samples(HOP)
        while self._waiting.shape[1] >= hop:
            block, self._waiting = self._waiting[:, :hop], self._waiting[:, hop:]
            yield from self._step(block, last=False)
        if last:
            yield from self._step(self._waiting, last=True)
        yield from self._words(last)
        if last:
            yield {"type": "end", "format": FORMAT, "duration": round(self._tapes[0].now, 3)}

    def _step(self, block: Samples, last: bool) -> Iterator[Event]:
        if not self._parties:  # a channel of inverted polarity would cancel the other
            self._agreement += block @ block[0]
            block = (np.where(self._agreement < -self._agreement[0] / 2, -1, 1) @ block)[None].astype(np.float32)
        for side, (stream, tape) in enumerate(zip(self._streams, self._tapes, strict=True)):
            tape.add(block[side])
            turns = stream.step(tape.latest(self._window), tape.now, last) if tape.now else []
            for turn in turns:
                yield {
                    "type": "turn",
                    "speaker": turn.speaker,
                    "start": round(turn.start, 3),
                    "end": round(turn.end, 3),
                }
            self._unheard[side] += turns
            if turns:
                self._cast.add(turns, side if self._parties else None)
                for speaker, name in self._cast.recognize(stream.voices()).items():
                    yield {"type": "name", "speaker": speaker, "name": name}
                yield from self._roles()
            if self._scribe:
                self._scribe.add(turns, tape)
        yield from self._tone(last)
        yield from self._words(False)

    @property
    def _decided(self) -> float:
        return min(stream.decided for stream in self._streams)

    def _roles(self) -> Iterator[Event]:
        if self._cast.update():
            yield {"type": "roles", **self._cast.roles.model_dump()}

    def _tone(self, last: bool) -> Iterator[Event]:
        """Speech is encoded whenever the turns have passed the end of a window."""
        if not last and self._decided // CELL == self._heard // CELL:
            return
        self._heard, roles = self._decided, self._cast.roles
        for tape, turns in zip(self._tapes, self._unheard, strict=True):
            if wanted := [turn for turn in turns if self._monitor.windowing.hears(turn.speaker, roles)]:
                origin, signal = tape.excerpt()
                phrases = listen(self._model, [(signal, [_moved(turn, -origin) for turn in wanted])])
                self._monitor.add(replace(p, turn=_moved(p.turn, origin)) for p in phrases)
            turns.clear()
        for window, score, level, alert in self._monitor.read(self._heard, roles, last):
            yield {"type": "tone", **window.model_dump(), "score": round(score, 4), "level": level}
            if alert is not None:
                about = {"start": window.start, "end": round(window.end, 3), "score": round(alert, 4)}
                yield {"type": "alert", "time": round(self._tapes[0].now, 3), "speaker": window.speaker, **about}

    def _words(self, last: bool) -> Iterator[Event]:
        for final, segment in self._scribe.results(self._decided, last) if self._scribe else ():
            yield {"type": "words" if final else "partial", **segment_dict(segment)}
            if final:
                self._cast.said(segment)
                yield from self._roles()


def _moved(turn: Turn, seconds: float) -> Turn:
    return Turn(turn.start + seconds, turn.end + seconds, turn.speaker)
