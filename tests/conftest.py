import os
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import settings

from talkbase.audio import Recording
from talkbase.formats import read_diarizations
from talkbase.scoring.der import score_diarization

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
