"""Turns checked on the separated tracks, where each voice is heard alone. `first` are the turns that linking gave."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from eend.methods.linked import Linked
from eend.windows import slide
from talkbase.signal import Samples, Signal, to_samples
from talkbase.turns import Diarization, Turn
from talkover.arrays import unmatched
from talkover.names import describe_speaker

_GAP = 0.5  # seconds between turns that are played to the local model
_SPEECH = 0.4  # the share of a new turn in which it must hear speech
_SAME_VOICE = 1.5  # the log likelihood ratio at which two labels are one person
_HANDOVER = 1.0  # seconds; nobody changes seats as fast
_PER_HANDOVER, _PER_SECOND_TOGETHER = 0.7, 2.0  # what each adds to the ratio that is needed


def spoken(turns: Sequence[Turn], first: Sequence[Turn], tracks: Mapping[str, Signal], linked: Linked) -> list[Turn]:
    """Without the new turns that hold no speech: a cough or a keyboard comes from the same place as the voice."""
    new = unmatched(turns, first)
    if not new:
        return list(turns)
    edges = np.cumsum([0, *(turn.duration + _GAP for turn in new)])

    def clips() -> Iterator[Samples]:
        for turn, (start, end) in zip(new, pairwise(edges), strict=True):
            samples = tracks[turn.speaker].read(turn.start, turn.end)
            yield np.pad(samples, (0, to_samples(end) - to_samples(start) - len(samples)))

    windows = slide(linked.local, Signal.of(clips()), linked.compute, lambda share: None)
    parts = np.split(windows.streams().sum(axis=1), [to_samples(edge, 1 / windows.frame_step) for edge in edges[1:-1]])
    mute = {t for t, part in zip(new, parts, strict=True) if part.sum() * windows.frame_step < _SPEECH * t.duration}
    return [turn for turn in turns if turn not in mute]


def reunited(
    found: Diarization, first: Sequence[Turn], tracks: Mapping[str, Signal], linked: Linked, least: int
) -> dict[str, str]:
    """Each speaker's label, with one for someone who has changed places. At `least` so many labels stay."""
    describe = partial(describe_speaker, encoder=linked.voices.encoder, compute=linked.compute)
    voices = {who: describe(tracks[who], [t for t in found.turns if t.speaker == who], who) for who in found.speakers}
    heard = [who for who, clips in voices.items() if len(clips)]
    odds = {(a, b): linked.voices.match(voices[a], voices[b]) for a, b in combinations(heard, 2)}
    labels = {who: who for who in voices}
    for pair in sorted((pair for pair in odds if odds[pair] > _SAME_VOICE), key=odds.__getitem__, reverse=True):
        kept, gone = (labels[who] for who in pair)
        if kept != gone and len(set(labels.values())) > least:
            both = [
                turn for turn in Diarization("", tuple(first)).renamed(labels).turns if turn.speaker in (kept, gone)
            ]
            if odds[pair] > _SAME_VOICE + _signs_of_two(both):
                labels = {who: kept if label == gone else label for who, label in labels.items()}
    return labels


def _signs_of_two(turns: Sequence[Turn]) -> float:
    """What speaks against one person behind two labels: they answer each other, or talk at once."""
    changes = [(a, b) for a, b in pairwise(turns) if a.speaker != b.speaker and b.start - a.end < _HANDOVER]
    together = sum(max(min(a.end, b.end) - b.start, 0) for a, b in changes)
    return _PER_HANDOVER * len(changes) + _PER_SECOND_TOGETHER * together
