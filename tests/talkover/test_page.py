import json
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.signal import correlate, resample_poly

from talkbase.formats import read_transcripts, write_transcript
from talkbase.signal import RATE, Signal, to_samples
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Turn
from talkover.report import sound
from talkover.report.page import write_page

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;{{x}}"


def said(speaker, start, text, gap=" ", unsure=()):
    """A segment with a word each half second. Blanks in `text` part the words, and become `gap`."""
    words = tuple(
        Word(word, start + index / 2, start + index / 2 + 0.4, 0.2 if word in unsure else 0.9)
        for index, word in enumerate(text.split())
    )
    return Segment(speaker, start, words[-1].end, gap.join(text.split()), words)


CALL = Transcript(
    "call",
    70.0,
    (
        said("A", 1, "Good morning, this is the Café Zürich.", unsure=["Zürich."]),
        said("B", 5, "I would like to pay by credit"),
        said("C", 8, "Mm-hm."),
        said("B", 9, "card, if it is $24.50."),
        said("A", 61, "A credit card is fine."),
    ),
    (Turn(1, 6, "A"), Turn(5, 12, "B"), Turn(8, 9, "C"), Turn(61, 64, "A")),
    "en",
    {"asr": "tiny"},
)
MEETING = Transcript(
    "meeting", 1200.0, tuple(said(f"S{n % 12}", 4 * n, f"This is the point number{n} of today.") for n in range(300))
)


