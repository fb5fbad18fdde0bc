"""Working through a batch, several recordings at once, with a progress bar."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from rich.progress import Progress

from talkbase.audio import Recording
from talkbase.errors import InputError
from talklab.compute import sharing_cores
from talkover.batch.inputs import Input, find_inputs, joined
from talkover.batch.tasks import Task
from talkover.hearing import Advance
from talkover.options import Options
from talkover.pipeline import Pipeline

log = logging.getLogger(__name__)

Outcome = Literal["written", "current", "failed"]

_MOST_JOBS = 8  # each holds its own recording's working memory


@dataclass
class Tally:
    written: int = 0
    current: int = 0
    failed: int = 0

    def count(self, outcome: Outcome) -> None:
        vars(self)[outcome] += 1


def attempt(task: Task, recording: Recording, advance: Advance) -> Outcome:
    """Write what one recording lacks, and log how that went."""
    try:
        if not task.complete(recording, advance):
            return "current"
        log.info("%s: done", recording.source)
        return "written"
    except InputError as error:
        log.error("%s", error)
    except CancelledError:
        raise
    except Exception as error:  # a full disk, or too little memory, may spare the next recording
        log.error("%s: %s: %s", recording.source, type(error).__name__, error)
    return "failed"


@dataclass(frozen=True)
class Batch:
    make_task: "partial[Task]"
    options: Options
    items: Sequence[tuple[Input, int]]
    """Each input with its size, the largest first."""
    tally: Tally
    progress: Progress
    advance: Callable[[float], None]
    """Moves the bar on by a size."""

    @property
    def folder(self) -> Path:
        return self.make_task.keywords["folder"]

    def work_here(self) -> None:
        """On threads of this process."""
        sizes, stop = [size for _, size in self.items], threading.Event()
        # With no more jobs than this, the largest recording does not keep the others' cores waiting.
        jobs = min(_MOST_JOBS, max(round(sum(sizes) / max(sizes, default=1)), 1))
        task = self.make_task(Pipeline.of(self.options, jobs))
        task.folder.mkdir(parents=True, exist_ok=True)

        def work(item: Input, size: int) -> Outcome:
            shown = [0.0]

            def advance(share: float) -> None:
                if stop.is_set():
                    raise CancelledError
                shown.append(share)
                self.advance(share * size)

            outcome = attempt(task, item.recording, advance)
            advance(1 - sum(shown))
            return outcome

        if self.items:
            task.load()
        pool = ThreadPoolExecutor(task.pipeline.models.compute.jobs)
        try:
            with self.progress, sharing_cores():
                for outcome in pool.map(work, (item for item, _ in self.items), sizes):
                    self.tally.count(outcome)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def run_batch(
    paths: Sequence[Path],
    make_task: "partial[Any]",
    options: Options,
    progress: Progress,
    allow_pipes: bool = False,
    join: str | None = None,
    work: Callable[[Batch], None] = Batch.work_here,
) -> Tally:
    """Write what is missing for each recording. One that fails is logged, and the rest go on.

    `make_task` is a kind of `Task` with all but its pipeline. `join` is the id of the one recording that all the
    files make.
    """
    tally = Tally()

    def fail(error: Exception) -> None:
        log.error("%s", error)
        tally.count("failed")

    inputs = find_inputs(paths, allow_pipes, fail)
    if join is not None:
        inputs = [] if tally.failed else [joined(inputs, join)]
    items = sorted(((item, item.size or 1) for item in inputs), key=lambda pair: -pair[1])
    bar = progress.add_task(cast(type[Task], make_task.func).doing, total=sum(size for _, size in items))
    work(Batch(make_task, options, items, tally, progress, partial(progress.advance, bar)))
    return tally
