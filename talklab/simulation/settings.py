"""What to simulate. A setting is a value, a `RANGE` or `CHOICES`; each recording draws from them anew."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from talklab.settings import CHOICES, RANGE, Chance, Count, NonNegative, Positive, Settings
from talklab.simulation.lines import Codec

Seconds = Annotated[tuple[Positive, Positive], *RANGE]
Chances = Annotated[tuple[Chance, Chance], *RANGE]
Decibels = Annotated[tuple[float, float], *RANGE]


class Turns(Settings):
    """Seconds are the means of exponential distributions, and their ranges are drawn on a log scale."""

    kind: Literal["conversation", "mixture"] = "conversation"
    """People take turns, or each talks with no regard for the others, as in the first EEND papers."""
    rttm: Path | None = None
    """A conversation follows this file's statistics, in place of the next five settings."""
    turn: Seconds = (4.0, 4.0)
    pause: Seconds = (0.5, 0.5)
    overlap: Seconds = (0.7, 0.7)
    overlap_chance: Chances = (0.25, 0.25)
    interjection_chance: Chances = (0.1, 0.1)
    silences: Annotated[tuple[Positive, ...], *CHOICES] = (2.0, 2.0, 5.0, 9.0)
    """A mixture's mean pause, for one talker, two, and so on; the last holds for more."""
    utterances: Annotated[tuple[Count, Count], *RANGE] = (10, 20)
    """Of each talker in a mixture."""


class Voices(Settings):
    words: bool = False
    """Keep utterances whole, so that their text is known. Otherwise they are cut at pauses, and to fit a turn."""
    repeat: bool = False
    """Let a talker start again who has said everything. Otherwise the others go on alone."""
    speeds: Annotated[tuple[Annotated[float, Field(ge=0.5, le=2)], ...], *CHOICES] = (1.0,)
    level_db: NonNegative = 2.0
    """The standard deviation of talkers' levels."""
    colour_db: NonNegative = 0.0
    """That of the bumps in each talker's frequency response."""
    liveliness: Chances = (0.0, 0.0)
    """How much level, colour and speed change from phrase to phrase, as they do in talk and not in reading."""
    margin: NonNegative = 0.0
    """The most seconds of breath and background to keep on each side of a phrase."""


class Rooms(Settings):
    chance: Chance = 0.0
    count: Count = 40
    rt60: Annotated[tuple[Annotated[float, Field(ge=0.15)], Annotated[float, Field(le=1)]], *RANGE] = (0.2, 0.7)
    distance: Seconds = (0.6, 2.5)
    """Metres from a talker to the microphones."""
    microphones: Annotated[int, Field(ge=1, le=64)] = 1
    radius: Annotated[float, Field(gt=0, le=1)] = 0.05
    """Metres; several microphones form a circle."""
    arc: Annotated[float, Field(gt=0, le=360)] = 360.0
    """The degrees, seen from the microphones, within which all talkers sit."""
    walk: Annotated[float, Field(ge=0, le=3)] = 0.0
    """The metres that the first talker walks, to and fro."""
    noise_sources: Annotated[int, Field(ge=0, le=8)] = 0
    """Places that noise comes from. With none, each microphone has noise of its own."""


class Noise(Settings):
    """Levels are signal-to-noise ratios, against the speech while it lasts."""

    data: Path | None = None
    """A data directory of noises. Without one, steady noise takes their place."""
    chance: Chance = 1.0
    snr: Decibels = (10.0, 30.0)
    hiss: Decibels | None = None
    """Steady noise besides, in every recording."""
    events: NonNegative = 0.0
    """The mean number of brief noises and tunes in a minute, at `snr` too."""


class Line(Settings):
    chance: Chance = 0.0
    codecs: Annotated[tuple[Codec, ...], *CHOICES] = ("mulaw",)


class Sound(Settings):
    voices: Voices = Voices()
    rooms: Rooms = Rooms()
    noise: Noise = Noise()
    line: Line = Line()


class Simulation(Sound):
    speakers: Annotated[tuple[Annotated[int, Field(ge=1, le=100)], ...], *CHOICES] = (2,)
    seconds: Annotated[tuple[Positive, Annotated[float, Field(le=3600)]], *RANGE] = (60.0, 60.0)
    """A conversation ends with the turn that passes this."""
    turns: Turns = Turns()
