"""From frame embeddings to speakers, with the loss that suits each way.

Embeddings are (batch, frame, width). Labels are (batch, frame, speaker), with those who talk most first, and with
any number of columns. Talkers for whom a head has no output are left out of its loss.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import combinations
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from talklab.pit import best_order, pit

HeadKind = Literal["sigmoid", "powerset", "attractors"]

_FORBIDDEN = 1e4  # the cost of a pairing that must not be chosen


class Head(nn.Module, ABC):
    @abstractmethod
    def activity(self, embeddings: Tensor) -> Tensor:
        """(batch, frame, speaker) probabilities."""

    @abstractmethod
    def losses(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """Means over the batch."""


def cross_entropies(logits: Tensor, labels: Tensor) -> Tensor:
    """(batch, output, reference): the mean binary cross-entropy of each output against each reference."""
    with torch.autocast(logits.device.type, enabled=False):
        logits = logits.float()
        return functional.softplus(logits).mean(1)[..., None] - logits.mT @ labels / logits.shape[1]


def _columns(labels: Tensor, speakers: int) -> Tensor:
    return functional.pad(labels, (0, speakers - labels.shape[2]))


class Sigmoid(Head):
    """One output for each of a fixed number of speakers (Fujita and others, 2019)."""

    def __init__(self, width: int, speakers: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, speakers)

    def activity(self, embeddings: Tensor) -> Tensor:
        return self.linear(embeddings).sigmoid()

    def losses(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        return {"pit": pit(cross_entropies(self.linear(embeddings), _columns(labels, self.linear.out_features))).mean()}


class Powerset(Head):
    """Sets of up to two simultaneous speakers as the classes of one softmax (Plaquet and Bredin, 2023)."""

    members: Tensor
    """(class, speaker), 1 where the speaker belongs to the class. Smaller sets come first."""

    def __init__(self, width: int, speakers: int) -> None:
        super().__init__()
        sets = [chosen for size in range(3) for chosen in combinations(range(speakers), size)]
        members = torch.tensor([[float(speaker in chosen) for speaker in range(speakers)] for chosen in sets])
        self.register_buffer("members", members, persistent=False)
        self.linear = nn.Linear(width, len(sets))

    def activity(self, embeddings: Tensor) -> Tensor:
        return self.linear(embeddings).softmax(-1) @ self.members

    def losses(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """As in the paper, the speakers' own probabilities choose the order. Of three at once, any two are right."""
        chances = self.linear(embeddings).float().log_softmax(-1)
        labels = _columns(labels, self.members.shape[1])
        order = best_order(cross_entropies((chances.exp() @ self.members).float().logit(1e-6), labels))
        agreement = (2 * labels.gather(2, order[:, None].expand_as(labels)) - 1) @ self.members.T
        right = agreement == agreement.amax(2, keepdim=True)
        return {"pit": -chances.masked_fill(~right, -torch.inf).logsumexp(2).mean()}


class Attractors(Head):
    """An encoder-decoder that gives one attractor after another, until it says that no speaker is left.

    After Horiguchi and others (2020). `speakers` is only the most that it is asked for.
    """

    def __init__(self, width: int, speakers: int) -> None:
        super().__init__()
        self.speakers = speakers
        self.encoder, self.decoder = nn.LSTM(width, width, batch_first=True), nn.LSTM(1, width, batch_first=True)
        self.existence = nn.Linear(width, 1)

    def _attractors(self, embeddings: Tensor, count: int) -> Tensor:
        """(batch, count, width). The frames are read in random order; outside training, always in the same one."""
        order = torch.randperm(
            embeddings.shape[1], generator=None if self.training else torch.Generator().manual_seed(0)
        )
        with torch.autocast(embeddings.device.type, enabled=False):
            embeddings = embeddings.float()
            _, state = self.encoder(embeddings[:, order.to(embeddings.device)])
            return self.decoder(embeddings.new_zeros(len(embeddings), count, 1), state)[0]

    def activity(self, embeddings: Tensor) -> Tensor:
        attractors = self._attractors(embeddings, self.speakers)
        exists = (self.existence(attractors) > 0).cumprod(1).mT
        return ((embeddings @ attractors.mT).sigmoid() * exists)[..., : max(int(exists.sum(2).max()), 1)]

    def losses(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        labels = _columns(labels, self.speakers)
        counts = (labels.amax(1) > 0).sum(1, keepdim=True)
        places = torch.arange(self.speakers + 1, device=labels.device)
        exists, asked = places < counts, places <= counts
        attractors = self._attractors(embeddings, self.speakers + 1)
        real = exists[:, :-1]
        costs = cross_entropies(embeddings @ attractors[:, :-1].mT, labels)
        costs = costs.masked_fill(real[:, :, None] != real[:, None], _FORBIDDEN)
        counting = functional.binary_cross_entropy_with_logits(
            self.existence(attractors)[..., 0].float(), exists.float(), reduction="none"
        )
        return {
            "pit": ((pit(costs) * real).sum(1) / counts[:, 0].clamp(min=1)).mean(),
            "existence": ((counting * asked).sum(1) / asked.sum(1)).mean(),
        }


def output_head(kind: HeadKind, width: int, speakers: int) -> Head:
    kinds: dict[str, Callable[[int, int], Head]] = {"sigmoid": Sigmoid, "powerset": Powerset, "attractors": Attractors}
    return kinds[kind](width, speakers)
