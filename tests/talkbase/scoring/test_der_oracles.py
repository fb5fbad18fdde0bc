"""Seeded random recordings, scored here and by the two standard scorers."""

import random
import re
import shutil
import subprocess

import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

from talkbase.scoring.der import score_diarization
from talkbase.turns import Diarization, Turn


def random_talk(rng, name, least_pause):
    """Speakers overlap each other. A speaker's own turns may touch, but do not overlap."""
    turns = []
    for speaker in range(rng.randint(1, 5)):
        end = rng.randrange(10_000)
        while end < 60_000:
            start = (
                end + least_pause + rng.choice([0, rng.randrange(400), rng.randrange(15_000), rng.randrange(15_000)])
            )
            end = start + rng.randrange(1, 6000)
            turns.append(Turn(start / 1000, end / 1000, f"s{speaker}"))
    return Diarization(name, tuple(turns))


def random_case(seed, least_pause=0):
    rng = random.Random(seed)
    names = [f"r{index}" for index in range(25)]
    reference, hypothesis = ({name: random_talk(rng, name, least_pause) for name in names} for _ in range(2))
    uem = {
        name: [(rng.uniform(0, 5), rng.uniform(25, 30)), (rng.uniform(31, 35), rng.uniform(55, 80))] for name in names
    }
    return reference, hypothesis, uem


def md_eval(folder, reference, hypothesis, uem, options):
    """Speech, miss, false alarm and confusion in seconds, by recording."""
    for name, side in [("ref", reference), ("hyp", hypothesis)]:
        lines = [
            f"SPEAKER {recording} 1 {turn.start:.3f} {turn.duration:.3f} <NA> <NA> {turn.speaker} <NA> <NA>\n"
            for recording, diarization in side.items()
            for turn in diarization.turns
        ]
        (folder / name).write_text("".join(lines))
    (folder / "uem").write_text("".join(f"{name} 1 {start} {end}\n" for name in uem for start, end in uem[name]))
    command = ["sctk", "md-eval", "-af", "-r", "ref", "-s", "hyp", "-u", "uem", *options]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    pattern = r"(?:(?:SCORED|MISSED|FALARM) SPEAKER|SPEAKER ERROR) TIME = *([\d.]+)"
    sections = [section for section in output.split("Speaker Diarization for ") if section.startswith("f=")]
    return {section[2:].split()[0]: [float(time) for time in re.findall(pattern, section)] for section in sections}


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk, for md-eval")
@pytest.mark.parametrize(("seed", "collar", "skip"), [(0, 0, False), (1, 0.25, False), (2, 0.25, True), (3, 0, True)])
def test_agrees_with_md_eval(tmp_path, seed, collar, skip):
    # md-eval -1 scores an overlap that starts at the very time at which another ends, as touching turns make happen.
    case = random_case(seed, least_pause=int(skip))
    expected = md_eval(tmp_path, *case, ["-c", str(collar), *["-1"] * skip])
    for name, errors in score_diarization(*case, collar, skip).recordings.items():
        ours = [errors.speech_seconds, errors.miss_seconds, errors.false_alarm_seconds, errors.confusion_seconds]
        assert ours == pytest.approx(expected[name], abs=0.006), name


def annotation(diarization):
    result = Annotation()
    for track, turn in enumerate(diarization.merged().turns):
        result[Segment(turn.start, turn.end), track] = turn.speaker
    return result


@pytest.mark.parametrize("seed", [4, 5])
def test_agrees_with_pyannote(seed):
    reference, hypothesis, uem = random_case(seed)
    der, jer = DiarizationErrorRate(), JaccardErrorRate()
    report = score_diarization(reference, hypothesis, uem)
    for name, errors in report.recordings.items():
        pair = annotation(reference[name]), annotation(hypothesis[name])
        region = Timeline([Segment(*span) for span in uem[name]])
        parts = der(*pair, uem=region, detailed=True)
        assert [errors.miss_seconds, errors.false_alarm_seconds, errors.confusion_seconds] == pytest.approx(
            [parts["missed detection"], parts["false alarm"], parts["confusion"]], abs=1e-4
        )
        assert errors.jer == pytest.approx(100 * jer(*pair, uem=region))
    assert (report.total.der, report.total.jer) == pytest.approx((100 * abs(der), 100 * abs(jer)))
