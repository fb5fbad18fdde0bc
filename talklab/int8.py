"""Layers that multiply in 8-bit integers, for inference on a CPU. torch is dropping its own, so ONNX Runtime runs them.

An item's result does not depend on the other items of its batch.
"""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from talklab.runtime import Session, session

Module = TypeVar("Module", bound=nn.Module)

_LARGEST = 63  # of a weight; with a bit more, the sum of two products overflows on processors without VNNI
_ROWS = 128  # at once, so that all steps find them in the cache
_TYPES = {"float32": 1, "uint8": 2, "int8": 3}
_OURS = {"MatMulIntegerToFloat", "DynamicQuantizeLSTM"}  # the runtime's own operators


def quantize(module: Module, *names: str) -> Module:
    """Replace the linear layers and LSTMs of these `names`, or else all, if `module` is on a CPU.

    It can then no longer learn or be saved.
    """
    for name in names or [name for name, _ in module.named_modules()]:
        layer = module.get_submodule(name)
        if isinstance(layer, nn.Linear | nn.LSTM) and next(layer.parameters()).is_cpu:
            module.set_submodule(name, Linear(layer) if isinstance(layer, nn.Linear) else Lstm(layer))
    return module


class Linear(nn.Module):
    """Each row of the input has a scale of its own, since a few of Whisper's frames are far louder than the rest."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights, scales = _rounded(layer.weight)
        bias = torch.zeros(len(scales)) if layer.bias is None else layer.bias
        nodes = [
            _node("Abs", "x", "size"),
            _node("ReduceMax", "size", "peak", axes=[1]),
            _node("Div", "x peak", "unit"),  # a row of zeros gets any levels, and its peak makes them zeros again
            _node("QuantizeLinear", "unit step middle", "levels"),
            _node("MatMulIntegerToFloat", "levels weights step scales middle", "product"),
            _node("Mul", "product peak", "scaled"),
            _node("Add", "scaled bias", "y"),
        ]
        constants = {"step": np.float32(1 / 127), "middle": np.uint8(128)}
        self._session = _graph(nodes, weights=weights, scales=scales, bias=bias.detach().float(), **constants)

    def forward(self, inputs: Tensor) -> Tensor:
        array = inputs.detach().numpy()
        rows, run = array.reshape(-1, array.shape[-1]), self._session.run
        parts = [run(["y"], {"x": rows[first : first + _ROWS]})[0] for first in range(0, len(rows), _ROWS)]
        return torch.from_numpy((np.concatenate(parts) if parts[1:] else parts[0]).reshape(*array.shape[:-1], -1))


class Lstm(nn.Module):
    """For (batch, frame, feature) inputs, from a state of zeros. It gives no final state."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        directions = ["", "_reverse"][: 1 + lstm.bidirectional]

        def gates(name: str) -> Tensor:
            """torch orders them input, forget, cell, output; ONNX input, output, forget, cell."""
            stacked = torch.stack([getattr(lstm, name + direction).detach() for direction in directions])
            return stacked.unflatten(1, (4, -1))[:, [0, 3, 1, 2]].flatten(1, 2)

        def layer(number: int) -> Session:
            (w, w_scales), (r, r_scales) = (_rounded(gates(f"weight_{kind}_l{number}")) for kind in ("ih", "hh"))
            bias = torch.cat([gates(f"bias_{kind}_l{number}") for kind in ("ih", "hh")], 1)
            inputs = "x w r bias - - - - w_scales zeros r_scales zeros"
            direction = "bidirectional" if lstm.bidirectional else "forward"
            node = _node("DynamicQuantizeLSTM", inputs, "y", hidden_size=lstm.hidden_size, direction=direction)
            zeros = np.zeros(w_scales.shape, np.int8)
            return _graph([node], w=w, r=r, bias=bias, w_scales=w_scales, r_scales=r_scales, zeros=zeros)

        self._layers = [layer(number) for number in range(lstm.num_layers)]

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        outputs = []
        for frames in inputs.detach().numpy():  # the runtime would give a batch one scale, and be no faster
            for layer in self._layers:
                frames = layer.run(None, {"x": frames[:, None]})[0].reshape(len(frames), -1)
            outputs.append(frames)
        return torch.from_numpy(np.stack(outputs)), None


def _rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """(..., output, input) to (..., input, output) integers, and their (..., output) scales."""
    integers, scales = [], []
    for part in weights.detach().split(8 * _ROWS, -2):  # a whole vocabulary in floats would take hundreds of MB
        scales.append(part.abs().amax(-1).float().clamp(min=1e-12) / _LARGEST)
        integers.append((part / scales[-1][..., None]).round_().to(torch.int8).mT)
    return torch.cat(integers, -1), torch.cat(scales, -1)


def _node(operator: str, inputs: str, output: str, **attributes: int | str | list[int]) -> dict[str, Any]:
    """Blanks part the names of the inputs, and `-` stands for one that is left out."""
    fields: dict[type, tuple[str, str]] = {int: ("i", "INT"), bytes: ("s", "STRING"), list: ("ints", "INTS")}
    values = {name: value.encode() if isinstance(value, str) else value for name, value in attributes.items()}
    return {
        "op_type": operator,
        "domain": "com.microsoft" if operator in _OURS else "",
        "input": [name.strip("-") for name in inputs.split()],
        "output": [output],
        "attribute": [{"name": k, fields[type(v)][0]: v, "type": fields[type(v)][1]} for k, v in values.items()],
    }


def _graph(nodes: list[dict[str, Any]], **constants: Any) -> Session:
    """From the floats `x` to the floats `y`."""
    arrays = {name: np.asarray(constant) for name, constant in constants.items()}
    stored = [
        {"name": name, "dims": array.shape, "data_type": _TYPES[array.dtype.name], "raw_data": array.tobytes()}
        for name, array in arrays.items()
    ]
    x, y = ([{"name": name, "type": {"tensor_type": {"elem_type": _TYPES["float32"]}}}] for name in "xy")
    graph = {"name": "layer", "node": nodes, "initializer": stored, "input": x, "output": y}
    versions = [{"version": 17}, {"domain": "com.microsoft", "version": 1}]
    return session(_model_message()(ir_version=8, opset_import=versions, graph=graph).SerializeToString())


@cache
def _model_message() -> Any:
    """ONNX's class of models, without the rest of that package, which takes most of a second to import."""
    package = find_spec("onnx")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))["ModelProto"]
