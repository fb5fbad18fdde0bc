"""A worker's side. Arguments come pickled, so that the scheduler, which unpacks every task, loads no torch."""

import logging
import pickle
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from os.path import exists
from typing import TYPE_CHECKING

from distributed import get_worker

from talkbase.errors import TalkoverError
from talkover.cli.progress import logging_to
from talkover.cluster.order import Order, Report

if TYPE_CHECKING:
    from talkover.batch.tasks import Task

_NEWS = 0.5  # seconds between two reports of progress
_ALONE = threading.Lock()  # the current folder and the loggers are the whole process's, and runs may share a worker


def prepare(packed: bytes) -> Report:
    """Make sure that the files are in sight, and load the models."""
    order: Order = pickle.loads(packed)
    for path in (order.current, order.flag, *(order.current / probe for probe in order.probes)):
        if not exists(path):  # noqa: PTH110  # unlike pathlib's, it raises nothing
            unseen = order.scratch.parent if path == order.flag else path
            raise TalkoverError(f"does not see {unseen}; all machines need the same files under the same paths")
    with _serving(order) as report:
        try:
            _task(packed)
        except TalkoverError as error:
            report.error = error
    return report


def complete(packed: bytes, packed_recording: bytes, number: int) -> Report:
    """Do one recording. The share that is done goes to the run's topic, with its `number`."""
    from talklab.compute import sharing_cores
    from talkover.batch.runner import attempt

    order: Order = pickle.loads(packed)
    worker, shares, told = get_worker(), list[float](), time.monotonic()

    def advance(share: float) -> None:
        nonlocal told
        shares.append(share)
        if time.monotonic() - told > _NEWS:
            told = time.monotonic()
            if not order.flag.exists():
                raise CancelledError
            worker.log_event(order.id, (number, float(sum(shares))))

    with _serving(order) as report, suppress(CancelledError), sharing_cores():
        report.outcome = attempt(_task(packed), pickle.loads(packed_recording), advance)
    return report


def own_device(device: str, number: int, gpus: int) -> str:
    """Workers take a machine's GPUs in turn, unless the user chose one."""
    return f"cuda:{number % gpus}" if gpus > 1 and device in ("auto", "cuda") else device


@lru_cache(maxsize=1)
def _task(packed: bytes) -> "Task":
    import torch

    from talkover.pipeline import Pipeline

    order: Order = pickle.loads(packed)
    worker, device = get_worker(), order.options.device
    threads = min(order.options.threads or worker.state.nthreads, worker.state.nthreads)
    if order.local:
        device = own_device(device, int(worker.name), torch.cuda.device_count())
    torch.set_num_threads(threads)
    task = order.make_task(Pipeline.of(replace(order.options, device=device, threads=threads)), scratch=order.scratch)
    task.load()
    return task


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.report = Report()

    def emit(self, record: logging.LogRecord) -> None:
        self.report.lines.append((record.levelno, record.getMessage()))


@contextmanager
def _serving(order: Order) -> Iterator[Report]:
    collector = _Collector()
    with _ALONE, chdir(order.current), logging_to(collector):
        yield collector.report