def noise(seconds):
    """Sound below 1 kHz that never repeats, so that any stretch of it tells its time."""
    slow = np.random.default_rng(0).normal(0, 0.1, to_samples(seconds) // 8)
    return resample_poly(slow, 8, 1).astype(np.float32)


def decode(mp3):
    with av.open(BytesIO(mp3)) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not executable:
        pytest.skip("the page's tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])


@pytest.fixture
def tab(browser):
    """A tab that fails its test on any script error, refused resource or request."""
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda r: r.is_navigation_request() or r.url.startswith("blob:") or problems.append(r.url))
    yield page
    page.close()
    assert not problems


def visit(tab, path):
    tab.goto(path.as_uri())
    expect(tab.locator("#play")).to_be_enabled(timeout=30_000)
    return tab


@pytest.fixture
def show(tab, tmp_path):
    def show(transcript):
        write_page(transcript, Signal.of(noise(transcript.duration)), tmp_path / "page.html")
        return visit(tab, tmp_path / "page.html")

    return show


@pytest.fixture(scope="module")
def meeting_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "meeting.html"
    write_page(MEETING, Signal.of(noise(MEETING.duration)), path)
    return path


@pytest.fixture
def meeting(tab, meeting_file):
    return visit(tab, meeting_file)


def word(page, text):
    return page.locator(".word").get_by_text(text, exact=True)


def position(page):
    return page.locator("audio").evaluate("audio => audio.currentTime") - sound.MP3_DELAY


def names(page):
    return page.locator("#speakers input").evaluate_all("inputs => inputs.map(input => input.value)")


def rename(page, lane, name):
    page.locator("#speakers input").nth(lane).fill(name)
    page.keyboard.press("Enter")


def export(page, format, folder):
    page.click("#export")
    with page.expect_download() as download:
        page.click(f"[data-format={format}]")
    path = folder / "exported" / f"call.{format}"
    download.value.save_as(path)
    return path


def renamed(transcript, names):
    segments, turns = (
        tuple(replace(item, speaker=names.get(item.speaker, item.speaker)) for item in items)
        for items in (transcript.segments, transcript.turns)
    )
    return replace(transcript, segments=segments, turns=turns)


def test_embedded_audio_is_aligned_and_not_clipped(tmp_path):
    loud = noise(CALL.duration) * 20
    write_page(CALL, Signal.of(loud), tmp_path / "call.html")
    pieces = re.findall(r'^<script type="audio/mpeg">(.*)</script>', (tmp_path / "call.html").read_text("utf-8"), re.M)
    heard = decode(b"".join(map(b64decode, pieces)))[to_samples(sound.MP3_DELAY) :][: len(loud)]
    assert np.corrcoef(heard, loud)[0, 1] > 0.99
    assert np.mean(np.abs(heard) > 0.99) < 1e-4


def test_one_bang_neither_quietens_nor_flattens_the_rest():
    samples = noise(60)
    samples[RATE] = 50
    peaks = sound.measure_peaks(Signal.of(samples))
    assert len(peaks) == 60 * sound.PEAKS_PER_SECOND
    assert sound.playback_gain(peaks) == 1
    assert np.median(sound.outline(peaks)) > 128


def test_a_failure_keeps_the_earlier_page(tmp_path, monkeypatch):
    def fail(blocks, gain):
        yield b"first"
        raise OSError("disk full")

    path = tmp_path / "call.html"
    path.write_text("earlier")
    monkeypatch.setattr(sound, "encode_mp3", fail)
    with pytest.raises(OSError, match="disk full"):
        write_page(CALL, Signal.of(noise(1)), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


LISTEN = """rate => {
  const context = new AudioContext({sampleRate: rate}), tap = context.createScriptProcessor(4096, 1, 1), heard = [];
  context.createMediaElementSource(document.querySelector("audio")).connect(tap).connect(context.destination);
  window.heard = new Promise(resolve => tap.onaudioprocess = ({inputBuffer}) => {
    for (const sample of inputBuffer.getChannelData(0)) if (heard.length || sample) heard.push(sample);
    if (heard.length > rate / 4) resolve(heard.slice(0, rate / 4));
  });
  window.tap = tap;
  addEventListener("click", () => context.resume(), true);
}"""


@pytest.mark.parametrize("number", [0, 7, 151, 299])
def test_a_clicked_word_sounds_from_its_start(meeting, number):
    meeting.evaluate(LISTEN, RATE)
    word(meeting, f"number{number}").click()
    heard = np.array(meeting.evaluate("heard"), np.float32)
    likeness = correlate(noise(MEETING.duration), heard, "valid", "fft")
    assert likeness.argmax() / RATE == pytest.approx(MEETING.segments[number].words[4].start, abs=0.04)


def test_playback_moves_the_highlight(show):
    page = show(CALL)
    word(page, "Good").click()
    expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
    expect(page.locator(".passage.current")).to_contain_text(["I would like"], timeout=20_000)


def test_both_speakers_are_marked_in_an_overlap(show):
    page = show(CALL)
    page.locator("#position").fill("8.2")
    expect(page.locator(".word.current")).to_have_text(["credit", "Mm-hm."])
    expect(page.locator("#overlap")).to_contain_text("0:02")
    expect(page.locator(".word.unsure")).to_have_text(["Zürich."])


def test_lanes_are_drawn_beside_their_names(show):
    page = show(CALL)
    solid_at = """time => [...document.querySelectorAll("#speakers li")].map(row => {
      const canvas = document.querySelector("#lanes");
      const y = row.getBoundingClientRect().y - canvas.getBoundingClientRect().y;
      return canvas.getContext("2d").getImageData(time / 70 * canvas.width, y + 10, 1, 1).data[3] == 255;
    })"""
    lanes = [page.evaluate(solid_at, time) for time in (3, 5.5, 8.5, 33)]
    assert lanes == [[True, False, False], [True, True, False], [False, True, True], [False, False, False]]


def test_a_click_on_the_timeline_seeks_at_any_zoom(meeting):
    plot = meeting.locator("#plot")
    width = plot.bounding_box()["width"]
    plot.click(position={"x": width / 2, "y": 40})
    assert position(meeting) == pytest.approx(600, abs=2)
    for _ in range(3):
        meeting.click("#zoom-in")
    plot.click(position={"x": width * 0.75, "y": 40})
    assert position(meeting) == pytest.approx(600 + 1200 / 8 / 4, abs=2)
    meeting.locator("#position").fill("100")
    expect(meeting.locator("#playhead")).to_be_in_viewport()


def test_the_transcript_follows_until_it_is_scrolled(meeting):
    meeting.locator("#position").fill("802")
    expect(word(meeting, "number200")).to_be_in_viewport()
    meeting.click("#play")
    meeting.hover("#reader")
    meeting.mouse.wheel(0, -3000)
    expect(meeting.locator("#follow")).to_be_visible()
    expect(meeting.locator(".passage.current")).not_to_contain_text("number200", timeout=20_000)
    expect(meeting.locator(".passage.current")).not_to_be_in_viewport()
    meeting.click("#follow")
    expect(meeting.locator(".word.current")).to_be_in_viewport()


def test_search_ignores_case_accents_punctuation_and_interjections(show):
    page = show(CALL)
    for query, words in {
        "MORNING  this": ["morning,", "this"],
        "cafe zur": ["Café", "Zürich."],
        "$24.50": ["$24.50."],
        "mm hm": ["Mm-hm."],
        "credit card": ["credit", "card,", "credit", "card"],
        "zurich a credit": [],
        "(.*": [],
    }.items():
        page.fill("#query", query)
        expect(page.locator(".match")).to_have_text(words)
    expect(page.locator("#found")).to_have_text("No matches")


def test_search_steps_through_the_matches_and_wraps(meeting):
    meeting.keyboard.type("/point number29")
    for key, found, number in [("Enter", 2, 290), ("Shift+Enter", 1, 29), ("Shift+Enter", 11, 299)]:
        meeting.keyboard.press(key)
        expect(meeting.locator("#found")).to_have_text(f"{found} of 11")
        expect(meeting.locator(".chosen")).to_have_text(["point", f"number{number}"])
        expect(word(meeting, f"number{number}")).to_be_in_viewport()


def test_keys_control_the_player(show):
    page = show(CALL)
    for key, time in [("ArrowRight", 5), ("ArrowDown", 8), ("ArrowDown", 9), ("ArrowUp", 8), ("ArrowLeft", 3)]:
        page.keyboard.press(key)
        assert position(page) == pytest.approx(time, abs=0.001)
    page.keyboard.type("]] ")
    expect(page.locator("audio")).to_have_js_property("playbackRate", 1.5)
    expect(page.locator("audio")).to_have_js_property("paused", False)
    page.click("#zoom-in")
    page.keyboard.press("Space")
    expect(page.locator("audio")).to_have_js_property("paused", True)


def test_names_merge_survive_a_reload_and_part_again(show):
    page = show(CALL)
    rename(page, 1, "Ann Lee")
    page.locator(".name", has_text="C").click()
    page.keyboard.type("Ann Lee\n")
    page.reload()
    assert names(page) == ["A", "Ann Lee"]
    expect(page.locator(".name")).to_have_text(["A", "Ann Lee", "Ann Lee", "Ann Lee", "A"])
    expect(page.locator("#overlap")).to_contain_text("0:01")
    rename(page, 1, "")
    assert names(page) == ["A", "B", "C"]


def test_names_stay_with_their_recording(show):
    rename(show(CALL), 0, "Ann")
    assert names(show(replace(CALL, turns=CALL.turns[:-1]))) == ["A", "B", "C"]


def test_without_storage_leaving_asks_first(tab, show):
    tab.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})")
    page = show(CALL)
    page.click("h1")
    rename(page, 0, "Ann")
    expect(page.locator("#notice")).to_contain_text("Export to keep them")
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    page.reload()
    assert dialogs == ["beforeunload"]


