import os
from pathlib import Path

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
    return Path(__file__).parents[1] / "examples"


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
