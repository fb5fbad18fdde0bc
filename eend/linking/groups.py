"""Groups of pieces, summed up, and the evidence on whether two groups are one person."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from eend.linking.links import Floats, Indices, Links, summed
from eend.pieces import Link, Pieces

_FULL_WEIGHT = 1.5  # seconds; a shorter piece counts for less
_OVERLAP_WEIGHT = 0.1  # an overlapped piece describes two voices
_REPEAT = (0.88, 0.96)  # the similarities between which two pieces go from distinct to the same
_ENOUGH = 20.0  # pieces' worth of speech, past which more changes a group's evidence no further


class Total(IntEnum):
    """What is summed over a group's pieces."""

    PIECES = 0
    SECONDS = 1
    SECONDS_ALONE = 2
    WEIGHT = 3
    SQUARED_WEIGHT = 4


@dataclass(frozen=True)
class Norms:
    """How alike pieces are in this recording. They take the place of a threshold that would suit only some."""

    same: float
    """The mean similarity of pieces that run into each other."""
    different: float
    """That of pieces which the local model told apart."""
    overall: float
    """That of any two."""
    contrast: float
    """The share of the local model's opinions that say "different"."""


@dataclass(frozen=True)
class Groups:
    """Sums over the pieces of each group. At first each piece is a group."""

    voices: Floats
    """(group, dimension): the weighted sum of unit vectors."""
    totals: Floats
    """(group, `Total`)."""
    links: Links
    norms: Norms

    @classmethod
    def of(cls, pieces: Pieces, embeddings: Floats) -> "Groups":
        seconds = np.diff(pieces.spans)[:, 0]
        weights = np.clip(np.diff(pieces.cores)[:, 0] / _FULL_WEIGHT, 0.01, 1)
        weights *= np.where(pieces.alone, 1, _OVERLAP_WEIGHT)
        voices = embeddings * weights[:, None]
        novelty = 1 / _repeats(embeddings)
        left, right, values = Links.of(pieces.links)
        links = Links(left, right, values * np.sqrt(novelty[left] * novelty[right])[:, None])
        scaled = np.sqrt(novelty)[:, None] * voices
        totals = np.column_stack([np.ones(len(pieces)), seconds, seconds * pieces.alone, weights, weights**2])

        def similarity(link: Link, prior: float) -> tuple[float, float]:
            mass = (weights[left] * weights[right]) @ links.values[:, link]
            return float((np.sum(scaled * (pieces.links[link] @ scaled)) + 2 * prior) / (mass + 2)), float(mass)

        own = novelty @ weights**2
        overall = float((np.square(novelty @ voices).sum() - own + 0.5) / ((novelty @ weights) ** 2 - own + 1))
        same, _ = similarity(Link.CONTINUES, 0.7)
        different, apart = similarity(Link.DIFFERENT, 0.3)
        _, together = similarity(Link.SAME, 0.7)
        norms = Norms(same, different, overall, apart / (apart + together + 1))
        return cls(
            (novelty[:, None] * voices).astype(np.float32), (novelty[:, None] * totals).astype(np.float32), links, norms
        )

    def __len__(self) -> int:
        return len(self.totals)

    def take(self, chosen: Indices) -> "Groups":
        """`chosen` is in rising order."""
        return Groups(self.voices[chosen], self.totals[chosen], self.links.take(chosen), self.norms)

    def joined(self, labels: Indices) -> "Groups":
        """The larger groups that `labels`, numbered from 0, make of these."""
        return Groups(summed(labels, self.voices), summed(labels, self.totals), self.links.joined(labels), self.norms)


def _repeats(embeddings: Floats) -> Floats:
    """(piece,): how often each piece occurs. A recorded prompt or a stock phrase is no new evidence each time."""
    low, high = _REPEAT
    parts = np.array_split(embeddings, 1 + len(embeddings) ** 2 // 4_000_000)
    counts = [((part @ embeddings.T - low) / (high - low)).clip(0, 1).sum(axis=1) for part in parts]
    return np.concatenate(counts).clip(min=1).astype(np.float32)


@dataclass(frozen=True)
class Side:
    """One group of each pair that is to be judged. The leading axes of two sides broadcast together."""

    energy: Floats
    """(...): the squared length of the group's sum of vectors."""
    totals: Floats
    """(..., `Total`)."""

    def traits(self, norms: Norms) -> Floats:
        """(..., trait): the group's size first, then how well it is heard and how alike its own pieces are."""
        totals = np.maximum(self.totals, 1e-4)
        pieces, seconds, alone, weight, squared = (totals[..., kind] for kind in range(totals.shape[-1]))
        cohesion = (self.energy - squared + norms.same) / (np.maximum(weight**2 - squared, 0) + 1)
        quality = (weight / pieces, alone / seconds, cohesion, self.energy / weight**2)
        traits = _side_by_side(weight, seconds / _FULL_WEIGHT, pieces, *quality)
        traits[..., :3] = np.log(np.minimum(traits[..., :3], _ENOUGH) + 0.05)
        return traits


def evidence(left: Side, right: Side, products: Floats, links: Floats, norms: Norms) -> Floats:
    """(..., clue) for pairs of groups, the same whichever comes first.

    `products` (...) are the inner products of their sums of vectors, and `links` (..., `Link`) what joins them.
    """
    weights = [np.maximum(side.totals[..., Total.WEIGHT], 1e-4) for side in (left, right)]
    ours, theirs = left.traits(norms), right.traits(norms)
    lighter = (weights[0] <= weights[1])[..., None]
    small, large = np.where(lighter, ours, theirs), np.where(lighter, theirs, ours)
    similarity = products / (weights[0] * weights[1])
    cosine = products / np.sqrt(np.maximum(left.energy * right.energy, 1e-12))
    links = links.clip(min=0) / (np.minimum(*weights) / _ENOUGH).clip(min=1)[..., None]
    same, different = links[..., Link.SAME], links[..., Link.DIFFERENT]
    gap, opinion = (small[..., 5] + large[..., 5]) / 2 - similarity, (same - different) / (same + different + 0.2)
    clues = _side_by_side(similarity, cosine, gap, opinion, norms.same, norms.different, norms.overall, norms.contrast)
    return np.concatenate([small, large, np.log1p(4 * links), clues], axis=-1, dtype=np.float32)


def _side_by_side(first: np.ndarray, *others: np.ndarray | float) -> Floats:
    """Along a new last axis, each in the shape of the first."""
    columns = np.empty((*first.shape, 1 + len(others)), np.float32)
    for number, column in enumerate((first, *others)):
        columns[..., number] = column
    return columns
