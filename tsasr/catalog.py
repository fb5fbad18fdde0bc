"""The recognizer that a name or a folder stands for."""

import shutil
from pathlib import Path

from talklab import hub
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.whisper.layouts import is_ctranslate2
from tsasr.models.adapters import shipped_adapters
from tsasr.models.recognizer import Recognizer

ESPNET = "espnet:"


def load_recognizer(source: str, compute: Compute, nbest: int = 1) -> Recognizer:
    """With an `nbest` above 1 it searches for that many readings, and gives words their alternatives.

    `source` is a Whisper or CTC model by hub name or folder, a checkpoint of `talkover train tsasr` or `acoustic`, or
    `espnet:` and a weights file.
    """
    if source.startswith(ESPNET):
        from tsasr.models.espnet import Espnet

        return Espnet(Path(source.removeprefix(ESPNET)), compute, nbest)
    if Path(source).is_file():
        return _trained(Path(source), compute, nbest)
    if _is_ctc(source):
        from tsasr.models.ctc import Ctc

        return Ctc(source, compute, nbest)
    from tsasr.models.whisper import Whisper

    return Whisper(source, compute, nbest, shipped_adapters(source))


def _trained(path: Path, compute: Compute, nbest: int) -> Recognizer:
    checkpoint = Checkpoint.read(path, "tsasr", "acoustic")
    if checkpoint.config.get("task") == "acoustic":
        from tsasr.models.acoustic_recognizer import AcousticRecognizer

        return AcousticRecognizer(checkpoint, compute, nbest)
    from tsasr.models.whisper import Whisper

    return Whisper(checkpoint.config["model"], compute, nbest, path)


def _is_ctc(source: str) -> bool:
    def keep_config(folder: Path) -> None:
        shutil.copy(hub.fetch(source, "config.json"), folder / "config.json")

    if is_ctranslate2(source) or ("whisper" in source.lower() and not Path(source).exists()):
        return False
    return b'ForCTC"' in (hub.converted(source, "config", keep_config) / "config.json").read_bytes()
