import json
import random
from dataclasses import replace

import pytest
from meeteval import wer as meeteval
from meeteval.io import SegLST
from meeteval.wer.wer.time_constrained import tcp_word_error_rate

from talkbase.errors import OptionError, TalkoverError
from talkbase.scoring import orc, wer
from talkbase.scoring.wer import METRICS, score_transcripts
from talkbase.scoring.word_errors import WordErrors
from talkbase.transcript import Segment, Transcript, Word


def said(*segments, recording="a"):
    return {recording: Transcript(recording, 0.0, tuple(Segment(*segment) for segment in segments))}


def errors(reference, hypothesis, **options):
    total = score_transcripts(reference, hypothesis, **options).total
    return {metric: counts.errors for metric, counts in total.metrics.items()}


def random_segments(rng, speakers, count):
    starts = [rng.uniform(0, 30) for _ in range(count)]
    texts = [" ".join(rng.choices(["a", "bb", "ccc", "dddd"], k=rng.randint(1, 4))) for _ in starts]
    return [(f"s{rng.randrange(speakers)}", t, t + rng.uniform(0.1, 6), x) for t, x in zip(starts, texts, strict=True)]


def seglst(segments):
    keys = ("speaker", "start_time", "end_time", "words")
    return SegLST([{"session_id": "a", **dict(zip(keys, segment, strict=True))} for segment in segments])


def test_agrees_with_meeteval():
    rng = random.Random(0)
    for _ in range(150):
        reference, hypothesis = (random_segments(rng, rng.randint(1, 3), rng.randint(1, 9)) for _ in range(2))
        ours, theirs = (said(*reference), said(*hypothesis)), (seglst(reference), seglst(hypothesis))
        total = score_transcripts(*ours, normalizer="none", collar=3).total
        assert {metric: counts.errors for metric, counts in total.metrics.items()} == {
            "wer": meeteval.siso_word_error_rate(*(side["a"].text for side in ours)).errors,
            "cpwer": meeteval.cp_word_error_rate(*theirs).errors,
            "tcpwer": tcp_word_error_rate(*theirs, collar=3).errors,
            "orcwer": meeteval.orc_word_error_rate(*theirs).errors,
        }
        for counts in total.metrics.values():
            assert min(counts.substitutions, counts.deletions, counts.insertions) >= 0
            assert counts.words - counts.deletions + counts.insertions == len(ours[1]["a"].text.split())


def test_each_metric_sees_its_own_kind_of_error():
    reference = said(("A", 0, 2, "good morning"), ("B", 3, 4, "hello"), ("A", 5, 6, "bye"))
    wrong_speaker = said(("x", 0, 2, "Good morning."), ("y", 3, 4, "Hello."), ("y", 5, 6, "Bye."))
    late = said(("x", 0, 2, "Good morning."), ("y", 3, 4, "Hello."), ("x", 25, 26, "Bye."))
    assert errors(reference, wrong_speaker) == {"wer": 0, "cpwer": 2, "tcpwer": 2, "orcwer": 0}
    assert errors(reference, late) == {"wer": 0, "cpwer": 0, "tcpwer": 2, "orcwer": 0}


def test_kinds_of_error_under_the_time_constraint():
    reference = said(("A", 0, 3, "red green blue"), ("A", 20, 22, "over there"))
    hypothesis = said(("x", 0, 3, "red grim blue"), ("x", 40, 41, "there"))
    assert score_transcripts(reference, hypothesis).total["tcpwer"] == WordErrors(5, 1, 2, 1)


def test_result_does_not_depend_on_how_the_hypothesis_is_cut():
    reference = said(("A", 0, 4, "It's been 125 days [long sigh] and $3.50, call 588."))
    words = "it's been one hundred and twenty five days and three dollars and fifty cents call five eight eight"
    for size in (1, 2, 3, 5, 30):
        cuts = [(first / 5, words.split()[first : first + size]) for first in range(0, len(words.split()), size)]
        hypothesis = said(*(("x", start, start + len(cut) / 5, " ".join(cut)) for start, cut in cuts))
        assert errors(reference, hypothesis) == dict.fromkeys(METRICS, 0)


