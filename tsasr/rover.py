"""ROVER (Fiscus, 1997), with N-best lists and system weights (Stolcke and others, 2000): a vote on every word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from talkbase.formats.script import join_text, one_line, spread
from talkbase.formats.subtitles import UNKNOWN_SPEAKER
from talkbase.scoring.matching import best_pairs
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Turn
from tsasr.attribution import attribute
from tsasr.networks import Network, Slot, spelling

_PAUSE = 1.0  # seconds without a word from any system, across which none is aligned
_MOST_WORDS = 3000  # of all systems, aligned at once
_NOBODY = (UNKNOWN_SPEAKER, "0", "1", "A")  # what subtitles and CTM give for a speaker
_UNSTATED = 0.5  # the confidence of a word that has none


@dataclass(frozen=True)
class Rover:
    """A word scores `alpha` times its share of the votes, and the rest times its share of the confidences.

    A vote for no word has the confidence `null_confidence`. This is NIST's `avgconf`. Ties go to the earlier word.
    """

    alpha: float = 0.5
    null_confidence: float = 0.7

    def combine(
        self, systems: Sequence[Transcript], weights: Sequence[float], *, same_labels: bool = False
    ) -> Transcript:
        """One recording's transcripts as one. Labels and turns are those of the first that names speakers.

        Speakers are matched by their words, unless the systems are known to have the `same_labels`.
        """
        lead = next((system for system in systems if not _anonymous(system)), systems[0])
        streams = [_streams(system.segments) if same_labels else _matched(system, lead) for system in systems]
        segments = [
            segment
            for speaker in dict.fromkeys(speaker for stream in streams for speaker in stream)
            for segment in _segments(self.vote([stream.get(speaker, []) for stream in streams], weights), [speaker])
        ]
        names = " + ".join(dict.fromkeys(system.models["asr"] for system in systems if "asr" in system.models))
        return replace(
            lead,
            duration=max(system.duration for system in systems),
            segments=tuple(segments),
            models={**lead.models, "asr": names} if names else lead.models,
        )

    def vote(self, systems: Sequence[Sequence[Word]], weights: Sequence[float]) -> list[Word]:
        """The winners among each system's words of one speaker, which are in spoken order."""
        voted: list[Word] = []
        for passage in _passages(systems):
            network = reduce(Network.joined, map(Network.of, passage, weights))
            for word in filter(None, map(self._winner, network.slots)):
                start = max(word.start, voted[-1].start) if voted else word.start
                voted.append(replace(word, start=start, end=max(word.end, start)))
        return voted

    def _winner(self, slot: Slot) -> Word | None:
        """As the first system that has it spells and times it. Its confidence is its voters', less for each other."""
        votes, confidences = defaultdict[str | None, float](float), defaultdict[str | None, float](float)
        for vote in slot:
            stated = vote.word.confidence if vote.word else self.null_confidence
            votes[vote.spelling] += vote.weight
            confidences[vote.spelling] += vote.weight * (_UNSTATED if stated is None else stated)
        weight, confidence = sum(votes.values()), sum(confidences.values()) or 1
        scores = {t: self.alpha * votes[t] / weight + (1 - self.alpha) * confidences[t] / confidence for t in votes}
        best = max(scores, key=lambda text: round(scores[text], 9))
        word = next(vote.word for vote in slot if vote.spelling == best)
        return word and replace(word, confidence=round(confidences[best] / weight, 3))


def _passages(systems: Sequence[Sequence[Word]]) -> Iterator[list[list[Word]]]:
    """The systems' words, cut at pauses that they share, and at the longest ones where there are too many words."""
    spans = np.array(sorted((word.start, word.end) for words in systems for word in words)).reshape(-1, 2)
    gaps = spans[1:, 0] - np.maximum.accumulate(spans[:-1, 1])
    cuts = [0]
    for pause in (*(np.flatnonzero(gaps >= _PAUSE) + 1), len(spans)):
        while pause - cuts[-1] > _MOST_WORDS:
            earliest = cuts[-1] + _MOST_WORDS // 2
            cuts.append(earliest + int(gaps[earliest : cuts[-1] + _MOST_WORDS].argmax()) + 1)
        cuts.append(pause)
    times = spans[[cut for cut in cuts[1:] if cut < len(spans)], 0]
    firsts = [[0, *np.searchsorted(np.maximum.accumulate([w.start for w in ws]), times), len(ws)] for ws in systems]
    for index in range(len(times) + 1):
        yield [list(words[first[index] : first[index + 1]]) for words, first in zip(systems, firsts, strict=True)]


def _anonymous(system: Transcript) -> bool:
    """Whether it has no speakers, or one that only stands for a channel or for nobody."""
    return len(system.speakers) < 2 and all(who in _NOBODY for who in system.speakers)


def _streams(segments: Sequence[Segment]) -> dict[str, list[Word]]:
    streams = defaultdict[str, list[Word]](list)
    for segment in segments:
        streams[segment.speaker] += segment.words or spread(segment.text.split(), segment.start, segment.end)
    return streams


def _matched(system: Transcript, lead: Transcript) -> dict[str, list[Word]]:
    """A system's words under the labels of those in `lead` who say the same things at about the same times."""
    ours, theirs = _streams(system.segments), _streams(lead.segments)
    if system.segments and _anonymous(system) and not _anonymous(lead):
        return _streams(_segments(ours[system.speakers[0]], turns=lead.diarization.turns))
    said = defaultdict(set)
    for speaker, words in theirs.items():
        for word in words:
            for second in range(int(word.start) - 1, int(word.start) + 2):
                said[spelling(word.text), second].add(speaker)
    shared = Counter(
        (speaker, other)
        for speaker, words in ours.items()
        for word in words
        for other in sorted(said.get((spelling(word.text), int(word.start)), ()))
    )
    namesakes = {(speaker, speaker): shared[speaker, speaker] + 0.5 for speaker in ours if speaker in lead.speakers}
    labels = best_pairs({**shared, **namesakes})
    streams: dict[str, list[Word]] = {labels[speaker]: ours[speaker] for speaker in labels}
    for speaker in (speaker for speaker in ours if speaker not in labels):
        label = speaker
        while label in streams or label in lead.speakers:
            label += "+"
        streams[label] = ours[speaker]
    return streams


def _segments(words: Sequence[Word], speakers: Sequence[str] = (), turns: Sequence[Turn] = ()) -> list[Segment]:
    """Words, with the blanks that their script needs, in segments of one of the `speakers` or of the `turns`."""
    texts = [one_line(word.text) for word in words]
    spaced = [
        replace(word, text=join_text([before, text])[len(before) :])
        for word, before, text in zip(words, ["", *texts], texts, strict=False)
    ]
    return attribute(spaced, [*turns, *(Turn(0, 0, speaker) for speaker in speakers)])
