import csv
import errno
import os
import sqlite3
import threading
import time
from contextlib import closing, suppress
from io import BytesIO

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from talkbase.errors import InputError
from talkbase.transcript import Segment, Transcript
from talkover.server import intake, watcher
from talkover.server.errors import Refusal
from talkover.server.janitor import Janitor
from talkover.server.store import jobs, tables
from talkover.server.store.calls import Store
from talkover.server.webhook import Webhook


def names(server, **query):
    return [call["name"] for call in server.get("/api/calls", **query)["calls"]]


def files(server):
    return [path for path in (server.service.settings.data / "calls").rglob("*") if path.is_file()]


def test_the_migrations_make_the_declared_tables(start):
    with start().service.store.database.reading() as connection:
        ours = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("words")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), tables.metadata) == []


def test_a_folder_in_use_and_a_newer_store_are_refused(tmp_path):
    store = Store(tmp_path)
    with pytest.raises(InputError, match="another server"):
        Store(tmp_path)
    store.close()
    with closing(sqlite3.connect(tmp_path / "talkover.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(InputError, match="format 99, and this release reads up to"):
        Store(tmp_path)


def test_an_upload_outlasts_a_restart_and_is_stored_once(start, hiss):
    content, server = hiss(), start()
    first = server.upload(content, "../../up.wav", agent=" Ann\tLee ", start="2026-03-04T05:06:07")
    assert (first["name"], first["agent"], first["start"][:19]) == ("up.wav", "Ann Lee", "2026-03-04T05:06:07")
    server = start()
    assert server.upload(content, "again.wav", status=200) == first
    assert [path.name for path in files(server)] == ["audio.wav"]
    assert server.http.get(f"/api/calls/{first['id']}/audio").content == content
    assert server.http.get(f"/api/calls/{first['id']}/page").status_code == 409


def test_only_audio_is_accepted(start, hiss, wav, tmp_path):
    server = start()
    (other := tmp_path / "other.wav").write_bytes(hiss(1))
    playlist = (
        f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}\n#EXTINF:1,\n{server.url}/health\n#EXT-X-ENDLIST\n"
    )
    script = f"ffconcat version 1.0\nfile {other}\n"
    for name, content in {"a.m3u8": playlist, "b.wav": playlist, "c.mp4": script, "d.wav": ""}.items():
        message = server.upload(content.encode(), name, status=422)["error"]["message"]
        assert message.startswith(name) and str(tmp_path) not in message
    assert 'requests_total{status="200"}' not in server.http.get("/metrics").text
    assert "9 channels" in server.upload(wav(np.zeros((100, 9))), status=422)["error"]["message"]
    assert not files(server)
    server.upload(bytes(range(256)) * 30, "bare.UL")


def test_a_full_disk_refuses_an_upload_and_keeps_nothing_of_it(start, hiss, monkeypatch):
    def fail(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    server, content = start(), hiss()
    for name, value in [("sync", fail), ("RESERVE", 1 << 60)]:
        with monkeypatch.context() as patch:
            patch.setattr(intake, name, value)
            server.upload(content, status=507)
    assert not files(server)
    server.upload(content)


def test_audio_that_is_not_kept_leaves_the_reserve_too(start, hiss, monkeypatch):
    passing = start().service.intake.passing(BytesIO(hiss()), "a.wav", 1)
    monkeypatch.setattr(intake, "RESERVE", 1 << 60)
    with pytest.raises(Refusal, match="disk is full"), passing:
        pass


def test_a_call_as_long_as_the_limit_is_within_it(wav, tmp_path):
    (path := tmp_path / "a.wav").write_bytes(wav(np.zeros(18 * 48000, np.int16), 48000))
    assert intake.recording(path, "a.wav", 0.005).load().duration == 18


def test_a_call_that_does_not_fit_on_the_disk_holds_up_no_other(start, hiss, monkeypatch):
    def analyze(call):
        tried.append(call.id)
        raise OSError(errno.ENOSPC, "No space left on device") if call.id == large else InputError("done with")

    server, tried = start(), []
    worker, (large, small) = server.service.worker, (server.upload(hiss())["id"] for _ in range(2))
    monkeypatch.setattr(worker, "_analyze", analyze)
    for _ in range(3):
        with suppress(OSError):
            worker.step()
    assert tried == [large, small, large]


def test_a_new_analysis_drops_the_names_of_labels_that_are_gone(start):
    server = start()
    id, queue = server.stock("a", "hello", "there"), server.service.jobs
    server.service.store.update(tables.calls.c.id == id, names={"speaker1": "A", "speaker2": "B"})
    queue.redact_stored()
    words = Transcript("a", 2, (Segment("Ann", 0, 1, "hello"), Segment("speaker2", 1, 2, "there")))
    row = dict.fromkeys(("duration", "concern", "dsat", "level", "why"))
    queue.finish(queue.claim(), jobs.Outcome(row, words, "audio.wav", True, "Ann"), alert=False)
    assert server.get(f"/api/calls/{id}")["names"] == {"speaker2": "B"}


def test_what_a_crash_leaves_is_put_right(start):
    server = start()
    store = server.service.store
    half = store.receiving()
    (half.__enter__() / "audio.wav").write_bytes(b"half an upload")
    store.update(tables.calls.c.id == server.stock("cut off"), status="live")
    server = start()
    Janitor(server.service.store, None, threading.Event()).step()
    assert names(server, status="queued") == ["cut off"] and not server.holds(b"half an upload")


def test_a_call_that_keeps_killing_the_server_fails_and_holds_up_no_other(start, hiss):
    server = start()
    queue, (killer, other) = server.service.jobs, (server.upload(hiss())["id"] for _ in range(2))
    assert queue.claim().id == killer
    claimed = queue.claim()
    assert claimed.id == other
    queue.fail(claimed, "done with")
    assert [queue.claim().id for _ in range(jobs.MAX_ATTEMPTS - 1)] == [killer] * (jobs.MAX_ATTEMPTS - 1)
    assert queue.claim() is None and "died 5 times" in server.get(f"/api/calls/{killer}")["error"]
    assert server.http.post(f"/api/calls/{killer}/retry").json()["status"] == "queued"
    assert server.http.post(f"/api/calls/{killer}/retry").status_code == 409


def test_ranking_filters_trends_and_export(start):
    server = start()
    server.stock("=calm()", concern=10, agent="Ann", queue="Cards", start="2026-01-31T23:59:59")
    server.stock("angry", concern=90, level="high", agent="Bob", queue="Cards", start="2026-02-01T00:00:00")
    server.stock("silent", concern=None, level=None, agent="Ann", start="2026-02-02T12:00:00")
    assert names(server) == ["angry", "=calm()", "silent"]
    assert names(server, sort="newest", limit=1, offset=1) == ["angry"]
    assert names(server, agent="Ann", queue="Cards") == names(server, until="2026-01-31") == ["=calm()"]
    assert names(server, since="2026-02-01", until="2026-02-01") == names(server, level="high") == ["angry"]
    months = [(t["key"], t["calls"], t["high"], t["concern"]) for t in server.get("/api/trends", by="month")]
    assert months == [("2026-01", 1, 0, 10), ("2026-02", 2, 1, 90)]
    assert [t["rated"] for t in server.get("/api/trends", by="month")] == [1, 1]
    assert [(t["key"], t["calls"]) for t in server.get("/api/trends", by="queue")] == [(None, 1), ("Cards", 2)]
    sheet = server.http.get("/api/calls.csv?queue=Cards").content.decode("utf-8-sig").splitlines()
    rows = [(row["rank"], row["call"], row["agent"]) for row in csv.DictReader(sheet)]
    assert rows == [("1", "angry", "Bob"), ("2", "'=calm()", "Ann")]
    assert server.http.get("/api/calls.csv?queue=Loans").content.decode("utf-8-sig").splitlines() == sheet[:1]


def test_the_rank_in_an_export_is_by_concern_whatever_the_list_shows(start):
    server = start()
    server.stock("angry", concern=90, start="2026-01-01T00:00")
    server.stock("calm", concern=10, start="2026-01-02T00:00")
    sheet = server.http.get("/api/calls.csv?sort=newest").content.decode("utf-8-sig").splitlines()
    assert {row["call"]: row["rank"] for row in csv.DictReader(sheet)} == {"angry": "1", "calm": "2"}


def test_search_finds_the_moment_and_takes_no_syntax(start):
    server = start()
    server.stock("a", "Good morning", "I want a refund, not a Café voucher.", "我 要 退款")
    server.stock("b", "The voucher is NOT a refund")
    (hit,) = server.get("/api/calls", q="REFUNDS cafe")["calls"][0]["hits"]
    assert hit == {"time": 13, "speaker": "speaker2", "parts": ["I want a ", "refund", ", not a ", "Café", " voucher."]}
    assert names(server, q='"not a refund"') == names(server, q="“not a refund”") == ["b"]
    assert names(server, q="B") == ["b"]
    assert names(server, q="要退") == ["a"] and names(server, q="退要") == []
    assert names(server, q="refund NOT voucher") == names(server, q='(refund*) ^"voucher') == ["b", "a"]
    for query in ("refund OR nothing", "text:refund", "NEAR(refund voucher)", '"', "*", "' OR 1 --", "ref*"):
        assert names(server, q=query) == [], query


def test_deleting_leaves_no_trace(start):
    server = start()
    for number in range(40):
        server.stock(f"call {number}", f"some ordinary words, and number{number}")
        if number == 10:
            id = server.stock("Quentin", "the password is xylophonix", agent="Zebulon", level="high")
    traces = [b"ylophonix", b"Quentin", b"Zebulon"]
    assert all(map(server.holds, traces))
    assert server.http.delete(f"/api/calls/{id}").status_code == 204
    assert server.service.store.scrub()
    assert not any(map(server.holds, traces))
    assert server.http.get(f"/api/calls/{id}/audio").status_code == 404
    assert server.get("/api/calls", q="ordinary")["total"] == 40


def test_retention_counts_from_when_a_call_came(start):
    server = start()
    old, _ = server.stock("old", "xylophonix"), server.stock("new", start="2001-01-01T00:00")
    server.service.store.update(tables.calls.c.id == old, received=time.time() - 31 * 86400)
    janitor = Janitor(server.service.store, 30, threading.Event())
    while janitor.step():
        pass
    assert names(server) == ["new"] and not server.holds(b"ylophonix") and len(files(server)) == 1


def test_a_watched_file_comes_in_once_when_it_is_whole(start, hiss, tmp_path, monkeypatch, caplog):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "calls.csv").write_text("file,agent,queue,start\na.wav,Ann,Cards,2026-05-06 07:08\n")
    (inbox / "bad.wav").write_text("no audio")
    (inbox / "a.wav").write_bytes(hiss())
    server = start()
    watching = watcher.Watcher(inbox, server.service.intake)
    watching.step()
    assert names(server) == []
    monkeypatch.setattr(watcher, "SETTLING", 0)
    watching.step()
    (call,) = server.get("/api/calls")["calls"]
    assert (call["name"], call["agent"], call["start"][:16]) == ("a.wav", "Ann", "2026-05-06T07:08")
    assert "bad.wav: not audio" in caplog.text
    server.http.delete(f"/api/calls/{call['id']}")
    (inbox / "b.wav").write_bytes(hiss())
    server = start()
    watcher.Watcher(inbox, server.service.intake).step()
    assert names(server) == ["b.wav"] and (inbox / "a.wav").exists()


def test_watched_namesakes_and_files_of_no_date_come_in(start, hiss, tmp_path, monkeypatch, caplog):
    (inbox := tmp_path / "inbox" / "monday").mkdir(parents=True)
    (inbox / "calls.csv").write_text("file,agent,start\nsunday/a.wav,Bob,\nmonday/a.wav,Ann,\nc.wav,Cy,1970-01-01\n")
    for name in ("a.wav", "b.wav", "c.wav"):
        (inbox / name).write_bytes(hiss())
    os.utime(inbox / "b.wav", (0, 0))
    server = start()
    monkeypatch.setattr(watcher, "SETTLING", 0)
    watcher.Watcher(inbox.parent, server.service.intake).step()
    assert {call["name"]: call["agent"] for call in server.get("/api/calls")["calls"]} == {
        "a.wav": "Ann",
        "b.wav": None,
    }
    assert "c.wav: its listed start: the year must be from 1971" in caplog.text


def test_the_webhook_is_retried_over_a_restart_and_never_redirected(start, receiver, until):
    def webhook(server):
        return Webhook(receiver.url, server.service.store.database, server.service.metrics)

    server = start()
    id, receiver.answers = server.stock("angry", level="high", agent="Ann"), [307]
    assert webhook(server).step()
    again = webhook(start())
    until(again.step)
    assert not again.step()
    first, second = receiver.got
    assert first == second and first[0] == "/hook"
    assert (first[1]["type"], first[1]["call"]["id"], first[1]["call"]["agent"]) == ("call", id, "Ann")
