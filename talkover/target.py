"""Which of a recording's speakers is the owner of an anchor."""

from collections.abc import Mapping, Sequence

from talkbase.turns import Turn, overlaps
from talklab.speakers.encoder import Vectors
from talklab.speakers.model import SpeakerModel
from talkover.names import MATCH

TARGET, OTHER = "target", "other"

_PRESENT = -1.5  # log likelihood ratio; the user expects the voice, so less will do than for a name
_TALKS_OVER = 0.1  # the share of a speaker's time, in overlap with the target, that proves them another person


def spot(anchor: Vectors, voices: Mapping[str, Vectors], turns: Sequence[Turn], speakers: SpeakerModel) -> set[str]:
    """None, the best match, or with it those surely the same person, whom diarization gave another label."""
    odds = {who: speakers.match(clips, anchor) for who, clips in voices.items() if len(clips)}
    best = max(odds, key=odds.__getitem__, default=None)
    if best is None or odds[best] < _PRESENT:
        return set()
    shared = overlaps(turns)

    def apart(who: str) -> bool:
        together = sum(turn.duration for turn in shared.get(who, ()) if turn.speaker == best)
        return together < _TALKS_OVER * sum(turn.duration for turn in turns if turn.speaker == who)

    return {best} | {who for who in odds if odds[who] > max(MATCH, odds[best] / 2) and apart(who)}
