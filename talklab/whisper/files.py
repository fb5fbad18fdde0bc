"""A published Whisper model, converted once to our modules."""

import json
from pathlib import Path
from typing import ClassVar, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from talkbase.errors import ModelError
from talklab import hub, int8
from talklab.whisper import layouts

_NAMES = ("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo")


def full_name(model: str) -> str:
    """A size such as `small` or `base.en` stands for OpenAI's model of that size."""
    size = model.removeprefix("whisper-")
    return f"openai/whisper-{size}" if size.removesuffix(".en") in _NAMES and not Path(model).is_dir() else model


class Part(nn.Module):
    """The encoder or the decoder. A `source` is a hub repository, or a folder in one of the `layouts`."""

    part: ClassVar[str]

    @classmethod
    def load(cls, source: str) -> Self:
        """Frozen, and exact."""
        return cls._stored(source).float()

    @classmethod
    def fast(cls, source: str, device: torch.device) -> Self:
        """For inference: in 8-bit integers on a CPU, and in half precision on a GPU."""
        stored = cls._stored(source)
        return int8.quantize(stored).float() if device.type == "cpu" else stored.to(device)

    @classmethod
    def folder(cls, source: str) -> Path:
        def convert(folder: Path) -> None:
            try:
                state, heads = layouts.weights(source, cls.part)
                sizes = _sizes(state, heads)
                cls.of(sizes, state)
                cls.convert_more(source, folder)
            except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
                raise ModelError(f"{source}: holds no Whisper {cls.part} ({error!r})") from error
            (folder / "sizes.json").write_text(json.dumps(sizes))
            save_file(state, folder / f"{cls.part}.safetensors")

        return hub.converted(source, f"whisper-{cls.part}", convert)

    @classmethod
    def convert_more(cls, source: str, folder: Path) -> None:
        """Store what else it needs."""

    @classmethod
    def _stored(cls, source: str) -> Self:
        folder = cls.folder(source)
        return cls.of(json.loads((folder / "sizes.json").read_bytes()), load_file(folder / f"{cls.part}.safetensors"))

    @classmethod
    def of(cls, sizes: list[int], state: dict[str, Tensor]) -> Self:
        with torch.device("meta"):
            module = cls(*sizes)
        module.load_state_dict(state, assign=True)
        return module.requires_grad_(False).eval()


def _sizes(state: dict[str, Tensor], heads: int) -> list[int]:
    """The arguments of either part. The first counts its inputs: bands, or tokens."""
    inputs = state["conv1.weight"].shape[1] if "conv1.weight" in state else len(state["vocabulary.weight"])
    layers = sum(name.endswith("widen.bias") for name in state)
    positions, width = state["positions"].shape
    return [inputs, width, layers, heads, len(state["layers.0.widen.bias"]), positions]
