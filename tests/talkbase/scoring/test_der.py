import json
import math

import pytest

from talkbase.errors import InputError, OptionError
from talkbase.scoring.der import score_diarization
from talkbase.turns import Diarization, Turn


def talk(*turns, recording="a"):
    return {recording: Diarization(recording, tuple(Turn(*turn) for turn in turns))}


def seconds(errors):
    return errors.speech_seconds, errors.miss_seconds, errors.false_alarm_seconds, errors.confusion_seconds


def test_the_three_parts_jer_and_speaker_count():
    report = score_diarization(talk((0, 10, "A"), (8, 14, "B"), (14, 18, "C")), talk((0, 9, "x"), (9, 19, "y")))
    assert seconds(report.total) == (20, 2, 1, 4)
    assert report.rates == pytest.approx(
        {
            "der": 35,
            "miss": 10,
            "false_alarm": 5,
            "confusion": 20,
            "jer": 100 * (1 / 10 + 6 / 11 + 1) / 3,
            "speaker_count_error": 1,
        }
    )


def test_collar_is_per_side():
    report = score_diarization(talk((1, 5, "A")), talk((0, 4, "x")), collar=0.25)
    assert seconds(report.total) == (3.5, 0.75, 0.75, 0)
    assert report.protocol["collar_per_side"] == 0.25


def test_speech_before_the_first_reference_turn_is_false_alarm():
    report = score_diarization(talk((5, 10, "A")), talk((2, 10, "x")))
    assert (report.total.false_alarm_seconds, report.total.scored_seconds) == (3, 10)
    assert "whole recording" in report.protocol["scored_region"]


@pytest.mark.parametrize("options", [{}, {"collar": 0.25}, {"skip_overlap": True}])
def test_own_overlapping_turns_are_merged(options):
    cut = score_diarization(talk((0, 6, "A"), (4, 10, "A"), (5, 6, "A")), talk((1, 5, "x"), (2, 9, "x")), **options)
    assert cut.total == score_diarization(talk((0, 10, "A")), talk((1, 9, "x")), **options).total


def test_overlapping_uem_regions_count_once():
    report = score_diarization(talk((0, 10, "A")), {}, {"a": [(2, 6), (1, 4), (8, 20)]})
    assert (report.total.speech_seconds, report.total.scored_seconds) == (7, 17)


def test_no_recording_is_dropped():
    reference = talk((0, 4, "A"), recording="unheard") | talk((0, 6, "A"), recording="unlisted")
    hypothesis = talk((0, 3, "x"), recording="invented") | talk((0, 7, "x"), recording="unlisted")
    report = score_diarization(reference, hypothesis, {name: [(0, 9)] for name in ("unheard", "invented", "silent")})
    assert {name: seconds(errors) for name, errors in report.recordings.items()} == {
        "invented": (0, 0, 3, 0),
        "silent": (0, 0, 0, 0),
        "unheard": (4, 4, 0, 0),
        "unlisted": (6, 0, 1, 0),
    }
    assert [note.split(": ")[1] for note in report.notes] == ["unheard", "invented", "silent", "unlisted"]
    assert sum(report.recordings.values()) == report.total
    assert report.total.der == 80


@pytest.mark.parametrize(("hypothesis", "der"), [({}, 0), (talk((0, 1, "x")) | talk(recording="b"), None)])
def test_empty_reference_gives_valid_json(hypothesis, der):
    assert json.loads(json.dumps(score_diarization({}, hypothesis).as_json(), allow_nan=False))["der"] == der


def test_thousands_of_speakers_at_huge_times():
    starts = [1e12 + 4 * index for index in range(5000)]
    reference = talk(*((start, start + 4, f"r{start}") for start in starts))
    hypothesis = talk(*((start + 1, start + 5, f"h{start}") for start in starts))
    assert seconds(score_diarization(reference, hypothesis).total) == (20_000, 1, 1, 4999)


@pytest.mark.parametrize("collar", [-1, math.nan, math.inf])
def test_impossible_collar_is_refused(collar):
    with pytest.raises(OptionError, match="collar"):
        score_diarization({}, {}, collar=collar)


@pytest.mark.parametrize("end", [0, math.nan, math.inf])
def test_impossible_turn_names_its_recording(end):
    with pytest.raises(InputError, match=r"^call: "):
        score_diarization(talk((1, end, "A"), recording="call"), {})
