import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from talkover.server.board import Line

MARKUP = '"><img src=x onerror=alert(1)>{{x}}'


@pytest.fixture(scope="module")
def tab(server):
    """Signed in. Any script error, refused resource or request to another site fails the last test."""
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not executable:
        pytest.skip("the dashboard's tests need chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=executable).new_page(), []
        page.on("pageerror", problems.append)
        page.on("console", lambda m: m.type == "error" and "status of 4" not in m.text and problems.append(m.text))
        page.on("request", lambda r: r.url.startswith((server.url, "blob:")) or problems.append(r.url))
        page.goto(server.url)
        page.get_by_label("Token").fill(server.token)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{server.url}/")
        yield page
    expect.set_options(timeout=None)
    assert not problems


def test_a_search_leads_to_the_moment_and_a_new_name_is_kept(tab, server, call, until):
    tab.goto(f"{server.url}/#calls?queue=Travel")
    tab.get_by_label("Search what was said").fill("lunch")
    tab.locator(".hit mark").click()
    page = tab.frame_locator("iframe")
    expect(page.locator(".word.current")).to_contain_text("lunch")
    page.get_by_label("Name of speaker2").fill(MARKUP)
    page.get_by_label("Name of speaker2").press("Enter")
    until(lambda: server.get(f"/api/calls/{call['id']}")["names"].get("speaker2") == MARKUP)
    tab.reload()
    expect(page.locator(".passage .name").last).to_have_text(MARKUP)
    assert server.get(f"/api/calls/{call['id']}/transcript")["speakers"][1] == MARKUP
    tab.goto(f"{server.url}/api/calls/{call['id']}/page")
    expect(tab.locator(".passage .name").last).to_have_text(MARKUP)


def test_markup_stays_text_in_every_view(tab, server, monkeypatch):
    id = server.stock(MARKUP, f"hostile {MARKUP}", agent=MARKUP, queue=MARKUP)
    lines = [Line(id="a", name="calm", score=0.1, level="low", words=False), Line(id="b", name="new", words=False)]
    lines.append(Line(id="c", name=MARKUP, agent=MARKUP, text=MARKUP, score=0.8, level="high", words=True))
    monkeypatch.setattr(server.service.board, "lines", lines)
    for view, place in [("calls?q=hostile", ".hit"), ("trends", "#by-agent"), ("live", ".line q")]:
        tab.goto(f"{server.url}/#{view}")
        expect(tab.locator(place)).to_contain_text(MARKUP)
        assert tab.locator("img").count() == 0
    expect(tab.locator(".line h3")).to_have_text([MARKUP, "calm", "new"])
    expect(tab.get_by_role("meter").first).to_have_attribute("aria-valuenow", "80")
    server.http.delete(f"/api/calls/{id}")


def test_uploading_editing_and_deleting(tab, server, hiss):
    tab.goto(f"{server.url}/#calls")
    tab.get_by_role("button", name="Upload calls").click()
    dialog, contents = tab.locator("dialog[open]"), {"hiss.wav": hiss(), "notes.wav": b"text"}
    files = [{"name": name, "mimeType": "audio/wav", "buffer": content} for name, content in contents.items()]
    dialog.get_by_label("Recordings").set_input_files(files)
    dialog.get_by_role("button", name="Upload", exact=True).click()
    expect(dialog.get_by_role("alert")).to_contain_text("notes.wav: not audio")
    dialog.get_by_role("button", name="Cancel").click()
    tab.get_by_role("link", name="hiss.wav").click()
    tab.get_by_role("button", name="Edit details").click()
    dialog.get_by_label("Agent").fill("Zoë")
    dialog.get_by_role("button", name="Save").click()
    expect(tab.locator("#facts")).to_contain_text("Zoë")
    expect(tab.frame_locator("iframe").locator(".details")).to_contain_text("Zoë")
    tab.get_by_role("button", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(tab.locator("#calls")).not_to_contain_text("hiss.wav")
    assert server.get("/api/calls", agent="Zoë")["total"] == 0
