"""Scoring recognition from an anchor."""

from collections.abc import Iterable
from dataclasses import replace

from talkbase.scoring.wer import score_transcripts
from talkbase.transcript import Transcript
from talkover.target import OTHER, TARGET


def as_roles(reference: Transcript, target: str) -> Transcript:
    """With the labels that `--target` gives, for an anchor of that speaker."""
    segments = (replace(s, speaker=TARGET if s.speaker == target else OTHER) for s in reference.segments)
    return replace(reference, segments=tuple(segments))


def speaker_wer(pairs: Iterable[tuple[Transcript, Transcript]], speaker: str) -> float | None:
    """In percent, of the words under one label, in pairs of a reference and a result. A wrong label counts in full."""
    sides: tuple[dict[str, Transcript], ...] = ({}, {})
    for number, pair in enumerate(pairs):
        for side, transcript in zip(sides, pair, strict=True):
            own = tuple(segment for segment in transcript.segments if segment.speaker == speaker)
            side[str(number)] = Transcript(str(number), transcript.duration, own)
    return score_transcripts(sides[0], sides[1], ["cpwer"]).rates["cpwer"]
