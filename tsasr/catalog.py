"""The recognizer that a name or a folder stands for."""

import shutil
from pathlib import Path

from talklab import hub
from talklab.compute import Compute
from tsasr.models.recognizer import Recognizer


def load_recognizer(source: str, compute: Compute, nbest: int = 1) -> Recognizer:
    """With an `nbest` above 1 it searches for that many readings, and gives words their alternatives."""
    if _is_ctc(source):
        from tsasr.models.ctc import Ctc

        return Ctc(source, compute, nbest)
    from tsasr.models.whisper import Whisper

    return Whisper(source, compute, nbest)


def _is_ctc(source: str) -> bool:
    def keep_config(folder: Path) -> None:
        shutil.copy(hub.fetch(source, "config.json"), folder / "config.json")

    if Path(source, "model.bin").is_file() or ("whisper" in source.lower() and not Path(source).exists()):
        return False
    return b'ForCTC"' in (hub.converted(source, "config", keep_config) / "config.json").read_bytes()
