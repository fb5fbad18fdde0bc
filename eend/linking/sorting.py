"""Moving single pieces to the group that suits them best."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from eend.linking.groups import Floats, Groups, Indices, Side, evidence
from eend.linking.links import summed
from eend.linking.merging import Verdict, renumbered
from eend.pieces import Link

_TURNS = 3
_PAIRS_AT_ONCE = 50_000


def piece_clues(pieces: Groups, labels: Indices, chosen: Indices) -> tuple[Floats, np.ndarray]:
    """(chosen piece, group, clue), with each piece taken out of its own group, and where that leaves none."""
    voices, totals = summed(labels, pieces.voices), summed(labels, pieces.totals)
    own = labels[chosen, None] == np.arange(len(voices))
    energy = np.square(pieces.voices[chosen]).sum(axis=1, keepdims=True)
    products = pieces.voices[chosen] @ voices.T - own * energy
    rest = Side(
        np.square(voices).sum(axis=1) - own * (2 * products + energy),
        totals - own[..., None] * pieces.totals[chosen, None],
    )
    links = pieces.links.toward(chosen, labels)
    clues = evidence(Side(energy, pieces.totals[chosen, None]), rest, products, links, pieces.norms)
    return clues, own & (np.bincount(labels) == 1)


def piece_odds(pieces: Groups, labels: Indices, chosen: Indices, judge: Verdict) -> Floats:
    """(chosen piece, group): the log odds of belonging there. For a piece's own group of one they are even."""
    odds = []
    for part in np.array_split(chosen, 1 + len(chosen) * (labels.max() + 1) // _PAIRS_AT_ONCE):
        clues, empty = piece_clues(pieces, labels, part)
        odds.append(np.where(empty, 0, judge(clues)))
    return np.concatenate(odds)


def phrases(pieces: Groups, labels: Indices) -> tuple[Groups, Indices, Indices]:
    """The unbroken runs of pieces with one label: the runs, their labels, and each piece's run."""
    left, right, values = pieces.links
    tied = (values[:, Link.CONTINUES] > 0) & (labels[left] == labels[right])
    graph = csr_array((np.ones(tied.sum()), (left[tied], right[tied])), shape=(len(labels),) * 2)
    run_of = connected_components(graph, directed=False)[1].astype(np.intp)
    return pieces.joined(run_of), labels[np.unique(run_of, return_index=True)[1]], run_of


def resort(pieces: Groups, labels: Indices, judge: Verdict) -> Indices:
    """Move each piece to its likeliest group, and each run too, whose pieces hold one another in place."""
    if not labels.any():
        return labels
    runs, run_labels, run_of = phrases(pieces, moved := _move(pieces, labels, judge))
    by_run = _move(runs, run_labels, judge)[run_of]
    return labels if (labels == moved).all() and (labels == by_run).all() else _move(pieces, by_run, judge)


def _move(pieces: Groups, labels: Indices, judge: Verdict) -> Indices:
    """Neighbours take turns, or two might swap places."""
    labels = labels.copy()
    for turn in range(min(_TURNS, len(labels))):
        chosen = np.arange(turn, len(labels), _TURNS)
        labels[chosen] = piece_odds(pieces, labels, chosen, judge).argmax(axis=1)
        labels = renumbered(labels)
    return labels
