"""Fitting the judge on the questions that clustering really asks it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor, nn

from eend.linking.groups import Floats, Groups, Indices, Total
from eend.linking.judge import Judge
from eend.linking.merging import Table, Verdict, agglomerate
from eend.linking.sorting import phrases, piece_clues, resort
from eend.pieces import Link, Pieces
from talklab.speakers.encoder import unit

Lesson = tuple[Floats, Floats, Floats]
"""(pair, clue), whether each pair is one person, and how much each matters."""

_COSINE = -7  # its place among the clues
_WIDTH = 32
_MEMBERS = 3
_SIGNS = [0] * 14 + [1, 1, -1, -1] + [1, 1, -1, 1] + [0] * 4  # of the traits, links, likenesses and norms


def membership(labels: Indices) -> csr_array:
    """(item, label), 1 where the item has that label."""
    return csr_array((np.ones(len(labels), np.float32), (np.arange(len(labels)), labels)))


@dataclass(frozen=True)
class Example:
    pieces: Groups
    truth: NDArray[np.float64]
    """(piece, speaker): the seconds of each true speaker."""

    @classmethod
    def varied(
        cls, pieces: Pieces, embeddings: Floats, truth: NDArray[np.float64], rng: np.random.Generator
    ) -> "Example":
        """A conversation made harder, in some of the ways in which real ones are harder than read speech.

        Voices may lie closer together, each phrase may have a manner of its own, and long silences may keep the local
        model from comparing one phrase with the next.
        """
        speakers = truth.argmax(axis=1)
        _, phrase = connected_components(pieces.links[Link.CONTINUES], directed=False)
        means = unit(membership(speakers).T @ embeddings)
        embeddings = embeddings - 0.3 * rng.random() ** 2 * (means[speakers] - embeddings.mean(axis=0))
        manners = rng.normal(size=(phrase.max() + 1, 4)) @ unit(
            rng.normal(size=(4, embeddings.shape[1])).astype(np.float32)
        )
        brevity = np.bincount(phrase, np.diff(pieces.spans)[:, 0]).clip(min=1) ** -0.5
        embeddings = unit(embeddings + 0.15 * rng.random() * (manners * brevity[:, None])[phrase])
        pauses = pieces.spans[:, 0] > np.maximum.accumulate(np.append(0, pieces.spans[:-1, 1]))
        scenes = membership(np.cumsum(pauses & (rng.random(len(pauses)) < 0.6 * rng.random())))
        links = tuple(link.multiply(scenes @ scenes.T).tocsr() for link in pieces.links)
        return cls(Groups.of(replace(pieces, links=links), embeddings), truth)


def first_guess(clues: Floats) -> Floats:
    """A judge to start from, that knows only the cosine."""
    return 12 * (clues[..., _COSINE] - 0.65)


def _purity(truth: NDArray[np.float64]) -> NDArray[np.float64]:
    """1 for a group of one person, falling to 0 where nobody has more than half of it: it has no right answer."""
    return np.maximum(2 * truth.max(axis=1) / truth.sum(axis=1) - 1, 0)


class _Watched(Table):
    """Notes the pairs that were merged, and some that were not: more of those as the groups grow few."""

    def __init__(self, groups: Groups, truth: NDArray[np.float64], rng: np.random.Generator) -> None:
        super().__init__(groups)
        self.truth, self.rng = truth.copy(), rng
        self.seconds = groups.totals[:, Total.SECONDS].copy()
        self.lessons: list[Lesson] = []

    def note(self, rows: Indices, columns: Indices, weight: float) -> None:
        rows, columns = rows[rows != columns], columns[rows != columns]
        same = self.truth[rows].argmax(axis=1) == self.truth[columns].argmax(axis=1)
        stake = np.minimum(self.seconds[rows], self.seconds[columns]).clip(0.3, 30) ** 0.75
        stake *= _purity(self.truth[rows]) * _purity(self.truth[columns])
        self.lessons.append((self.clues(rows, columns), same.astype(np.float32), weight * stake))

    def merge(self, kept: int, absorbed: int) -> None:
        alive = np.flatnonzero(self.alive)
        rows, columns = self.rng.choice(alive, (2, 3 if len(alive) > 15 else 10))
        self.note(np.append(rows, kept), np.append(columns, absorbed), 0.5)
        super().merge(kept, absorbed)
        self.truth[kept] += self.truth[absorbed]
        self.seconds[kept] += self.seconds[absorbed]


def _moves(pieces: Groups, labels: Indices, truth: NDArray[np.float64], rng: np.random.Generator) -> Lesson:
    """Whether some of the pieces belong to some of the groups."""
    chosen = rng.permutation(len(pieces))[:30]
    clues, empty = piece_clues(pieces, labels, chosen)
    same = truth[chosen].argmax(axis=1)[:, None] == (membership(labels).T @ truth).argmax(axis=1)
    asked = ~empty & (rng.random(empty.shape) < 4 / empty.shape[1])
    return clues[asked], same[asked].astype(np.float32), np.full(asked.sum(), 0.7, np.float32)


def lessons(example: Example, judge: Verdict, rng: np.random.Generator) -> list[Lesson]:
    """Cluster with `judge`, stopping early or late, and note the true answers to its questions."""
    pieces, truth = example.pieces, example.truth
    table = _Watched(pieces, truth, rng)
    labels = agglomerate(table, judge, rng.uniform(-0.5, 3))
    found = table.lessons
    for _ in range(2):
        runs, run_labels, run_of = phrases(pieces, labels)
        found += [_moves(pieces, labels, truth, rng), _moves(runs, run_labels, membership(run_of).T @ truth, rng)]
        labels = resort(pieces, labels, judge)
        table = _Watched(pieces.joined(labels), membership(labels).T @ truth, rng)
        table.note(*np.triu_indices(len(table.labels), 1), min(1, 8 / len(table.labels)))
        labels = agglomerate(table, judge, rng.uniform(-1.5, 0.5))[labels]
        found += table.lessons
    return found


def fit_judge(found: Sequence[Lesson], steps: int) -> Judge:
    """The mean of a few networks, laid side by side as one."""
    clues, same, stakes = (np.concatenate(part).astype(np.float32) for part in zip(*found, strict=True))
    low, high = np.quantile(clues, [0.0005, 0.9995], axis=0).astype(np.float16).astype(np.float32)
    inputs = torch.from_numpy((clues.clip(low, high) - (low + high) / 2) * (4 / (high - low)))
    targets, weights = torch.from_numpy(same), torch.from_numpy(stakes)
    members = [_fit_network(inputs, targets, weights, steps, seed) for seed in range(_MEMBERS)]
    matrices, biases = (
        [[getattr(layers[depth], part).detach().numpy().T for layers in members] for depth in range(3)]
        for part in ("weight", "bias")
    )
    state = {"weight0": np.hstack(matrices[0]), "weight1": block_diag(*matrices[1])}
    state |= {"weight2": np.vstack(matrices[2]) / _MEMBERS, "bias2": np.mean(biases[2], axis=0)}
    return Judge(state | {"bias0": np.hstack(biases[0]), "bias1": np.hstack(biases[1]), "low": low, "high": high})


def _fit_network(inputs: Tensor, targets: Tensor, weights: Tensor, steps: int, seed: int) -> list[nn.Linear]:
    """A network whose odds can only rise with likeness, and only fall with the local model's "different".

    That much holds for real speech too, whatever else the simulation gets wrong.
    """
    torch.manual_seed(seed)
    layers = [nn.Linear(len(_SIGNS), _WIDTH), nn.Linear(_WIDTH, _WIDTH // 2), nn.Linear(_WIDTH // 2, 1)]
    network = nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    # The noise keeps the network from knowing a recording by its norms, which all its pairs share.
    signs, noise = torch.tensor(_SIGNS), torch.tensor([0.04] * (len(_SIGNS) - 4) + [0.25] * 4)
    for _ in range(steps):
        batch = torch.randint(len(inputs), (1024,))
        with torch.enable_grad():
            logits = network(inputs[batch] + noise * torch.randn(len(batch), len(noise)))[:, 0]
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, targets[batch], weights[batch]).backward()
        optimizer.step()
        schedule.step()
        with torch.no_grad():
            layers[0].weight.mul_(layers[0].weight * signs >= 0)
            for layer in layers[1:]:
                layer.weight.clamp_(min=0)
    return layers
