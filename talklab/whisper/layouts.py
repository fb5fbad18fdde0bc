"""The two layouts in which Whisper models are published: that of `transformers`, and that of CTranslate2."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import torch
from safetensors import safe_open
from torch import Tensor

from talklab import hub

UNTIED = "embeddings"
"""The name of the tokens' input rows, in a model whose output layer has others."""

_FROM_TRANSFORMERS = {
    "self_attn.out_proj": "join",
    "self_attn_layer_norm": "attention_norm",
    "encoder_attn.q_proj": "ask",
    "encoder_attn.out_proj": "gather",
    "encoder_attn_layer_norm": "listening_norm",
    "final_layer_norm": "dense_norm",
    "fc1": "widen",
    "fc2": "narrow",
    "layer_norm": "norm",
    "embed_positions.weight": "positions",
    "embed_tokens": "vocabulary",
}
_JOINED = {"split": ("self_attn", "qkv"), "recall": ("encoder_attn", "kv")}
_FROM_CTRANSLATE2 = {
    "self_attention.linear_0": "split",
    "self_attention.linear_1": "join",
    "self_attention.layer_norm": "attention_norm",
    "attention.linear_0": "ask",
    "attention.linear_1": "recall",
    "attention.linear_2": "gather",
    "attention.layer_norm": "listening_norm",
    "ffn.layer_norm": "dense_norm",
    "ffn.linear_0": "widen",
    "ffn.linear_1": "narrow",
    "layer_norm": "norm",
    "layer_": "layers.",
    "gamma": "weight",
    "beta": "bias",
    "position_encodings.encodings": "positions",
    "embeddings": "vocabulary",
}
_BINARY_VERSION = 6
_TYPES = (torch.float32, torch.int8, torch.int16, torch.int32, torch.float16, torch.bfloat16)


def is_ctranslate2(source: str) -> bool:
    return Path(source, "model.bin").is_file()


def weights(source: str, part: str) -> tuple[dict[str, Tensor], int]:
    """The half-precision weights of the `encoder` or `decoder` under our names, and its number of heads."""
    state, heads, output = (_ctranslate2 if is_ctranslate2(source) else _transformers)(source, part)
    if part == "decoder" and output is not None and not torch.equal(output, state["vocabulary.weight"]):
        state |= {UNTIED: state["vocabulary.weight"], "vocabulary.weight": output}
    return state, heads


def decoding(source: str) -> dict[str, list[Any]]:
    """The tokens that are `never` chosen, those that are `not_first`, and the (layer, head) `aligners`."""
    bare = is_ctranslate2(source) and not Path(source, "config.json").exists()
    config = {} if bare else _json(source, "config.json" if is_ctranslate2(source) else "generation_config.json")
    keys = {
        "never": ("suppress_tokens", "suppress_ids"),
        "not_first": ("begin_suppress_tokens", "suppress_ids_begin"),
        "aligners": ("alignment_heads", "alignment_heads"),
    }
    return {ours: config.get(theirs[is_ctranslate2(source)]) or [] for ours, theirs in keys.items()}


def _transformers(source: str, part: str) -> tuple[dict[str, Tensor], int, Tensor | None]:
    heads = _json(source, "config.json")[f"{part}_attention_heads"]
    with safe_open(hub.fetch(source, "model.safetensors"), "pt") as file:
        names = {key: re.fullmatch(rf"(?:model\.)?{part}\.(.*)", key) for key in file.keys()}  # noqa: SIM118
        state = {_renamed(name[1], _FROM_TRANSFORMERS): file.get_tensor(k).half() for k, name in names.items() if name}
        output = file.get_tensor("proj_out.weight").half() if "proj_out.weight" in names else None
    for ours, (theirs, parts) in _JOINED.items():
        for prefix in [name.removesuffix("v_proj.bias") for name in state if name.endswith(f"{theirs}.v_proj.bias")]:
            state[f"{prefix}k_proj.bias"] = torch.zeros_like(state[f"{prefix}v_proj.bias"])
            for kind in ("weight", "bias"):
                joined = torch.cat([state.pop(f"{prefix}{one}_proj.{kind}") for one in parts])
                state[prefix.replace(theirs, ours) + kind] = joined
    return state, heads, output


def _ctranslate2(source: str, part: str) -> tuple[dict[str, Tensor], int, Tensor | None]:
    with Path(source, "model.bin").open("rb") as file:
        stored = {name.removeprefix(f"{part}."): t for name, t in _variables(file).items() if name.startswith(part)}
    state = {}
    for name, tensor in stored.items():
        if tensor.ndim and not name.endswith("_scale"):
            scale = stored.get(f"{name}_scale", torch.ones(1)).reshape(-1, *[1] * (tensor.ndim - 1))
            state[_renamed(name, _FROM_CTRANSLATE2)] = (tensor / scale).half()
    output = state.pop("projection.weight", None)
    return state, int(stored["num_heads"]), output


def _variables(file: BinaryIO) -> dict[str, Tensor]:
    """Those in a `model.bin`, which its library only writes and runs."""

    def number(size: int) -> int:
        return int.from_bytes(file.read(size), "little")

    def text() -> str:
        return file.read(number(2))[:-1].decode().replace("/", ".")

    if number(4) != _BINARY_VERSION or text() != "WhisperSpec":
        raise ValueError(f"model.bin is not of a Whisper model in version {_BINARY_VERSION} of CTranslate2's format")
    variables, _revision = {}, number(4)
    for _ in range(number(4)):
        name, shape, kind = text(), [number(4) for _ in range(number(1))], dict(enumerate(_TYPES))[number(1)]
        variables[name] = torch.frombuffer(bytearray(file.read(number(4))), dtype=kind).reshape(shape)
    return variables | {alias: variables[name] for alias, name in [(text(), text()) for _ in range(number(4))]}


def _json(source: str, name: str) -> dict[str, Any]:
    return json.loads(hub.fetch(source, name).read_bytes())


def _renamed(name: str, ours: Mapping[str, str]) -> str:
    return re.sub("|".join(map(re.escape, ours)), lambda found: ours[found[0]], name)
