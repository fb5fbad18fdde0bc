import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import talkover
from callscope.results import Analysis, Tone
from talkbase.formats import read_diarizations
from talkbase.signal import RATE
from talklab.simulation.music import tune

STORED = Path(__file__).parents[1] / "callscope" / "version-1"


def test_anger_in_voices_that_it_never_heard(corpora):
    files = [
        next((corpora / "ravdess").glob(f"*/03-01-{kind}-01-01-{actor}.*"))
        for kind in ("05-02", "02-01")
        for actor in (17, 18, 19)
    ]
    calls = [talkover.tone(file).call for file in files]
    assert min(call.dsat for call in calls[:3]) > 0.5 > max(call.dsat for call in calls[3:])
    assert (
        np.mean([c.arousal - c.valence for c in calls[:3]]) > np.mean([c.arousal - c.valence for c in calls[3:]]) + 0.5
    )
    assert all(call.negative + call.neutral + call.positive == pytest.approx(1, abs=1e-3) for call in calls)


def test_any_speech_gets_numbers_and_nothing_else_does(talk, talk_turns):
    start = int(talk_turns.turns[0].start * RATE)
    tone = talkover.tone(talk[start : start + RATE], RATE, agent_tone=True)
    assert 0 < tone.call.dsat < 1 and tone.call.of == "everyone"
    assert not tone.speakers and [window.speaker for window in tone.windows] == [None]
    for sound in (np.zeros(RATE), np.zeros(3), tune(6, np.random.default_rng(1))):
        assert talkover.tone(sound, RATE).call is None


def test_the_agents_tone_is_written_only_on_request(talk):
    plain = talkover.tone(talk[: 16 * RATE], RATE)
    assert plain.roles.by == "turn-taking" and {w.speaker for w in plain.windows} == set(plain.speakers) == {"speaker2"}
    assert all(w.start % 2.5 == 0 and w.end == min(w.start + 5, 16) for w in plain.windows)
    both = talkover.tone(talk[: 16 * RATE], RATE, agent_tone=True, agent="speaker2")
    assert both.roles.speakers == {"speaker1": "customer", "speaker2": "agent"} and len(both.speakers) == 2
    assert both.speakers["speaker2"] == plain.speakers["speaker2"] and both.call.dsat != plain.call.dsat


def test_an_agent_who_talks_alone_gets_no_tone(talk):
    alone = np.stack([np.zeros(3 * RATE), talk[: 3 * RATE]])
    assert talkover.tone(alone, RATE, agent_channel=2, agent_tone=True).call is None
    assert talkover.tone(alone, RATE, agent_channel=1).call.of == "customer"


def test_a_real_call_with_its_reference_turns(corpora):
    file, rttm = corpora / "calls/stereo/22bbed2fb6f14a78.flac", corpora / "calls/ref.rttm"
    analysis = talkover.analyze(file, rttm=rttm, words=False, agent_channel=1)
    turns = read_diarizations(rttm)[file.stem].turns
    agent = sum(turn.duration for turn in turns if turn.speaker == "agent") / sum(turn.duration for turn in turns)
    assert (analysis.roles.by, analysis.roles.party("caller"), analysis.tone.call.level) == (
        "channel",
        "customer",
        "low",
    )
    assert analysis.metrics.parties["agent"].talk_share == pytest.approx(agent, abs=1e-4)
    assert analysis.metrics.parties["agent"].response_delay == pytest.approx((1.14 + 7.44 + 1.22) / 3, abs=0.01)
    assert 2 < analysis.metrics.parties["agent"].syllables_per_second < 6


