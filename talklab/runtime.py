"""ONNX Runtime, kept from reporting to its makers."""

from pathlib import Path
from typing import TypeAlias

import onnxruntime

onnxruntime.disable_telemetry_events()  # for older builds on Windows, and a program that imported it first

Session: TypeAlias = onnxruntime.InferenceSession


def session(model: Path | bytes, threads: int = 1, cuda: bool = False) -> Session:
    """With `cuda`, on a GPU if this build of the runtime can."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # or each keeps the memory of its largest input
    wanted = ["CUDAExecutionProvider"] * cuda + ["CPUExecutionProvider"]
    return Session(model, options, [name for name in wanted if name in onnxruntime.get_available_providers()])
