import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from talkbase.corpora import prepare_corpus
from talkbase.kaldi import DataDirectory


@pytest.fixture(scope="session")
def stand_ins():
    """The layout writers of the CALLHOME recipe."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "egs/callhome/local/stand_ins.py")))


@pytest.fixture
def root(tmp_path):
    """A folder whose name a shell would take apart."""
    folder = tmp_path / "Zoë's $discs (1)"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def tones():
    """One second at 8 kHz, with a channel for each frequency."""
    return lambda *hertz: (0.3 * np.sin(2 * np.pi * np.outer(hertz, np.arange(8000)) / 8000)).astype(np.float32)


@pytest.fixture(scope="session")
def heard():
    """The frequency in each channel of a recording that `tones` made."""

    def frequencies(directory, id):
        samples = np.concatenate(list(directory.recording(id).blocks(8000)), axis=1)
        return np.abs(np.fft.rfft(samples)).argmax(axis=1).tolist()

    return frequencies


@pytest.fixture
def calls(stand_ins, tones):
    """Ten calls, in which each speaker's number is also the frequency of that speaker's side."""
    return [stand_ins.Call((pin, pin + 50), tones(pin, pin + 50)) for pin in range(1000, 2000, 100)]


@pytest.fixture
def prepared(tmp_path):
    """A corpus's data directories, after writing and reading them."""

    def prepare(name, *sources):
        parts = prepare_corpus(name, sources)
        for part, directory in parts.items():
            directory.write(tmp_path / "data" / part)
        return {part: DataDirectory.read(tmp_path / "data" / part) for part in parts}

    return prepare


@pytest.fixture(scope="session")
def as_on_windows():
    """Give a copy upper-case names, and its tables a BOM, CRLF and blank lines."""

    def convert(folder):
        for path in sorted(folder.rglob("*"), reverse=True):
            if path.is_file() and path.suffix != ".sph":
                path.write_text("\n" + path.read_text().replace("\n", "\n\n"), "utf-8-sig", newline="\r\n")
            path.rename(path.with_name(path.name.upper()))

    return convert
