"""Batches that depend on nothing but the seed and the step.

A resumed run therefore sees what an unbroken one would, and several processes together see what one would.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch.utils.data import Dataset, Sampler, default_collate

from talkbase.errors import TalkoverError
from talklab.training.task import Example


@dataclass
class Batches(Dataset):
    """The batch of each step. `share` holds the places in it that are this process's."""

    examples: Callable[[np.random.Generator], Example]
    seed: int
    share: range

    def __getitem__(self, step: int) -> Any:
        try:
            return default_collate([self.examples(np.random.default_rng([self.seed, step, i])) for i in self.share])
        except TalkoverError as error:  # a worker's own exceptions arrive wrapped in their traceback
            return {"error": error}


def fixed_batches(examples: Callable[[np.random.Generator], Example], count: int, size: int = 8) -> list[Any]:
    """That many examples to validate on, the same in every run."""
    made = [examples(np.random.default_rng(number)) for number in range(count)]
    return [default_collate(made[first : first + size]) for first in range(0, count, size)]


class Steps(Sampler[int]):
    """An epoch's steps, from the one that `current` gives."""

    def __init__(self, current: Callable[[], int], count: int) -> None:
        self.current, self.count = current, count

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        first = self.current()
        return iter(range(first, first + self.count))
