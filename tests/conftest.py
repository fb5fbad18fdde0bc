import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pytest
import soundfile
from hypothesis import settings
from typer.testing import CliRunner

from talkbase.audio import Recording
from talkbase.formats import read_diarizations
from talkbase.kaldi import DataDirectory, Utterance
from talkbase.scoring.der import score_diarization
from talkbase.signal import RATE
from talkover.cli import app

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Each of pytest-xdist's workers keeps to its own cores, or the models' threads would spin while waiting for them.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    CORES, WORKERS = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    os.sched_setaffinity(0, CORES[int(worker.removeprefix("gw")) % WORKERS :: WORKERS] or CORES)


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("TALKOVER_CORPORA")
    if not folder:
        pytest.skip("set TALKOVER_CORPORA to the folder of the corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def load():
    """A file's (channel, sample) audio at 16 kHz."""
    return lambda path: np.concatenate(list(Recording.from_file(path).blocks()), axis=1)


@pytest.fixture(scope="session")
def talk(examples, load):
    """The example conversation's samples."""
    return load(examples / "conversation.opus")[0]


@pytest.fixture(scope="session")
def talk_turns(examples):
    return read_diarizations(examples / "conversation.rttm")["conversation"]


@pytest.fixture(scope="session")
def der():
    """The DER in percent of one diarization against another, with the usual collar."""
    return lambda reference, found: score_diarization({"a": reference}, {"a": found}, collar=0.25).rates["der"]


@pytest.fixture(scope="session")
def encode():
    """Write (channel, sample) audio at 16 kHz to a file with a codec and a rate."""

    def write(path, samples, codec, rate=16000, **options):
        samples = np.atleast_2d(samples).astype(np.float32)
        layout = ["mono", "stereo"][len(samples) - 1]
        with av.open(path, "w", options=options) as container:
            stream = container.add_stream(codec, rate=rate, layout=layout)
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), format="fltp", layout=layout)
            frame.rate, frame.pts = 16000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return path

    return write


@pytest.fixture(scope="session")
def hummers(tmp_path_factory):
    """A data directory of eight "speakers" who each hum their own pitch: in two utterances, three times for 1 s."""
    folder = tmp_path_factory.mktemp("hummers")
    times, files, utterances = np.arange(RATE), {}, []
    for number in range(8):
        hum = np.pad(0.2 * np.sin(2 * np.pi * (400 + 300 * number) / RATE * times), RATE // 2)
        for take in "ab":
            id = f"s{number}-{take}"
            files[id] = str(folder / f"{id}.wav")
            soundfile.write(files[id], np.tile(hum, 3), RATE)
            utterances.append(Utterance(id, id, speaker=f"s{number}", text=f"words of {id}"))
    DataDirectory(files, tuple(utterances)).write(folder)
    return folder


@pytest.fixture(scope="session")
def conversations(tmp_path_factory, examples, talk_turns):
    """The example conversation as a data directory."""
    folder = tmp_path_factory.mktemp("conversations")
    files = {"conversation": str(examples / "conversation.opus")}
    DataDirectory(files, turns={"conversation": talk_turns.turns}).write(folder)
    return folder


@pytest.fixture(scope="session")
def storage(tmp_path_factory):
    from talklab.dump import Storage

    return Storage(dump=tmp_path_factory.mktemp("dump"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `talkover ARGUMENTS` in this process and in `tmp_path`, check its exit status, and give what it printed."""
    import torch

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()
    yield run
    torch.set_num_threads(threads)
    torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def warm(tmp_path_factory):
    """A value for PATH, on which `talkover` and `python` start at once: see warm.py."""
    folder, script = tmp_path_factory.mktemp("bin"), str(Path(__file__).with_name("warm.py"))
    address = folder / "socket"
    run = shlex.join([sys.executable, "-ISB", script, "run", str(address)])
    programs = {
        "talkover": f'exec {run} -m talkover "$@"',
        "python": f'[ "$1" = -c ] && exec {shlex.quote(sys.executable)} "$@"; exec {run} "$@"',
    }
    for name, text in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    with subprocess.Popen([sys.executable, script, "serve", address], stdin=subprocess.PIPE) as server:
        while not address.exists() and server.poll() is None:
            time.sleep(0.05)
        yield f"{folder}{os.pathsep}{os.environ['PATH']}"
        server.terminate()


@pytest.fixture
def shell(tmp_path, warm):
    """Run a bash script in `tmp_path`, check its exit status, and give what it printed."""

    def run(script, status=0):
        command, environment = ["bash", "-eo", "pipefail", "-c", script], os.environ | {"PATH": warm}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, cwd=tmp_path, env=environment, encoding="utf-8", check=False, **streams)
        assert done.returncode == status, done.stdout
        return done.stdout

    return run


class Example(NamedTuple):
    """One shell command or one block of Python in the docs."""

    page: str
    language: str
    text: str
    elsewhere: bool
    """Whether a test takes it from `documented`. test_docs.py and test_recipes.py run all others."""


@pytest.fixture(scope="session")
def manual():
    """Every example. A block that holds no data counts as commands, whatever its fence says."""
    tests = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    taken, found = re.findall(r'documented\(\s*"([^"]+)",\s*"([^"]+)"', tests), []
    for file in [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]:
        page = file.relative_to(ROOT).as_posix()
        for language, block in re.findall(r"^ *```(\w*)\n(.*?)^ *```", file.read_text("utf-8"), re.M | re.S):
            if language == "python":
                texts = [block]
            elif language in ("", "csv", "json", "yaml") and not re.search(r"talkover \w|run\.sh", block):
                texts = []
            else:
                language, texts = "sh", re.sub(r" +# .*|\\\n *", "", block).strip().splitlines()
            for text in texts:
                elsewhere = any(name == page and re.search(pattern, text) for name, pattern in taken)
                found.append(Example(page, language, text, elsewhere))
    return found


@pytest.fixture(scope="session")
def documented(manual):
    """A page's examples that match a pattern, one to a line. Write both as plain literals, for `manual` to find."""

    def find(page, pattern):
        texts = [example.text for example in manual if example.page == page and re.search(pattern, example.text)]
        assert texts, f"{page} has no example with {pattern}"
        return "\n".join(texts)

    return find
