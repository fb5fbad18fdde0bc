"""Moving single pieces to the group that suits them best."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from eend.linking.groups import Floats, Groups, Indices, Side, evidence, membership
from eend.linking.merging import Verdict, renumbered
from eend.pieces import Link

_TURNS = 3
_PAIRS_AT_ONCE = 50_000


def piece_clues(pieces: Groups, labels: Indices, chosen: Indices) -> tuple[Floats, np.ndarray]:
    """(chosen piece, group, clue), with each piece taken out of its own group, and where that leaves none."""
    members = membership(labels).T
    voices, totals = members @ pieces.voices, members @ pieces.totals
    own = labels[chosen, None] == np.arange(len(voices))
    energy = np.square(pieces.voices[chosen]).sum(axis=1, keepdims=True)
    products = pieces.voices[chosen] @ voices.T - own * energy
    rest = Side(
        np.square(voices).sum(axis=1) - own * (2 * products + energy),
        totals - own[..., None] * pieces.totals[chosen, None],
    )
    links = np.stack([_links_to_groups(link, labels, chosen) for link in pieces.links], axis=-1)
    clues = evidence(Side(energy, pieces.totals[chosen, None]), rest, products, links, pieces.norms)
    return clues, own & (np.bincount(labels) == 1)


def _links_to_groups(link: csr_array, labels: Indices, chosen: Indices) -> Floats:
    """`link[chosen] @ membership(labels)`, dense. With few pieces, scipy's checks would take most of the time."""
    groups, firsts = labels.max() + 1, link.indptr[chosen]
    counts = link.indptr[chosen + 1] - firsts
    entries = np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)
    cells = np.repeat(np.arange(len(chosen)) * groups, counts) + labels[link.indices[entries]]
    return np.bincount(cells, link.data[entries], len(chosen) * groups).reshape(-1, groups).astype(np.float32)


def piece_odds(pieces: Groups, labels: Indices, chosen: Indices, judge: Verdict) -> Floats:
    """(chosen piece, group): the log odds of belonging there. For a piece's own group of one they are even."""
    odds = []
    for part in np.array_split(chosen, 1 + len(chosen) * (labels.max() + 1) // _PAIRS_AT_ONCE):
        clues, empty = piece_clues(pieces, labels, part)
        odds.append(np.where(empty, 0, judge(clues)))
    return np.concatenate(odds)


def phrases(pieces: Groups, labels: Indices) -> tuple[Groups, Indices, Indices]:
    """The unbroken runs of pieces with one label: the runs, their labels, and each piece's run."""
    links = pieces.links[Link.CONTINUES].tocoo()
    links.data = links.data * (labels[links.row] == labels[links.col])
    links.eliminate_zeros()
    _, run_of = connected_components(links, directed=False)
    return pieces.joined(run_of), labels[np.unique(run_of, return_index=True)[1]], run_of


def resort(pieces: Groups, labels: Indices, judge: Verdict) -> Indices:
    """Move each piece to its likeliest group, and each run too, whose pieces hold one another in place."""
    runs, run_labels, run_of = phrases(pieces, _move(pieces, labels, judge))
    return _move(pieces, _move(runs, run_labels, judge)[run_of], judge)


def _move(pieces: Groups, labels: Indices, judge: Verdict) -> Indices:
    """Neighbours take turns, or two might swap places."""
    labels = labels.copy()
    for turn in range(min(_TURNS, len(labels))):
        chosen = np.arange(turn, len(labels), _TURNS)
        labels[chosen] = piece_odds(pieces, labels, chosen, judge).argmax(axis=1)
        labels = renumbered(labels)
    return labels
