"""Who is the agent, who the customer, and what is only a recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from callscope.floor import Spell, spells
from callscope.results import Role, Roles
from talkbase.transcript import Segment
from talkbase.turns import Turn

_GREETING = 1.1  # seconds; "Hello?" is shorter
_ANSWER = 12.0  # seconds within which a reply comes
_HOLD = 4.0  # seconds without speech on both sides of an announcement
_MOST_SPEAKERS = 5
_CROSSED = 0.2  # the share of changes of speaker that may stay within one role
_OPENING = 400  # characters of each speaker's words

_OPPOSITE: dict[Role, Role] = {"agent": "customer", "customer": "agent"}
_LABELS: dict[Role, str] = {
    "agent": r"(agent|operator|advis[eo]r|rep|representative|csr)[\W_]*\d*",
    "customer": r"(customer|caller|client)[\W_]*\d*",
    "recording": r"(recording|prompt|ivr|music)[\W_]*\d*",
}
_SAYINGS: dict[Role, str] = {
    "agent": r"(how|what) (can|may|might) (i|we) (help|assist|do|be of|direct)|(thank you|thanks) for (calling|holding)"
    r"|you('ve| have) reached|you're through to|anything else (i|we) can|calling (from|on behalf)"
    r"|customer (service|care)|kann ich (ihnen helfen|für sie tun)|puedo ayudar|gracias por llamar|puis-je vous aider",
    "customer": r"\bi('d| would) like|\bi (need|want|wanted|lost|ordered|have a problem)\b|can you help me"
    r"|\bmy (account|card|order|bill|password|balance)|ich (möchte|hätte gern)|quisiera|je voudrais",
    "recording": r"\bpress (\d|one|two|three|four|five|six|seven|eight|nine|zero|star|pound)\b"
    r"|call is (very )?important|next available|all (of )?our \w+ are|in (the )?queue"
    r"|please (continue to hold|stay on the line|listen carefully)"
    r"|call (may|will) be (recorded|monitored)|after the (tone|beep)",
}


@dataclass(frozen=True)
class Clues:
    """All that may tell of roles, from the surest to the least."""

    turns: Sequence[Turn]
    given: Mapping[str, Role] = field(default_factory=dict)
    enrolled: Collection[str] = ()
    """The names of known voices, which are taken for agents."""
    sides: Mapping[str, int] = field(default_factory=dict)
    """Each speaker's channel, where each party has one."""
    agent_side: int | None = None
    segments: Sequence[Segment] = ()

    def roles(self) -> Roles:
        speakers = list(dict.fromkeys(turn.speaker for turn in sorted(self.turns)))
        given = {speaker: self.given[speaker] for speaker in speakers if speaker in self.given}
        labels = {s: role for s in speakers for role, name in _LABELS.items() if re.fullmatch(name, s, re.IGNORECASE)}
        fixed = labels | given
        recorded = {s for s, role in fixed.items() if role == "recording"}
        recorded |= self._recorded([t for t in self.turns if t.speaker not in recorded]) - {*fixed, *self.enrolled}
        floor = spells(turn for turn in self.turns if turn.speaker not in recorded)
        people = [speaker for speaker in speakers if speaker not in recorded]
        known = {speaker: role for speaker, role in fixed.items() if role != "recording"}
        for by, seeds in self._seeds(people, floor, known):
            if not seeds:
                continue
            roles = self._spread(seeds | known, people, floor)
            if by not in ("words", "turn-taking") or _is_call(roles, floor):
                return Roles(by=by, speakers={s: roles.get(s, "recording") for s in speakers})
        return Roles(speakers={speaker: "recording" for speaker in speakers if speaker in recorded})

    def _seeds(
        self, people: Sequence[str], floor: Sequence[Spell], known: Mapping[str, Role]
    ) -> Iterator[tuple[Any, dict[str, Role]]]:
        """What each kind of clue says."""
        channel: dict[str, Role] = {}
        if self.agent_side is not None and self.sides:
            channel = {s: "agent" if self.sides[s] == self.agent_side else "customer" for s in people}
        voices: dict[str, Role] = {speaker: "agent" for speaker in people if speaker in self.enrolled}
        yield "given", channel | dict(known) if known.keys() & self.given.keys() else {}
        yield "channel", channel
        yield "voice", voices if len(voices) < max(len(people), 2) else {}
        yield "labels", dict(known)
        leaning = {s: self._said(s, "agent") - self._said(s, "customer") for s in people}
        first, *others = sorted(people, key=lambda speaker: (-abs(leaning[speaker]), -leaning[speaker])) or [""]
        if others and leaning[first] and leaning[first] != leaning[next(s for s in people if s != first)]:
            yield "words", {first: "agent" if leaning[first] > 0 else "customer"}
        if len(floor) > 2:
            seconds = Counter[str]()
            seconds.update({s: sum(spell.seconds for spell in floor if spell.party == s) for s in people})
            if floor[0].seconds >= _GREETING:
                yield "turn-taking", {floor[0].party: "agent"}
            elif floor[1].seconds >= _GREETING and seconds[floor[1].party] > seconds[floor[0].party]:
                yield "turn-taking", {floor[1].party: "agent"}  # the agent called, and the customer picked up

    def _said(self, speaker: str, role: Role) -> int:
        """How many sayings of that role the speaker opens with."""
        text = " ".join(segment.text for segment in self.segments if segment.speaker == speaker)[:_OPENING]
        return len(re.findall(_SAYINGS[role], text.lower().replace("\u2019", "'")))

    def _recorded(self, turns: Sequence[Turn]) -> set[str]:
        """Voices that never reply to an answer, and speak only before the talk or in a hold, or in stock phrases."""
        floor, heard = spells(turns), defaultdict(list)
        trios = zip(floor, floor[1:], floor[2:], strict=False)
        replying = {
            a.party for a, b, c in trios if a.party == c.party and max(b.start - a.end, c.start - b.end) < _ANSWER
        }
        begins = next((number for number, spell in enumerate(floor) if spell.party in replying), 0)
        for number, spell in enumerate(floor):
            before, after = floor[number - 1] if number else None, next(iter(floor[number + 1 : number + 2]), None)
            answered = after and self.sides.get(after.party) != self.sides.get(spell.party)
            apart = before and after and min(spell.start - before.end, after.start - spell.end) >= _HOLD
            heard[spell.party].append(bool((number < begins and not answered) or (apart and not answered)))
        stock = {s for s in heard if self._said(s, "recording") > (s in replying) + self._said(s, "customer")}
        aside = {s for s, times in heard.items() if all(times) and not self._said(s, "customer")} - replying
        return stock | (aside if replying and len(heard.keys() - aside - stock) > 1 else set())

    def _spread(self, seeds: Mapping[str, Role], people: Sequence[str], floor: Sequence[Spell]) -> dict[str, Role]:
        """A speaker has the role of those on the same channel, or else not that of those with whom they take turns.

        Once both parties are there, it tells nothing whom a new voice follows, since anger changes a voice within
        one turn. Until it is answered it is the customer's, or after a hold an agent's.
        """
        roles, changes = dict(seeds), Counter(frozenset((a.party, b.party)) for a, b in pairwise(floor))
        firsts = {spell.party: number for number, spell in reversed(list(enumerate(floor)))}
        entries = {speaker: floor[number - 1 : number + 1] for speaker, number in firsts.items() if number}

        def votes(speaker: str) -> Counter[Role]:
            found = Counter[Role]()
            for other, role in roles.items():
                if self.sides:
                    found[role if self.sides[speaker] == self.sides[other] else _OPPOSITE[role]] += 2
                else:
                    found[_OPPOSITE[role]] += 2 * changes[frozenset((speaker, other))]
            if not self.sides and len(set(roles.values())) > 1 and speaker in entries:
                before, own = entries[speaker]
                found.subtract({_OPPOSITE[roles[before.party]]: 2} if before.party in roles else {})
                found["customer" if own.start - before.end < _HOLD else "agent"] += 1
            return found

        while waiting := [speaker for speaker in people if speaker not in roles]:
            speaker = max(waiting, key=lambda speaker: max(votes(speaker).values()))
            counted = votes(speaker)
            roles[speaker] = "customer" if counted["customer"] > counted["agent"] else "agent"
        return roles


def _is_call(roles: Mapping[str, Role], floor: Sequence[Spell]) -> bool:
    """Whether the speakers fall into two parties that take turns, as those of a meeting do not."""
    crossed = sum(roles[a.party] == roles[b.party] for a, b in pairwise(floor))
    parties = len(set(roles.values()))
    return parties == 2 and len(roles) <= _MOST_SPEAKERS and crossed <= max(_CROSSED * len(floor), len(roles) - 2)
