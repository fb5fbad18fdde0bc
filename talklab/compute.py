"""Where models run, and how their batches share the cores."""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from talkbase.errors import OptionError
from talkbase.machine import cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_GPU_BATCH_FACTOR = 8
_TURN = 1e-4  # seconds for which a thread may keep the GIL from another

_sharers: list[ExitStack] = []
_sharing = threading.Lock()


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Set the process up for the models' threads, until the last who asked for that is done.

    They need the GIL between any two operations. numpy's products are small here, and its idle threads would spin.
    """
    with _sharing:
        _sharers.append(stack := ExitStack())
        if len(_sharers) == 1:
            stack.enter_context(threadpool_limits(1, "blas"))
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_TURN)
    try:
        yield
    finally:
        with _sharing:
            _sharers.pop().close()


@dataclass(frozen=True)
class Compute:
    device: torch.device
    threads: int
    """For each job."""
    jobs: int = 1
    """How many recordings are worked on at once."""

    @classmethod
    def choose(cls, device: str = "auto", threads: int | None = None, jobs: int = 1) -> "Compute":
        """`auto` takes a GPU where there is one. The threads, by default one per core, are shared by up to `jobs`."""
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        kind, _, index = device.partition(":")
        if device != "cpu" and (kind != "cuda" or not (index or "0").isdecimal()):
            raise OptionError(f"unknown device {device!r}: use auto, cpu, cuda or cuda:N")
        if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
            raise OptionError(f"device {device!r} is not available: torch sees {torch.cuda.device_count()} GPUs")
        threads = threads or cores()
        jobs = max(count for count in range(1, min(jobs, threads) + 1) if threads % count <= threads // 8)
        return cls(torch.device(device), threads // jobs, jobs)

    @property
    def workers(self) -> int:
        """How many batches run at once."""
        return self.threads if self.device.type == "cpu" else 1

    def at_once(self, size: int) -> int:
        """How many items keep every worker busy, in batches of `size` on a CPU and of more on a GPU."""
        return size * (self.threads if self.device.type == "cpu" else _GPU_BATCH_FACTOR)

    def batches(self, items: NDArray[np.intp], size: int) -> list[NDArray[np.intp]]:
        """Split `items` evenly into batches of up to that size, so that no worker idles."""
        count = min(len(items), self.workers * math.ceil(len(items) / self.at_once(size)))
        return np.array_split(items, count) if count else []

    def map(self, function: Callable[[Item], Result], batches: Sequence[Item]) -> list[Result]:
        """Run inference on each batch, on one core each: these small models gain little from threads within one."""
        before = torch.get_num_threads()
        pool = ThreadPoolExecutor(self.workers, initializer=torch.set_num_threads, initargs=(1,))
        try:
            return list(pool.map(torch.inference_mode()(function), batches))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(before)