def test_tcpwer_uses_word_times_however_words_are_cut():
    reference = said(("A", 0, 1, "pay 3.50"), ("A", 99, 100, "now"))
    words = (Word("Pay", 0, 0.3), Word("3", 0.3, 0.6), Word(".50", 0.6, 1), Word("now.", 99, 100))
    assert errors(reference, said(("x", 0, 100, "Pay 3.50 now.", words)))["tcpwer"] == 0
    assert errors(reference, said(("x", 0, 100, "Pay 3.50 now.")))["tcpwer"] > 0


def test_missing_recordings_and_empty_texts():
    reference = said(("A", 0, 1, "good day"), recording="unheard") | said(("A", 0, 1, ""), recording="wordless")
    hypothesis = said(("x", 0, 1, "hi"), recording="wordless") | said(("x", 0, 1, "so long"), recording="invented")
    report = score_transcripts(reference, hypothesis)
    for metric in METRICS:
        assert {name: counts[metric] for name, counts in report.recordings.items()} == {
            "invented": WordErrors(insertions=2),
            "unheard": WordErrors(words=2, deletions=2),
            "wordless": WordErrors(insertions=1),
        }
    assert sum(report.recordings.values()) == report.total
    assert [note.split(": ")[1] for note in report.notes] == ["unheard", "invented"]
    document = json.loads(json.dumps(report.as_json(), allow_nan=False))
    assert (document["cpwer"], document["recordings"]["wordless"]["cpwer"]) == (250, None)


@pytest.mark.parametrize("block_words", [100, 2000])
def test_many_speakers_get_a_stated_bound_on_orc_wer(monkeypatch, block_words):
    monkeypatch.setattr(orc, "_BLOCK_WORDS", block_words)
    segments = [Segment(f"s{n % 25}", n, n + 1, f"a{n} b{n} c{n} d{n}") for n in range(100)]
    moved = [replace(s, speaker="s3") if n % 10 == 0 else s for n, s in enumerate(segments)]
    moved[51] = replace(moved[51], text="a51 b51 c51 wrong")
    reference, hypothesis = ({"a": Transcript("a", 100, tuple(side))} for side in (segments, moved))
    report = score_transcripts(reference, hypothesis, normalizer="none")
    assert (report.total["orcwer"].errors, report.total["cpwer"].errors) == (1, 81)
    assert "upper bound" in report.protocol["orc_search"]
    assert report.notes[0].endswith(": a")


def test_greedy_orc_wer_lies_between_the_exact_one_and_cpwer(monkeypatch):
    rng = random.Random(1)
    cases = [[said(*random_segments(rng, 3, 8)) for _ in range(2)] for _ in range(40)]
    exact = [errors(*case, normalizer="none") for case in cases]
    monkeypatch.setattr(orc, "_EXACT_CELLS", 0)
    monkeypatch.setattr(orc, "_BLOCK_WORDS", 8)
    for case, bounds in zip(cases, exact, strict=True):
        assert bounds["orcwer"] <= errors(*case, normalizer="none")["orcwer"] <= bounds["cpwer"]


def test_only_the_metrics_asked_for():
    report = score_transcripts(said(("A", 0, 1, "good day")), said(("x", 0, 1, "good")), metrics=["cpwer"])
    assert report.rates == {"cpwer": 50}
    assert list(report.protocol) == ["normalizer"]


@pytest.mark.parametrize("options", [{"metrics": []}, {"metrics": ["cer"]}, {"normalizer": "x"}, {"collar": -1}])
def test_wrong_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        score_transcripts({}, {}, **options)


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(wer, "find_spec", lambda name: None)
    with pytest.raises(TalkoverError, match=r"pip install .*\[score\]"):
        score_transcripts({}, {})
