"""How much people talk, and how much at once."""

from collections.abc import Iterable, Mapping

import numpy as np

from talkbase.turns import Diarization


def describe(conversations: Iterable[Diarization], durations: Mapping[str, float]) -> dict[str, float]:
    """The overlap ratio is the time in which several talk over that in which anyone does, as in the EEND papers."""
    speech = overlap = 0.0
    speakers = []
    for conversation in conversations:
        turns = conversation.merged().turns
        times = np.array([turn.start for turn in turns] + [turn.end for turn in turns])
        order = np.argsort(times, kind="stable")
        talking, seconds = np.cumsum(np.repeat([1, -1], len(turns))[order])[:-1], np.diff(times[order])
        speech += float(seconds[talking > 0].sum())
        overlap += float(seconds[talking > 1].sum())
        speakers.append(len(conversation.speakers))
    return {
        "recordings": len(speakers),
        "hours": sum(durations.values()) / 3600,
        "speakers_per_recording": float(np.mean(speakers)),
        "speech_percent": 100 * speech / (sum(durations.values()) or 1),
        "overlap_percent": 100 * overlap / (speech or 1),
    }
