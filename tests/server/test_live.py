import json
import os
import sys
from io import BytesIO

import numpy as np
import pytest
import soundfile
import soxr
from websockets.exceptions import ConnectionClosedError

from talkbase.signal import RATE
from talkover.options import Options
from talkover.server import intake


def refusal(socket):
    """Its last message, and the code that it was closed with."""
    with socket, pytest.raises(ConnectionClosedError) as closed:
        for message in socket:
            last = json.loads(message)
    return last["message"], closed.value.rcvd.code


def test_a_telephone_call_is_followed_and_then_stored(server, clip, until):
    soundfile.write(file := BytesIO(), soxr.resample(clip, RATE, 8000), 8000, "ULAW", format="RAW")
    content = file.getvalue()
    with server.stream("encoding=mulaw&agent=Ann&name=line+7") as socket:
        id = json.loads(socket.recv())["id"]
        for first in range(0, len(content), 1601):
            socket.send(content[first : first + 1601])
        (line,) = until(lambda: [line for line in server.get("/api/live") if line["seconds"] >= 9 and line["level"]])
        assert (line["id"], line["agent"]) == (id, "Ann") and server.http.delete(f"/api/calls/{id}").status_code == 409
        socket.send('{"type": "end"}')
        events = [json.loads(message) for message in socket]
    assert len({event["speaker"] for event in events if event["type"] == "turn"}) == 2
    assert events[-1]["type"] == "end" and "words" not in {event["type"] for event in events}
    call = server.analysed(id)
    assert (call["name"], call["duration"]) == ("line 7", 9.2) and server.get("/api/live") == []
    assert server.get("/api/calls", q="Saturday", agent="Ann")["total"] == 1


def test_streams_have_limits_and_an_empty_one_is_not_kept(server, until):
    before = server.get("/api/calls")["total"]
    assert refusal(server.stream("encoding=opus")) == ("encoding: Input should be 's16le', 'mulaw' or 'alaw'", 1008)
    with server.stream("words=true") as first:
        first.recv()
        assert refusal(server.stream("words=true")) == ("the limit of 1 live calls with words is reached", 1013)
        with server.stream() as second:
            second.recv()
            assert refusal(server.stream()) == ("2 live calls are open, which is the limit", 1013)
            second.send("hello")
            assert refusal(second)[1] == 1008
    until(lambda: server.get("/api/live") == [])
    assert server.get("/api/calls")["total"] == before


def test_a_live_call_leaves_the_reserve_on_the_disk(server, monkeypatch):
    with server.stream() as socket:
        socket.recv()
        monkeypatch.setattr(intake, "RESERVE", 1 << 60)
        socket.send(bytes(3200))
        socket.send('{"type": "end"}')
        assert refusal(socket) == ("the server's disk is full or cannot be written", 1011)


def test_an_alert_goes_to_the_webhook_and_a_cut_call_is_kept(start, clip, receiver, until, tmp_path):
    (rules := tmp_path / "rules.yaml").write_text("medium: 0\nhigh: 0\nalert: 0")  # the example is never angry
    options = Options(words=False, rules=rules)
    server = start(working=True, webhook=receiver.url, max_hours=10 / 3600, options=options)
    with server.stream("queue=Cards") as socket:
        id = json.loads(socket.recv())["id"]
        for _ in range(2):
            socket.send((clip * 32767).astype(np.int16).tobytes())
        assert refusal(socket)[1] == 1009
    assert server.analysed(id)["duration"] == 9.2
    until(lambda: receiver.got and receiver.got[-1][1]["type"] == "call")
    _, alert = receiver.got[0]
    assert (alert["type"], alert["call"]["id"], alert["call"]["queue"]) == ("live", id, "Cards") and alert["time"] < 10


@pytest.mark.skipif(sys.platform != "linux", reason="only there has a thread a priority of its own")
def test_only_the_analysis_of_stored_calls_yields_the_cores(server, call):
    niceness = {thread.name: os.getpriority(os.PRIO_PROCESS, thread.native_id) for thread in server.service._threads}
    assert niceness["worker"] > niceness["janitor"] == os.getpriority(os.PRIO_PROCESS, 0)
