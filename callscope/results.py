"""What is known of a call, as it is stored. Every release reads every earlier version."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from talkbase.atomic import open_atomic
from talkbase.formats import native
from talkbase.formats.documents import checked, read_stored, render_json
from talkbase.transcript import Transcript

_ROUNDED = AfterValidator(lambda value: round(value, 4))

Number = Annotated[float, _ROUNDED]
Share = Annotated[float, Field(ge=0, le=1), _ROUNDED]
Role = Literal["agent", "customer", "recording"]
Level = Literal["low", "medium", "high"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Document(Part):
    """A file of its own."""

    version: ClassVar[int] = 1
    format: int = Field(default=1, ge=1)

    @classmethod
    def read(cls, path: Path) -> Self:
        return checked(path, read_stored(path, cls.version), cls)

    def write(self, path: Path) -> None:
        with open_atomic(path) as file:
            file.write(render_json(self.model_dump(mode="json")))


class Mood(Part):
    dsat: Share
    negative: Share
    neutral: Share
    positive: Share
    arousal: Number
    valence: Number


class Window(Mood):
    speaker: str | None
    """None where roles are unknown, and the window is of whoever talks."""
    start: Number
    end: Number
    speech: Number
    """The seconds of it."""
    presence: Share
    """The chance that this is speech at all."""
    recent: Mood
    """Over the last 30 s of speech, up to here."""


class Summary(Mood):
    speech: Number
    recent: Mood


class CallTone(Summary):
    """`dsat` follows the rules, and the others are means."""

    of: Literal["customer", "everyone"]
    level: Level


class Roles(Part):
    by: Literal["given", "voice", "channel", "labels", "words", "turn-taking"] | None = None
    """None where they are unknown."""
    speakers: dict[str, Role] = Field(default_factory=dict)

    def party(self, speaker: str) -> str:
        """A speaker's role, or the label where it is unknown."""
        return self.speakers.get(speaker, speaker)


class Tone(Document):
    recording: str
    duration: Number
    model: str
    roles: Roles
    call: CallTone | None
    speakers: dict[str, Summary]
    windows: list[Window]

    @property
    def followed(self) -> list[Window]:
        """The windows that the call's figures come from."""
        wanted = self.call and self.call.of
        return [w for w in self.windows if w.speaker is None or self.roles.party(w.speaker) == wanted]


class Span(Part):
    start: Number
    end: Number


class Interruption(Part):
    time: Number
    by: str


class Party(Part):
    talk_seconds: Number
    talk_share: Share
    syllables_per_second: Number | None
    longest_turn: Number
    interruptions: int
    """Those that it makes."""
    response_delay: Number | None
    """The mean."""
    median_response_delay: Number | None


class Metrics(Part):
    parties: dict[str, Party]
    """By role, or by speaker where roles are unknown."""
    cross_over_seconds: Number
    silence_seconds: Number
    hold_seconds: Number
    interruptions: list[Interruption]
    silences: list[Span]
    holds: list[Span]


class Exchange(Part):
    """The agent has the floor, and then the customer. What did not happen, or was too brief to measure, is None."""

    agent_rate: Number | None = None
    customer_rate: Number | None = None
    agent_seconds: Annotated[float, Field(ge=0), _ROUNDED] | None = None
    customer_seconds: Annotated[float, Field(ge=0), _ROUNDED] | None = None
    agent_delay: Number | None = None
    customer_delay: Number | None = None
    cross_over: Number | None = None


class Line(Part):
    text: str
    status: Literal["said", "departed", "left out"]
    heard: str = ""
    start: Number | None = None


class Adherence(Part):
    """Shares of the script's words, by the status of their lines."""

    left_out: Share
    departed: Share
    lines: list[Line]


class Details(Part):
    start: datetime | None = None
    agent: str | None = None
    queue: str | None = None


class Analysis(Document):
    recording: str
    duration: Number
    details: Details
    tone: Tone
    metrics: Metrics
    exchanges: list[Exchange]
    script: Adherence | None
    redacted: bool
    transcript: dict[str, Any]
    """As in ID.json. It has turns and no segments where no words were asked for."""

    @property
    def roles(self) -> Roles:
        return self.tone.roles

    def words(self) -> Transcript:
        return native.from_dict(Path(self.recording), self.transcript)
