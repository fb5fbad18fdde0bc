"""Hearing one speaker alone. Every source is a different noise, so what sounds tells its source and its time."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.signal import correlate, resample_poly

from talkbase.signal import RATE, Signal, to_samples
from talkbase.transcript import Transcript
from talkbase.turns import Turn
from talkover.report.page import write_page

from .test_page import MARKUP, browser, export, rename, said, tab, visit, word  # noqa: F401 - fixtures among them

TALK = Transcript(
    "call",
    60.0,
    (
        said("A", 1, "a1 a2 a3 a4 a5 a6"),
        said("B", 3, "b1 b2 b3 b4 b5 b6 b7 b8"),
        said("C", 12, "c1 c2"),
        said("A", 20, "a7 a8 a9 a10 a11 a12"),
        said("B", 40, "b9 b10"),
        said("A", 50, "a13 a14"),
    ),
    (Turn(1, 4, "A"), Turn(3, 10, "B"), Turn(12, 14, "C"), Turn(20, 30, "A"), Turn(40, 44, "B"), Turn(50, 51, "A")),
)


def voice(seed, speaker=None):
    slow = np.random.default_rng(seed).normal(0, 0.1, to_samples(TALK.duration) // 8)
    samples = resample_poly(slow, 8, 1).astype(np.float32)
    sounding = np.full(len(samples), speaker is None)
    for turn in TALK.turns:
        sounding[to_samples(turn.start) : to_samples(turn.end)] |= turn.speaker == speaker
    return samples * sounding


SOURCES = {"mix": voice(0), "A": voice(1, "A"), "B": voice(2, "B")}  # C has no track
WINDOW = to_samples(0.2)

# Records the sum of all audio elements, present and future, from the first sound after a call of `listen`.
TAP = """rate => {
  const context = new AudioContext({sampleRate: rate}), tap = context.createScriptProcessor(4096, 1, 1);
  const connect = node => node.localName == "audio" && context.createMediaElementSource(node).connect(tap);
  document.querySelectorAll("audio").forEach(connect);
  new MutationObserver(changes => changes.forEach(change => change.addedNodes.forEach(connect)))
    .observe(document.body, {childList: true});
  tap.connect(context.destination);
  window.listen = length => {
    const heard = [];
    window.heard = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error("too little was heard")), 20000);
      tap.onaudioprocess = ({inputBuffer}) => {
        for (const sample of inputBuffer.getChannelData(0)) if (heard.length || sample) heard.push(sample);
        if (heard.length > length) resolve(heard.slice(0, length));
      };
    });
  };
  context.resume();
}"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("solo") / "talk.html"
    write_page(TALK, Signal.of(SOURCES["mix"]), path, tracks={name: Signal.of(SOURCES[name]) for name in "BA"})
    return path


@pytest.fixture
def page(tab, file):  # noqa: F811
    return visit(tab, file)


def toggle(page, lane):
    return page.locator(".solo").nth(lane)


def now(page):
    return float(page.input_value("#position"))


def hear(page, seconds, control="#play"):
    """Click `control`, and give for each window of the sound the time of every source that is in it."""
    page.click("h1")
    page.evaluate(TAP, RATE)
    page.evaluate("length => listen(length)", to_samples(seconds))
    page.click(control)
    windows = []
    for window in np.array(page.evaluate("heard"), np.float32).reshape(-1, WINDOW):
        likeness = {name: correlate(source, window, "valid", "fft") for name, source in SOURCES.items()}
        windows.append({name: c.argmax() / RATE for name, c in likeness.items() if c.max() > 0.005 * WINDOW})
    return windows


def times(windows, source):
    assert {name for window in windows for name in window} == {source}
    return [window[source] for window in windows if window]


@pytest.mark.parametrize(("lane", "source", "start"), [(0, "A", 22.5), (1, "B", 3.5), (1, "B", 41), (2, "mix", 12.5)])
def test_a_speaker_sounds_from_the_same_position(page, lane, source, start):
    page.locator("#position").fill(str(start))
    toggle(page, lane).click()
    assert now(page) == start
    assert times(hear(page, 0.4), source)[0] == pytest.approx(start, abs=0.04)


@pytest.mark.parametrize("source", ["A", "mix"])
def test_what_lies_between_turns_is_skipped_even_without_frames(page, tmp_path, source):
    if source == "mix":
        write_page(TALK, Signal.of(SOURCES["mix"]), tmp_path / "mono.html")
        visit(page, tmp_path / "mono.html")
    page.evaluate("() => { window.requestAnimationFrame = () => 0 }")  # as in a hidden tab
    toggle(page, 0).click()
    page.locator("#position").fill("3.4")
    heard = times(hear(page, 2), source)
    assert heard[0] == pytest.approx(3.4, abs=0.04)
    assert heard[-1] > 20
    assert all(3.3 < time < 4 or 19.8 < time < 21.5 for time in heard)