@pytest.mark.parametrize("format", ["json", "txt", "srt", "vtt"])
def test_exports_match_the_command_line(show, tmp_path, format):
    transcript = replace(CALL, segments=(*CALL.segments, said("A", 66, "<b>x</b> --> &lt; {\\an8}")))
    name = "Dr: <Zoë> & co"
    page = show(transcript)
    for lane, new in [(0, name), (2, "B")]:
        rename(page, lane, new)
    exported, written = export(page, format, tmp_path), tmp_path / f"call.{format}"
    write_transcript(renamed(transcript, {"A": name, "C": "B"}), written, format)

    if format == "txt":
        assert exported.read_bytes() == written.read_bytes()
    elif format == "json":
        assert json.loads(exported.read_bytes()) == json.loads(written.read_bytes())
        assert read_transcripts(exported) == {"call": renamed(transcript, {"A": name, "C": "B"})}
    else:
        ours, theirs = (read_transcripts(path)["call"] for path in (exported, written))
        spoken = [[(s.speaker, text) for s in t.segments for text in s.text.split()] for t in (ours, theirs)]
        assert spoken[0] == spoken[1]
        assert ours.text == transcript.text
        assert {(s.start, s.speaker) for s in ours.segments} >= {(1, name), (5, "B"), (8, "B"), (61, name)}