def test_from_calls_to_a_redacted_page_and_a_ranking(command, corpora, load):
    call = load(corpora / "calls/mono/0851d5916008439f.flac")[0]
    call = np.concatenate(
        [call[int(start * RATE) : int(end * RATE)] for start, end in [(3.5, 9.5), (31.5, 39), (45, 51)]]
    )
    outbursts = [load(file)[0][RATE // 2 :] for file in sorted(corpora.glob("ravdess/*/03-01-05-02-0*-01-18.*"))]
    Path("calls").mkdir()
    soundfile.write("calls/calm.wav", call, RATE)
    soundfile.write("calls/=angry.wav", np.concatenate(outbursts), RATE)
    Path("calls/list.csv").write_text("file,start,agent,queue\ncalm.wav,2026-12-31 09:00,<b>Ann</b>,@Cards\n")
    Path("script.txt").write_text("How can I help you today?\nThis call is recorded.")
    arguments = ("analyze", "calls", "-o", "out", "--redact", "--script", "script.txt", "--language", "en")
    command(*arguments)
    calm, page = Analysis.read(Path("out/calm.analysis.json")), Path("out/calm.analysis.html").read_text("utf-8")
    assert calm.roles.by == "words" and [line.status for line in calm.script.lines] == ["said", "left out"]
    assert "phone number is [number]" in calm.words().text and not any(map(str.isdigit, calm.words().text))
    assert "&lt;b&gt;Ann" in page and 'class="cloud"' not in page
    assert "door</button>" in Path("out/=angry.analysis.html").read_text("utf-8")
    Path("out/calm.analysis.html").unlink()
    assert "1 done, 1 up to date" in command(*arguments)
    assert Path("out/calm.analysis.html").read_text("utf-8") == page

    assert command("rank", "out", "--csv", "ranks.csv").splitlines()[1].startswith("1     =angry")
    worst, best = csv.DictReader(Path("ranks.csv").read_text("utf-8-sig").splitlines())
    assert (worst["call"], best["queue"]) == ("'=angry", "'@Cards") and "sounds dissatisfied" in worst["why"]
    assert "exists" in command("rank", "out", "--csv", "calls/list.csv", status=1)


def test_a_call_that_is_not_listed_is_named_once(command, caplog):
    soundfile.write("a.wav", np.zeros(RATE), RATE)
    Path("list.csv").write_text("file,agent\nb.wav,Ann\n")
    for arguments in (["tone"], ["analyze", "--no-words"]):
        caplog.clear()
        command(*arguments, "a.wav", "-o", "out", "--calls", "list.csv")
        assert caplog.text.count("is not in") == 1


def test_a_redacted_track_is_silent_at_the_number(corpora, load):
    call = load(corpora / "calls/mono/0851d5916008439f.flac")[0][int(31.5 * RATE) : 39 * RATE]
    (track,) = talkover.separate(call, RATE, redact=True, language="en", speakers=1).values()
    assert track.samples()[:RATE].any() and not track.samples()[2 * RATE :].any()


def test_marks_teach_templates_and_are_compared(command):
    stored = Analysis.read(STORED / "call.analysis.json")
    Path("out").mkdir()
    for name, delay in {"a": 9, "b": 8, "c": 1, "d": 0.5}.items():  # in this centre, haste is a fault
        exchanges = [e.model_copy(update={"agent_delay": delay, "agent_rate": 6 - delay / 2}) for e in stored.exchanges]
        stored.model_copy(update={"recording": name, "exchanges": exchanges}).write(Path(f"out/{name}.analysis.json"))
    Path("marks.csv").write_text("Call;Mark\na.wav;Good\nb;good\nc;bad\nd;BAD\nunknown;bad\n")

    def agreement(*options):
        return json.loads(command("rank", "out", "--json", "--marks", "marks.csv", *options))["agreement"]

    assert agreement()["tau"] < 0 < agreement("--learn", "good.json")["tau"]
    assert agreement("--templates", "good.json") == {"calls": 4, "tau": pytest.approx(4 / 24**0.5)}
    Path("out/e.analysis.json").write_text('{"format": 2}')
    printed = command("rank", "out", status=1)
    assert "e.analysis.json: is in format 2" in printed and "\n4 " in printed


def test_the_first_formats_still_open(command):
    shutil.copytree(STORED, "out")
    assert Tone.read(Path("out/call.tone.json")).call.of == "customer"
    (row,) = json.loads(command("rank", "out", "--json", "--templates", "out/templates.json"))["calls"]
    assert row["pattern_distance"] > 0 and Analysis.read(Path("out/call.analysis.json")).words().segments


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--no-words", "--redact"], "need the words"), (["--agent", "a", "--customer", "a"], "both agent and customer")],
)
def test_contradictions(command, options, cause):
    assert cause in command("analyze", "call.wav", "-o", "out", *options, status=2)
