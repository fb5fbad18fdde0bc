"""The hub's segmentation model: band-pass filters, convolutions and a BLSTM with a powerset head."""

from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from eend.layers.heads import Powerset
from eend.network import Network
from talkbase.errors import ModelError
from talkbase.signal import RATE
from talklab import hub, int8

HUB_MODEL = "onnx-community/pyannote-segmentation-3.0"


class SincLstm(Network):
    """Up to three speakers in ten seconds, two at once."""

    frame_step = 270 / RATE
    frame_offset = 495 / RATE

    def __init__(self) -> None:
        super().__init__()
        self.input_norm = nn.GroupNorm(1, 1)
        self.convolutions = nn.ModuleList(
            [nn.Conv1d(1, 80, 251, stride=10, bias=False), nn.Conv1d(80, 60, 5), nn.Conv1d(60, 60, 5)]
        )
        self.norms = nn.ModuleList(nn.GroupNorm(width, width) for width in (80, 60, 60))
        self.lstm = nn.LSTM(60, 128, num_layers=4, bidirectional=True, batch_first=True)
        self.dense = nn.Sequential(nn.Linear(256, 128), nn.LeakyReLU(), nn.Linear(128, 128), nn.LeakyReLU())
        self.head = Powerset(128, speakers=3)

    def _front_end(self, waveforms: Tensor) -> Tensor:
        """(batch, sample) to (batch, frame, feature)."""
        hidden = self.input_norm(waveforms[:, None])
        for layer, (convolution, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            hidden = convolution(hidden)
            hidden = functional.leaky_relu_(norm(functional.max_pool1d(hidden if layer else hidden.abs_(), 3)))
        return hidden.transpose(1, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        # On a CPU, one window's filter outputs fit the cache, while the LSTM gains from a large batch.
        parts = waveforms.split(1 if waveforms.is_cpu else len(waveforms))
        hidden = torch.cat([self._front_end(part) for part in parts])
        with torch.autocast(hidden.device.type, enabled=False):  # most CPUs have no LSTM in half precision
            return self.dense(self.lstm(hidden.float())[0])

    def for_inference(self) -> Self:
        return int8.quantize(self, "lstm")

    @classmethod
    def pretrained(cls, source: str = HUB_MODEL) -> "SincLstm":
        """Load the ONNX export that a hub repository or a copy of it holds."""

        def convert(folder: Path) -> None:
            save_file(_read_onnx(hub.fetch(source, "onnx/model.onnx")), folder / "model.safetensors")

        model, state = cls(), load_file(hub.converted(source, "sinc-lstm", convert) / "model.safetensors")
        # The export has its three last layers in one row, of which the third is our head.
        model.load_state_dict({k.replace("head.", "dense.").replace("dense.4", "head.linear"): state[k] for k in state})
        return model.eval()


def _read_onnx(path: Path) -> dict[str, Tensor]:
    """The weights of the exported graph, in torch's layout."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        graph = onnx.load(path).graph
        stored = {item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in graph.initializer}
        state = {"convolutions.0.weight": stored["/sincnet/conv1d.0/Concat_2_output_0"]}
        modules = {"input_norm": "wav_norm1d", "convolutions.1": "conv1d.1", "convolutions.2": "conv1d.2"}
        for ours, theirs in (modules | {f"norms.{layer}": f"norm1d.{layer}" for layer in range(3)}).items():
            state |= {f"{ours}.{part}": stored[f"sincnet.{theirs}.{part}"] for part in ("weight", "bias")}
        products = [node for node in graph.node if node.op_type == "MatMul"]
        for index, node, name in zip((0, 2, 4), products, ("linear.0", "linear.1", "classifier"), strict=True):
            state |= {f"head.{index}.weight": stored[node.input[1]].T, f"head.{index}.bias": stored[f"{name}.bias"]}
        for layer, node in enumerate(node for node in graph.node if node.op_type == "LSTM"):
            weights, recurrent, biases = (stored[name] for name in node.input[1:4])
            parts = (weights, recurrent, *biases.chunk(2, dim=1))
            for name, part in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), parts, strict=True):
                # ONNX orders the gates input, output, forget, cell; torch input, forget, cell, output.
                forward, backward = part.unflatten(1, (4, -1))[:, [0, 2, 3, 1]].flatten(1, 2)
                state |= {f"lstm.{name}_l{layer}": forward, f"lstm.{name}_l{layer}_reverse": backward}
    except (DecodeError, KeyError, ValueError) as error:
        raise ModelError(f"{path}: not an export of {HUB_MODEL}: {error!r}") from error
    return {name: tensor.contiguous().clone() for name, tensor in state.items()}
