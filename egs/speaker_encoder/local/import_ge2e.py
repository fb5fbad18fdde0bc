"""Write the GE2E weights in Resemblyzer's wheel as a checkpoint: `import_ge2e.py WHEEL CHECKPOINT`."""

import io
import sys
import zipfile
from pathlib import Path

import torch

from talklab.speakers.ge2e import BANDS, Ge2e

wheel, checkpoint = map(Path, sys.argv[1:])
stored = io.BytesIO(zipfile.ZipFile(wheel).read("resemblyzer/pretrained.pt"))
original = torch.load(stored, map_location="cpu", weights_only=True)["model_state"]
# It has no input of logarithms, and embeds the last state alone, so the weights of the rest start from zero.
original["lstm.weight_ih_l0"] = torch.nn.functional.pad(original["lstm.weight_ih_l0"], (0, BANDS))
encoder = Ge2e()
for index, layer in enumerate(encoder.layers):
    layer.load_state_dict({name: original[f"lstm.{name[:-1]}{index}"] for name in layer.state_dict()})
weight = original["linear.weight"]
weight = torch.nn.functional.pad(weight, (Ge2e.dimension - weight.shape[1], 0))
encoder.embedding.load_state_dict({"weight": weight, "bias": original["linear.bias"]})
encoder.checkpoint().write(checkpoint)
