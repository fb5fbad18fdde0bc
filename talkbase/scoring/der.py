"""Diarization error rate as NIST's md-eval counts it, Jaccard error rate, and the error in the speaker count."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from talkbase.errors import InputError, OptionError
from talkbase.scoring.matching import best_pairs
from talkbase.scoring.ratio import Ratio
from talkbase.scoring.report import Report, notes_on
from talkbase.scoring.timeline import TOLERANCE, Span, Speech, coverage, shared_time, speaking_time, within, without
from talkbase.turns import Diarization

_LATEST_TIME = 1e100


@dataclass(frozen=True)
class DiarizationErrors:
    """Counts that add up over recordings. In `speech` and the three errors, overlap counts once per speaker."""

    scored_seconds: float = 0.0
    speech_seconds: float = 0.0
    miss_seconds: float = 0.0
    false_alarm_seconds: float = 0.0
    confusion_seconds: float = 0.0
    jaccard_errors: float = 0.0
    jaccard_speakers: int = 0
    reference_speakers: int = 0
    hypothesis_speakers: int = 0
    miscounted_speakers: int = 0
    miscounted_recordings: int = 0
    recordings: int = 0

    def __add__(self, other: "DiarizationErrors") -> "DiarizationErrors":
        return DiarizationErrors(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def __radd__(self, zero: int) -> "DiarizationErrors":
        return self if zero == 0 else NotImplemented

    @property
    def der(self) -> float | None:
        """In percent."""
        return self.ratios()["der"].value

    @property
    def jer(self) -> float | None:
        """In percent."""
        return self.ratios()["jer"].value

    def ratios(self) -> dict[str, Ratio]:
        return {
            "der": Ratio(self.miss_seconds + self.false_alarm_seconds + self.confusion_seconds, self.speech_seconds),
            "miss": Ratio(self.miss_seconds, self.speech_seconds),
            "false_alarm": Ratio(self.false_alarm_seconds, self.speech_seconds),
            "confusion": Ratio(self.confusion_seconds, self.speech_seconds),
            "jer": Ratio(self.jaccard_errors, self.jaccard_speakers),
            "speaker_count_error": Ratio(self.miscounted_speakers, self.recordings, scale=1.0),
        }

    def counts(self) -> dict[str, Any]:
        return asdict(self)


def score_diarization(
    reference: Mapping[str, Diarization],
    hypothesis: Mapping[str, Diarization],
    uem: Mapping[str, Sequence[Span]] | None = None,
    collar: float = 0.0,
    skip_overlap: bool = False,
    unscored: Mapping[str, Sequence[Span]] | None = None,
) -> Report[DiarizationErrors]:
    """Score every recording that any of the three mappings names.

    `collar` is the seconds left unscored on each side of a reference boundary. `skip_overlap` leaves out the time in
    which several reference speakers talk. A recording that `uem` does not list is scored whole. The stretches
    in `unscored` are taken out of the scored region.
    """
    if not 0 <= collar < math.inf:
        raise OptionError(f"the collar must be a number of seconds, zero or more, not {collar}")
    regions, unscored = uem or {}, unscored or {}
    recordings = {}
    for name in sorted({*reference, *hypothesis, *regions}):
        spoken, found = (_speech(side.get(name, Diarization(name))) for side in (reference, hypothesis))
        region = without(regions[name] if name in regions else [_extent(spoken + found)], unscored.get(name, ()))
        recordings[name] = _errors(spoken, found, region, collar, skip_overlap)

    region_name = "the whole recording, from 0 to the last turn of either side" if uem is None else "the UEM"
    protocol: dict[str, str | float] = {
        "collar_per_side": collar,
        "overlap": "skipped" if skip_overlap else "scored",
        "scored_region": region_name + (", less what the reference marks as unscored" if unscored else ""),
    }
    cases = {
        "not in the hypothesis, so all missed": reference.keys() - hypothesis.keys(),
        "not in the reference, so all false alarm": hypothesis.keys() - reference.keys(),
        "only in the UEM, so scored as silence": regions.keys() - reference.keys() - hypothesis.keys(),
        "not in the UEM, so scored whole": set() if uem is None else recordings.keys() - regions.keys(),
    }
    return Report(recordings, sum(recordings.values(), DiarizationErrors()), protocol, notes_on(cases))


def _speech(diarization: Diarization) -> list[Speech]:
    """Merge a speaker's overlapping turns. Turns that only touch keep their boundary, and with it md-eval's collar."""
    for turn in diarization.turns:
        if not -_LATEST_TIME < turn.start <= turn.end < _LATEST_TIME:
            raise InputError(f"{diarization.recording}: cannot score a turn from {turn.start} to {turn.end} s")
    return [(turn.start, turn.end, turn.speaker) for turn in diarization.merged(gap=-TOLERANCE).turns]


def _extent(speech: list[Speech]) -> Span:
    times = [0.0, *(time for start, end, _ in speech for time in (start, end))]
    return min(times), max(times)


def _errors(
    reference: list[Speech], hypothesis: list[Speech], region: list[Span], collar: float, skip_overlap: bool
) -> DiarizationErrors:
    holes: list[Span] = []
    if collar:
        holes += [(time - collar, time + collar) for start, end, _ in reference for time in (start, end)]
    if skip_overlap:
        holes += [(start, end) for start, end, talkers, _ in coverage(reference, ()) if talkers > 1]

    # As in md-eval, speakers are paired over the whole region, collars and overlap included.
    evaluated = _Comparison(region, reference, hypothesis)
    scored = _Comparison(without(region, holes), reference, hypothesis) if holes else evaluated
    miss = false_alarm = detected = 0.0
    for start, end, spoken, found in coverage(scored.reference, scored.hypothesis):
        if end - start > TOLERANCE:
            miss += (end - start) * max(spoken - found, 0)
            false_alarm += (end - start) * max(found - spoken, 0)
            detected += (end - start) * min(spoken, found)
    confusion = detected - sum(scored.shared.get(pair, 0.0) for pair in evaluated.pairs.items())
    miscounted = abs(len(evaluated.spoken) - len(evaluated.found))
    return DiarizationErrors(
        scored_seconds=scored.seconds,
        speech_seconds=miss + detected,
        miss_seconds=miss,
        false_alarm_seconds=false_alarm,
        confusion_seconds=confusion if confusion > TOLERANCE else 0.0,
        jaccard_errors=sum((scored.jaccard_error(speaker) for speaker in scored.spoken), 0.0),
        jaccard_speakers=len(scored.spoken),
        reference_speakers=len(evaluated.spoken),
        hypothesis_speakers=len(evaluated.found),
        miscounted_speakers=miscounted,
        miscounted_recordings=int(miscounted > 0),
        recordings=1,
    )


class _Comparison:
    """Both sides' speech inside a region, and the pairing of their speakers that shares the most time there."""

    def __init__(self, region: list[Span], reference: list[Speech], hypothesis: list[Speech]) -> None:
        self.seconds = sum((end - start for start, end in region), 0.0)
        self.reference, self.hypothesis = within(region, reference), within(region, hypothesis)
        self.spoken, self.found = speaking_time(self.reference), speaking_time(self.hypothesis)
        self.shared = shared_time(self.reference, self.hypothesis)
        self.pairs = best_pairs(self.shared)

    def jaccard_error(self, speaker: str) -> float:
        """One less intersection over union, of a reference speaker's time and that of the paired speaker."""
        if speaker not in self.pairs:
            return 1.0
        both = self.shared[speaker, self.pairs[speaker]]
        return max(1 - both / (self.spoken[speaker] + self.found[self.pairs[speaker]] - both), 0.0)
