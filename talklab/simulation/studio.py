"""From phrases placed in time to a recording: voices, room, noise and line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Segment
from talkbase.turns import Turn
from talklab.dump import Storage
from talklab.simulation import acoustics, lines
from talklab.simulation.conversation import Cue
from talklab.simulation.noise import Noises
from talklab.simulation.readers import LEVEL, Phrase, Reader
from talklab.simulation.rooms import Building, along_path
from talklab.simulation.settings import Sound

_FADE = np.linspace(0, 1, to_samples(0.01), dtype=np.float32)
_ENDING = 0.5  # seconds after the last speech
_LEAST_SEATS = 4


@dataclass(frozen=True)
class Mixture:
    """A simulated recording, with all that is known of it. The signals are of one length, at 16 kHz."""

    samples: Samples
    """(channel, sample)."""
    heard: dict[str, Samples]
    """Each talker's (channel, sample) part of it, before noise and codec."""
    dry: dict[str, Samples]
    """Each talker's (sample,) speech before the room and the line."""
    turns: tuple[Turn, ...]
    segments: tuple[Segment, ...]
    """The utterances that lie wholly within the recording. Their text is empty where it is unknown."""


@dataclass(frozen=True)
class Studio:
    settings: Sound
    noises: Noises
    building: Building

    @classmethod
    def of(cls, settings: Sound, talkers: int, storage: Storage, seed: int) -> "Studio":
        """A studio for up to that many `talkers` at once. `seed` decides its rooms."""
        noises = Noises(settings.noise, storage.open(settings.noise.data) if settings.noise.data else None)
        return cls(settings, noises, Building(settings.rooms, max(talkers, _LEAST_SEATS), seed, storage.dump))

    def voice(self, reader: Reader, rng: np.random.Generator, speed: float | None = None) -> Iterator[Phrase]:
        """A reader's phrases at one of the speeds."""
        voices = self.settings.voices
        speed = speed or voices.speeds[rng.integers(len(voices.speeds))]
        jitter = 0.015 * rng.uniform(*voices.liveliness)
        for phrase in reader.phrases(rng, voices.words, voices.repeat):
            yield replace(phrase, speed=speed * float(np.exp(rng.normal(0, jitter))))

    def record(
        self, cues: Sequence[Cue], rng: np.random.Generator, start: float = 0.0, seconds: float | None = None
    ) -> Mixture:
        """The `seconds` from `start`, by default to the end. Only what is heard in them is computed."""
        voices, rooms, line = self.settings.voices, self.settings.rooms, self.settings.line
        length = to_samples(seconds or max((cue.end for cue in cues), default=0) + _ENDING - start)
        cues = [replace(cue, start=cue.start - start) for cue in cues]
        cues = [cue for cue in cues if cue.end > 0 and cue.start < length / RATE]
        room = self.building.enter(rng) if rng.random() < rooms.chance or rooms.microphones > 1 else None
        codec = line.codecs[rng.integers(len(line.codecs))] if rng.random() < line.chance else None
        liveliness = rng.uniform(*voices.liveliness)
        mixture, heard, dry = np.zeros((rooms.microphones, length), np.float32), {}, {}
        for seat, speaker in enumerate(dict.fromkeys(cue.speaker for cue in cues)):
            level, colour = rng.normal(0, voices.level_db), acoustics.colouring(voices.colour_db, rng)
            band = acoustics.high_pass(rng.uniform(80, 350)) if codec and lines.is_narrow(codec) else acoustics.FLAT
            dry[speaker] = np.zeros(length, np.float32)
            heard[speaker] = dry[speaker][None] if room is None and not len(band) else np.zeros_like(mixture)
            for cue in (cue for cue in cues if cue.speaker == speaker):
                at, samples = _perform(cue, voices.margin, level + rng.normal(0, 2.5 * liveliness), rng)
                samples = acoustics.filtered(samples, colour, acoustics.colouring(2.5 * liveliness, rng, 1))
                _add(dry[speaker], samples, at)
                if room is not None or len(band):
                    samples = acoustics.filtered(samples, band)
                    if room is not None and rooms.walk and not seat:
                        samples = along_path(samples, at / RATE, room.path, rooms.walk)
                    elif room is not None:
                        samples = acoustics.reverberate(samples, room.seats[seat])
                    _add(heard[speaker], samples, at)
            mixture += heard[speaker]
        turns = [turn for cue in cues for turn in cue.turns if turn.end > 0 and turn.start < length / RATE]
        turns = [Turn(max(turn.start, 0.0), min(turn.end, length / RATE), turn.speaker) for turn in sorted(turns)]
        self.noises.add(mixture, _speech_power(mixture[0], turns), rng, () if room is None else room.noises)
        if codec:
            mixture = np.stack([lines.transmit(channel, codec) for channel in mixture])
        whole = (cue for cue in cues if cue.start >= 0 and cue.end <= length / RATE)
        segments = tuple(Segment(cue.speaker, cue.start, cue.end, cue.phrase.text or "") for cue in whole)
        return Mixture(mixture, heard, dry, tuple(turns), segments)


def _perform(cue: Cue, margin: float, level_db: float, rng: np.random.Generator) -> tuple[int, Samples]:
    """A cue's first sample in the recording, and its samples with their margins."""
    phrase = cue.phrase
    before, after = (min(quiet, margin * rng.random()) for quiet in phrase.quiet)
    samples = replace(phrase, gain=phrase.gain * 10 ** (level_db / 20)).samples(before, after)
    samples = acoustics.change_speed(samples, phrase.speed)
    samples[: len(_FADE)] *= _FADE
    samples[-len(_FADE) :] *= _FADE[::-1]
    return to_samples(cue.start - before / phrase.speed), samples


def _add(signal: Samples, samples: Samples, at: int) -> None:
    """Add what falls within `signal` of the `samples` that begin `at` one of its samples."""
    target, samples = signal[..., max(at, 0) :], samples[..., max(-at, 0) :]
    target[..., : samples.shape[-1]] += samples[..., : target.shape[-1]]


def _speech_power(samples: Samples, turns: Sequence[Turn]) -> float:
    """The mean power while anyone talks; that of a standard voice where there is too little speech to tell."""
    seconds, latest = 0.0, 0.0
    for turn in turns:
        seconds += max(turn.end - max(turn.start, latest), 0)
        latest = max(latest, turn.end)
    return float(np.einsum("i,i", samples, samples)) / (seconds * RATE) if seconds > 0.5 else LEVEL**2
