"""Separated tracks against their references: mean SDR and SI-SDR in dB, under the best pairing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.formats.records import as_field
from talkbase.scoring.distortion import LIMIT_DB, TAPS, Correlations, Floats, sdr, si_sdr
from talkbase.scoring.ratio import Ratio
from talkbase.scoring.report import Report, notes_on
from talkbase.scoring.tracks import find_tracks
from talkbase.signal import RATE, Samples, Signal, to_samples
from talkbase.turns import Diarization

__all__ = ["SeparationReport", "SeparationScores", "SpeakerScore", "score_separation", "sdr", "si_sdr"]

_TOUCHING = 1e-6
_SAME_LENGTH = 0.1

_Cases = defaultdict[str, set[str]]
"""The names that each note applies to."""


@dataclass(frozen=True, slots=True)
class SpeakerScore:
    """One reference's ratios. `track` is None if it has none. `weight` is 1, or the seconds of its scored turns."""

    speaker: str
    track: str | None
    sdr: float
    si_sdr: float
    weight: float


@dataclass(frozen=True, slots=True)
class SeparationScores:
    """The scores of one recording or of several, and the tracks that were paired with no reference."""

    speakers: tuple[SpeakerScore, ...] = ()
    surplus: tuple[str, ...] = ()

    @classmethod
    def pooled(cls, parts: Sequence["SeparationScores"]) -> "SeparationScores":
        return cls(tuple(s for part in parts for s in part.speakers), tuple(t for part in parts for t in part.surplus))

    def ratios(self) -> dict[str, Ratio]:
        weight = sum(score.weight for score in self.speakers)
        return {
            name: Ratio(sum(score.weight * getattr(score, name) for score in self.speakers), weight, 1)
            for name in ("sdr", "si_sdr")
        }

    def counts(self) -> dict[str, Any]:
        return {
            "references": len(self.speakers),
            "missing_tracks": sum(score.track is None for score in self.speakers),
            "surplus_tracks": len(self.surplus),
        }


class SeparationReport(Report[SeparationScores]):
    """A recording with no reference to score is not in `recordings`, but its tracks are surplus in `total`."""

    def as_json(self, seed: int = 0) -> dict[str, Any]:
        document = super().as_json(seed)
        for id, scores in self.recordings.items():
            speakers = {fields.pop("speaker"): fields for fields in map(asdict, scores.speakers)}
            document["recordings"][id] |= {"speakers": speakers, "surplus": list(scores.surplus)}
        return document


def score_separation(
    reference: Path, hypothesis: Path, turns: Mapping[str, Diarization] | None = None
) -> SeparationReport:
    """Score two folders of tracks: whole, or in each of the references' `turns` by itself."""
    references, tracks = find_tracks(reference, hypothesis, turns or ())
    cases: _Cases = defaultdict(set)
    scores = {}
    for id in sorted(references.keys() | tracks.keys()):
        spoken = None if turns is None else turns.get(id, Diarization(id))
        scores[id] = _score_recording(id, references.get(id, {}), tracks.get(id, {}), spoken, cases)
    total, notes = SeparationScores.pooled(list(scores.values())), notes_on(cases)
    if not total.speakers:
        raise InputError("; ".join([f"{reference}: no reference can be scored", *notes]))
    protocol = {
        "scored": "whole tracks, averaged over speakers" if turns is None else "reference turns, averaged by duration",
        "distortion_filter": f"{TAPS} taps at {RATE} Hz",
        "limits": f"{-LIMIT_DB:g} to {LIMIT_DB:g} dB",
    }
    return SeparationReport({id: found for id, found in scores.items() if found.speakers}, total, protocol, notes)


def _score_recording(
    id: str, references: Mapping[str, Path], tracks: Mapping[str, Path], spoken: Diarization | None, cases: _Cases
) -> SeparationScores:
    names, signals = list(tracks), [_first_channel(path) for path in tracks.values()]
    measured: dict[str, tuple[Floats, float]] = {}
    for speaker, path in references.items():
        signal = _first_channel(path)
        if any(abs(signal.duration - track.duration) > _SAME_LENGTH for track in signals):
            cases["lengths differ, so the shorter files were filled with zeros"].add(id)
        if spoken is None:
            stretches = [(0.0, max(each.duration for each in (signal, *signals)), 1.0)]
        else:
            own = [turn for turn in spoken.merged(-_TOUCHING).turns if as_field(turn.speaker) == as_field(speaker)]
            stretches = [(turn.start, turn.end, turn.duration) for turn in own if turn.duration]
        decibels, weights = _measure(signal, signals, stretches)
        if not stretches:
            cases["references with no turns, left out"].add(str(path))
        elif len(weights) < len(stretches):
            cases[f"references that are silent{'' if spoken is None else ' in a turn'}, left out there"].add(str(path))
        if weights:
            measured[speaker] = np.tensordot(weights, decibels, 1) / sum(weights), sum(weights)
    if spoken is not None and references:
        unheard = {*map(as_field, spoken.speakers)} - {*map(as_field, references)}
        cases["speakers with turns but no reference, left out"].update(f"{id}/{speaker}" for speaker in unheard)

    scores = _paired(measured, names)
    for score in scores.speakers:
        if score.track is None:
            cases[f"references with no track, counted as {-LIMIT_DB:g} dB"].add(str(references[score.speaker]))
        elif score.sdr < -LIMIT_DB + 1e-6:
            cases[f"tracks that are silent where scored, counted as {-LIMIT_DB:g} dB"].add(str(tracks[score.track]))
    cases["surplus tracks, in no mean"].update(str(tracks[name]) for name in scores.surplus)
    return scores


def _measure(
    reference: Signal, tracks: Sequence[Signal], stretches: Iterable[tuple[float, float, float]]
) -> tuple[list[Floats], list[float]]:
    """For each (start, end, weight) in which the reference sounds: SDR and SI-SDR as (2, track), and the weight."""
    readers, longest = [partial(_read, track) for track in tracks], max(s.duration for s in (reference, *tracks))
    decibels, weights = [], []
    for start, end, weight in stretches:
        first, last = (to_samples(min(time, longest)) for time in (start, end))
        sums = Correlations.of(partial(_read, reference), readers, first, last)
        if not sums.silent:
            decibels.append(np.stack([sums.decibels(TAPS), sums.decibels(1)]))
            weights.append(weight)
    return decibels, weights


def _paired(measured: Mapping[str, tuple[Floats, float]], tracks: Sequence[str]) -> SeparationScores:
    """Pair on the speakers' SDRs alone: weights would hand a scarce track to whoever talks most."""
    gains = np.array([decibels[0] for decibels, _ in measured.values()]).reshape(len(measured), len(tracks))
    columns = dict(zip(*linear_sum_assignment(gains, maximize=True), strict=True))
    scores = []
    for row, (speaker, (decibels, weight)) in enumerate(measured.items()):
        if row in columns:
            filtered, scaled = decibels[:, columns[row]].tolist()
            scores.append(SpeakerScore(speaker, tracks[columns[row]], filtered, scaled, weight))
        else:
            scores.append(SpeakerScore(speaker, None, -LIMIT_DB, -LIMIT_DB, weight))
    paired = {score.track for score in scores}
    return SeparationScores(tuple(scores), tuple(track for track in tracks if track not in paired))


def _first_channel(path: Path) -> Signal:
    return Signal.of(block[0] for block in Recording.from_file(path).blocks())


def _read(signal: Signal, first: int, last: int) -> Samples:
    return signal.read(first / RATE, last / RATE)