def test_switching_while_playing_keeps_the_place_and_the_speed(page):
    page.select_option("#speed", "0.5")
    word(page, "a7").click()
    sounding = "[...document.querySelectorAll('audio')].filter(a => !a.paused).map(a => [a.id, a.playbackRate])"
    for element in ("", "audio"):
        before = now(page)
        toggle(page, 0).click()
        assert page.evaluate(sounding) == [[element, 0.5]]
        assert before <= now(page) < before + 1.5
        expect(page.locator(".word.current")).not_to_have_text(page.inner_text(".word.current"))
    page.select_option("#speed", "1")
    before = now(page)
    last = hear(page, 1.2, ".solo >> nth=0")[-1]
    assert list(last) == ["A"]
    assert before < last["A"] < now(page) + 0.1


def test_merged_speakers_sound_together_and_part_again(page):
    toggle(page, 1).click()
    rename(page, 1, "A")
    expect(toggle(page, 0)).to_have_attribute("aria-pressed", "true")
    page.locator("#position").fill("2.4")
    heard = hear(page, 2.4)
    assert (list(heard[0]), list(heard[-1])) == (["A"], ["B"])
    both = [window for window in heard if len(window) == 2]
    assert both
    assert all(window["A"] == pytest.approx(window["B"], abs=0.2) for window in both)
    rename(page, 1, "A")
    expect(page.locator("#solo")).to_contain_text("only A: turns in the recording")
    rename(page, 0, "")
    expect(page.locator("#solo")).to_have_text("Hearing only B: separated voice")


def test_the_keyboard_toggles_and_steps_within_the_speaker(page):
    page.locator("#speakers input").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Hear only A: separated voice", pressed=True)).to_be_focused()
    expect(page.get_by_role("button", name="Hear only C: turns in the recording", pressed=False)).to_be_visible()
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    for key, time in [("ArrowDown", 1), ("ArrowDown", 20), ("ArrowDown", 50), ("ArrowLeft", 25.3)]:
        page.keyboard.press(key)
        assert now(page) == pytest.approx(time, abs=0.001)
    page.locator("#position").fill("3.2")
    expect(page.locator(".word.current")).to_have_text(["a5"])
    toggle(page, 0).press("Enter")
    expect(page.locator(".word.current")).to_have_text(["a5", "b1"])


def test_playback_stops_after_the_last_turn_and_starts_again_at_the_first(page):
    toggle(page, 0).click()
    word(page, "a14").click()
    expect(page.locator("#notice")).to_contain_text("A says no more")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    page.click("#play")
    expect(page.locator(".passage.current")).to_contain_text("a1 a2")


def test_a_click_on_another_speakers_word_brings_everyone_back(page):
    toggle(page, 0).click()
    assert times(hear(page, 0.4, ".word:text-is('b9')"), "mix")[0] == pytest.approx(40, abs=0.04)
    expect(page.locator("#solo")).to_be_empty()


def test_media_keys_pause_and_resume_a_track(page):
    toggle(page, 0).click()
    word(page, "a7").click()
    for action, label in [("pause", "Play"), ("play", "Pause")]:
        page.locator("audio").last.evaluate(f"audio => audio.{action}()")
        expect(page.locator("#play")).to_have_attribute("aria-label", label)


def test_an_exported_page_keeps_its_tracks_and_names_stay_text(page, tmp_path):
    toggle(page, 0).click()
    rename(page, 1, MARKUP)
    visit(page, export(page, "html", tmp_path))
    toggle(page, 1).click()
    expect(page.locator("#solo")).to_have_text(f"Hearing only {MARKUP}: separated voice")
    expect(page.locator("img")).to_have_count(0)
    assert times(hear(page, 0.4, ".word:text-is('b10')"), "B")[0] == pytest.approx(40.5, abs=0.04)


def test_tracks_cost_what_is_spoken(tmp_path):
    class Counted(Signal):
        def read(self, start, end):
            seconds.append(end - start)
            return super().read(start, end)

    seconds = []
    mix, path = Signal.of(SOURCES["mix"]), tmp_path / "talk.html"
    crowd = replace(TALK, segments=(), turns=tuple(Turn(5 * n, 5 * n + 5, f"S{n}") for n in range(12)))
    costs = []
    for speakers in [(), (*crowd.speakers, "silent")]:
        tracemalloc.start()
        write_page(crowd, mix, path, tracks=dict.fromkeys(speakers, Counted(mix.spool, mix.weights)))
        costs.append(np.array([path.stat().st_size, tracemalloc.get_traced_memory()[1]]))
        tracemalloc.stop()
    assert all(costs[1] / costs[0] < [2.1, 1.2])
    assert sum(seconds) < 1.1 * crowd.duration