def test_an_exported_page_carries_its_names_and_plays(show, tmp_path):
    page = show(CALL)
    rename(page, 0, MARKUP)
    copy = export(page, "html", tmp_path)
    page.evaluate("localStorage.clear()")
    visit(page, copy)
    assert names(page) == [MARKUP, "B", "C"]
    expect(page.locator(".passage")).to_have_count(len(CALL.segments))
    word(page, "fine.").click()
    page.locator("#position").fill("69.5")
    expect(page.locator("audio")).to_have_js_property("ended", True, timeout=30_000)
    assert position(page) == pytest.approx(CALL.duration, abs=0.1)


def test_markup_stays_text(show):
    segments = (said(MARKUP, 0, MARKUP), said("__proto__", 2, "constructor"))
    page = show(Transcript(MARKUP, 3.0, segments, language='"><img>', models={"asr": MARKUP}))
    assert page.title().startswith(MARKUP)
    assert page.inner_text("h1") == MARKUP
    assert names(page) == [MARKUP, "__proto__"]
    expect(page.locator(".passage p")).to_have_text([MARKUP, "constructor"])
    expect(page.locator("img")).to_have_count(0)


def test_other_scripts_keep_their_direction_and_spacing(show):
    segments = (said("ليلى", 0, "مَرْحَبًا كيف حالك"), said("王", 2, "今天 天气 很 好。", gap=""))
    page = show(Transcript("世界", 5.0, segments))
    assert word(page, "كيف").bounding_box()["x"] > word(page, "حالك").bounding_box()["x"]
    assert page.locator(".passage p").all_text_contents() == [segment.text for segment in segments]
    for query, words in {"气很": ["天气", "很"], "مرحبا كيف": ["مَرْحَبًا", "كيف"]}.items():
        page.fill("#query", query)
        expect(page.locator(".match")).to_have_text(words)


def test_a_segment_without_word_times_plays_from_its_start(show):
    page = show(Transcript("stm", 9.0, (Segment("A", 4, 8, "No word has a time."),)))
    page.fill("#query", "has a")
    expect(page.locator(".match")).to_have_text(["No word has a time."])
    assert position(page) == pytest.approx(4, abs=0.001)


@pytest.mark.parametrize("length", [0, 3, RATE])
def test_a_clip_without_speech_plays_to_its_end(tab, tmp_path, length):
    write_page(Transcript("quiet", length / RATE), Signal.of(np.zeros(length, np.float32)), tmp_path / "quiet.html")
    visit(tab, tmp_path / "quiet.html")
    expect(tab.locator("#reader")).to_contain_text("No speech was found")
    tab.keyboard.type("+/word\n")
    tab.click("#play")
    expect(tab.locator("audio")).to_have_js_property("ended", True, timeout=20_000)
    assert read_transcripts(export(tab, "json", tmp_path))["quiet"].segments == ()


def test_a_phone_shows_everything_without_scrolling_sideways(meeting):
    meeting.set_viewport_size({"width": 320, "height": 640})
    for control in ("#export", "#query", "#zoom-fit", "#play", "#speed", ".word"):
        expect(meeting.locator(control).first).to_be_in_viewport(ratio=1)
    assert meeting.evaluate("document.documentElement.scrollWidth") == 320


def test_the_theme_follows_the_system_until_it_is_switched(show):
    page = show(CALL)
    white, body = "rgb(255, 255, 255)", page.locator("body")
    expect(body).to_have_css("background-color", white)
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", white)
    page.click("#theme")
    expect(body).to_have_css("background-color", white)
