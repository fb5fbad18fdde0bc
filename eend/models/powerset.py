"""Sets of simultaneous speakers as the classes of one softmax (Plaquet and Bredin, 2023)."""

from itertools import combinations

import torch
from torch import Tensor


def powerset_members(speakers: int, at_once: int) -> Tensor:
    """(class, speaker), 1 where the speaker belongs to the class. Smaller sets come first."""
    sets = [chosen for size in range(at_once + 1) for chosen in combinations(range(speakers), size)]
    return torch.tensor([[float(speaker in chosen) for speaker in range(speakers)] for chosen in sets])
