import json
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import count
from unittest.mock import patch

import httpx
import numpy as np
import pytest
import soundfile
from websockets.sync.client import connect

from talkbase.signal import RATE, to_samples
from talkbase.transcript import Segment, Transcript, Word
from talkover.options import Options
from talkover.server.app import server_of
from talkover.server.schemas import Labels
from talkover.server.service import Service
from talkover.server.settings import Settings
from talkover.server.store.jobs import Outcome

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="session", autouse=True)
def hardly_nice():
    """Or the analysis would wait for whatever tests run beside it."""
    with patch("talkover.server.service._NICENESS", 1):
        yield


def wait_for(condition):
    """Its first true value."""
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def as_wav(samples, rate=RATE):
    soundfile.write(file := BytesIO(), samples, rate, format="WAV")
    return file.getvalue()


@dataclass
class Running:
    service: Service
    http: httpx.Client
    url: str
    token: str = TOKEN

    def upload(self, content, name="call.wav", status=201, **labels):
        reply = self.http.post("/api/calls", files={"file": (name, content)}, data=labels)
        assert reply.status_code == status, reply.text
        return reply.json()

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def analysed(self, id):
        return wait_for(lambda: (call := self.get(f"/api/calls/{id}"))["status"] in ("done", "failed") and call)

    def stream(self, query="", **headers):
        headers = {"Authorization": f"Bearer {TOKEN}"} | headers
        return connect(f"ws{self.url[4:]}/api/live?{query}", additional_headers=headers, proxy=None)

    def stock(self, name, *lines, concern=10.0, level="low", **labels):
        """The id of a call that is stored as if analysed. Its lines start 10 s apart, with a word each second."""
        store, segments = self.service.store, []
        for number, line in enumerate(lines):
            words = tuple(Word(text, at, at + 1) for at, text in enumerate(line.split(), 10 * number))
            segments.append(Segment(f"speaker{number % 2 + 1}", words[0].start, words[-1].end, line, words))
        with store.receiving() as folder:
            (audio := folder / "audio.wav").write_bytes(f"the sound of {name}".encode())
            call = store.add(audio, Labels(name=name, **labels), status="running")
        row = {"call": name, "concern": concern, "why": "nothing", "dsat": 0.5, "level": level, "duration": 60.0}
        outcome = Outcome(row, Transcript(name, 60.0, tuple(segments)), audio.name, False, None)
        self.service.jobs.finish(call, outcome, alert=level == "high")
        return call.id

    def holds(self, content):
        """Whether any file in the data folder has those bytes."""
        files = (file for file in self.service.settings.data.rglob("*") if file.is_file())
        return any(content in file.read_bytes() for file in files)


@contextmanager
def running(data, working=False, **settings):
    """A server on a free port. Unless it is `working`, it has no models and no background threads."""
    service = Service(Settings(data=data, **{"token": TOKEN} | settings))
    server, listener = server_of(service), socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    thread, url = (
        threading.Thread(target=server.run, args=([listener],)),
        "http://{}:{}".format(*listener.getsockname()),
    )
    thread.start()
    try:
        if working:
            service.worker.load()
            service.start(pytest.fail)
        headers = {"Authorization": f"Bearer {service.sessions.token}"}
        with httpx.Client(base_url=url, headers=headers, timeout=240, trust_env=False, verify=False) as http:
            yield Running(service, http, url)
    finally:
        server.should_exit = True
        thread.join()
        service.close()


@pytest.fixture(scope="session")
def until():
    return wait_for


@pytest.fixture(scope="session")
def wav():
    return as_wav


@pytest.fixture
def hiss():
    """Makes a short WAV file, which is never the same."""
    seeds = count()
    return lambda seconds=0.1: as_wav(np.random.default_rng(next(seeds)).normal(0, 0.01, to_samples(seconds)))


@pytest.fixture
def start(tmp_path):
    """Start a server on the test's data folder, after stopping the one before."""
    with ExitStack() as stack:

        def start(**settings):
            stack.close()
            return stack.enter_context(running(tmp_path / "data", **settings))

        yield start


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The one that has real models at work."""
    with running(tmp_path_factory.mktemp("server"), True, options=Options(language="en"), max_streams=2) as server:
        yield server


@pytest.fixture(scope="session")
def clip(talk):
    """Ann asks John about the train tickets, and he answers."""
    return talk[: to_samples(9.2)]


@pytest.fixture(scope="session")
def call(server, clip):
    return server.analysed(server.upload(as_wav(clip), "train tickets.wav", queue="Travel")["id"])


@pytest.fixture
def receiver():
    """A webhook's other end. It keeps what it `got`, and gives its `answers` in turn, and then 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            listener.got.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(listener.answers.pop(0) if listener.answers else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.got, listener.answers, listener.url = [], [], f"http://127.0.0.1:{listener.server_port}/hook"
        threading.Thread(target=listener.serve_forever, args=(0.05,)).start()
        yield listener
        listener.shutdown()
