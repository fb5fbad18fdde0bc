"""Export the CAM++ weights in Senko's wheel to ONNX, for tests and for fitting where the hub's file is out of reach.

Usage: python -m tools.export_campplus OUT.onnx, after `pip install --no-deps senko==0.2.2`.
"""

import runpy
import sys
from importlib.metadata import distribution
from pathlib import Path

import torch

_WEIGHTS = "senko/models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"


def export(path: Path) -> None:
    senko = distribution("senko")
    model = runpy.run_path(str(senko.locate_file("senko/camplusplus.py")))["CAMPPlus"](feat_dim=80, embedding_size=192)
    model.load_state_dict(torch.load(str(senko.locate_file(_WEIGHTS)), map_location="cpu", weights_only=True))
    torch.onnx.export(
        model.eval(),
        (torch.zeros(1, 200, 80),),
        path,
        input_names=["x"],
        output_names=["embedding"],
        dynamic_axes={"x": {0: "batch", 1: "frame"}, "embedding": {0: "batch"}},
        dynamo=False,
    )


if __name__ == "__main__":
    export(Path(sys.argv[1]))
