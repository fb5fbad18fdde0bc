import numpy as np
import pytest

from talkbase.errors import ModelError
from talklab import checkpoint, hub
from talklab.checkpoint import Checkpoint


def test_a_version_1_checkpoint_opens(tmp_path):
    header = (
        rb'{"__metadata__":{"talkover":"{\"format\": 1, \"config\": {\"encoder\": \"ge2e\"}}"},'
        rb'"bias":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}}'
    )
    (tmp_path / "a").write_bytes(len(header).to_bytes(8, "little") + header + b"\x00\x3c\x00\xc1")
    found = Checkpoint.read(tmp_path / "a")
    assert found.config == {"encoder": "ge2e"}
    assert found.arrays["bias"].tolist() == [1.0, -2.5]


def test_a_newer_checkpoint_and_a_foreign_file_are_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "FORMAT", 99)
        Checkpoint({}, {"a": np.ones(1)}).write(tmp_path / "new")
    with pytest.raises(ModelError, match="format 99"):
        Checkpoint.read(tmp_path / "new")
    (tmp_path / "text").write_text("hello")
    with pytest.raises(ModelError, match="not a Talkover checkpoint"):
        Checkpoint.read(tmp_path / "text")


def test_a_model_is_converted_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("TALKOVER_CACHE", str(tmp_path / "cache"))
    (model := tmp_path / "model").mkdir()
    calls = []

    def convert(folder):
        calls.append(folder)
        (folder / "out").write_text((model / "in").read_text())

    with pytest.raises(FileNotFoundError):
        hub.converted(str(model), "toy", convert)
    for text in ("one", "three"):
        (model / "in").write_text(text)
        assert [(hub.converted(str(model), "toy", convert) / "out").read_text() for _ in range(2)] == [text] * 2
    assert len(calls) == 3


def test_a_folder_without_the_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"has no model\.onnx"):
        hub.fetch(str(tmp_path), "model.onnx")
