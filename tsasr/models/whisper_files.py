"""Whisper's files: converted once to CTranslate2's format, or taken as they are if in it already."""

import json
import shutil
import tempfile
from pathlib import Path

from talkbase.errors import ModelError
from talklab import hub

_SIZES = ("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo")
_FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def full_name(model: str) -> str:
    """A size such as `small` or `base.en` stands for OpenAI's model of that size."""
    size = model.removeprefix("whisper-")
    return f"openai/whisper-{size}" if size.removesuffix(".en") in _SIZES and not Path(model).is_dir() else model


def whisper_folder(source: str) -> Path:
    """The CTranslate2 folder for a hub repository or a local folder."""
    if Path(source, "model.bin").is_file():
        return hub.fetch(source, "tokenizer.json").parent

    def convert(folder: Path) -> None:
        original = [hub.fetch(source, name) for name in _FILES]
        if json.loads(original[0].read_bytes()).get("model_type") != "whisper":
            raise ModelError(f"{source}: not a Whisper model")

        from ctranslate2.converters import TransformersConverter

        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            converter = TransformersConverter(str(original[0].parent), copy_files=["tokenizer.json"])
            shutil.copytree(converter.convert(scratch, quantization="float16", force=True), folder, dirs_exist_ok=True)

    return hub.converted(source, "whisper", convert)
