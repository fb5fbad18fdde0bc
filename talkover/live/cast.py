"""A live call's roles and names, from what is remembered of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from callscope.results import Role, Roles
from callscope.roles import Clues
from talkbase.transcript import Segment
from talkbase.turns import Diarization, Turn
from talklab.speakers.encoder import Vectors
from talkover.names import MATCH, Roster

_TURNS, _SEGMENTS = 100, 30  # the most that are kept
_CLIPS = 3  # of a voice, before it is named


@dataclass
class Cast:
    """Roles are decided anew while the call's opening is remembered. After that, only new speakers get one."""

    given: Mapping[str, Role]
    agent_side: int | None
    roster: Roster | None
    roles: Roles = field(default_factory=Roles)
    names: dict[str, str] = field(default_factory=dict)
    _turns: tuple[Turn, ...] = ()
    _segments: list[Segment] = field(default_factory=list)
    _sides: dict[str, int] = field(default_factory=dict)
    _settled: bool = False

    def add(self, turns: Sequence[Turn], side: int | None) -> None:
        """`side` is None for mixed channels."""
        merged = Diarization("", (*self._turns, *turns)).merged(0.4).turns
        self._turns, self._settled = merged[-_TURNS:], self._settled or len(merged) > _TURNS
        sides = self._sides | {turn.speaker: side for turn in turns if side is not None}
        self._sides = {turn.speaker: sides[turn.speaker] for turn in self._turns if turn.speaker in sides}

    def said(self, segment: Segment) -> None:
        self._segments += [segment][: _SEGMENTS - len(self._segments)]

    def recognize(self, voices: Mapping[str, Vectors]) -> dict[str, str]:
        """The speakers who are newly found to be enrolled, with their names."""
        found = {}
        for name, sample in self.roster.voices.items() if self.roster else ():
            free = {s: clips for s, clips in voices.items() if s not in self.names and len(clips) >= _CLIPS}
            if self.roster and free and name not in self.names.values():
                odds, speaker = max((self.roster.diarizer.voices.match(clips, sample), s) for s, clips in free.items())
                if odds > MATCH:
                    self.names[speaker] = found[speaker] = name
        return found

    def update(self) -> bool:
        """Whether the roles have changed."""
        before = self.roles
        given = {**self.given, **{s: self.given[name] for s, name in self.names.items() if name in self.given}}
        if self._settled:
            given = before.speakers | given
        sides = self._sides if len(set(self._sides.values())) > 1 or self.agent_side is not None else {}
        found = Clues(self._turns, given, self.names.keys(), sides, self.agent_side, self._segments).roles()
        if not self._settled:
            self.roles = found
        elif before.by or found.by != "turn-taking":  # that guess needs the opening, which is forgotten
            self.roles = Roles(by=before.by or found.by, speakers=found.speakers)
        return self.roles != before
