"""The one-to-one pairing of speakers with the greatest total gain.

This is the Hungarian method by shortest augmenting paths, on a sparse graph: its cost follows the number of pairs
that have a gain, not the product of the two speaker counts.
"""

import heapq
import math
import random
from collections.abc import Mapping


def best_pairs(gains: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Pair reference speakers with hypothesis speakers. Pairs with no positive gain are never made."""
    rows: dict[str, list[tuple[int, float]]] = {}
    columns: dict[str, int] = {}
    for (reference, hypothesis), gain in gains.items():
        if gain > 0:
            rows.setdefault(reference, []).append((columns.setdefault(hypothesis, len(columns)), -gain))

    # In time order, a chain of speakers who each overlap the next can make every path as long as the chain.
    references = list(rows)
    random.Random(0).shuffle(references)
    # Each row gets a column of its own, at no cost, that stands for staying unpaired.
    assignment = _Assignment([[*rows[name], (len(columns) + row, 0.0)] for row, name in enumerate(references)])
    for row in range(len(references)):
        assignment.add(row)

    hypotheses = list(columns)
    return {references[row]: hypotheses[column] for column, row in assignment.row_of.items() if column < len(columns)}


class _Assignment:
    """A cheapest assignment of the rows added so far. `edges[row]` lists (column, cost)."""

    def __init__(self, edges: list[list[tuple[int, float]]]) -> None:
        self.edges = edges
        self.row_of: dict[int, int] = {}
        self._held: dict[int, tuple[int, float]] = {}
        self._price: dict[int, float] = {}

    def add(self, row: int) -> None:
        """Assign `row`, moving others along the cheapest path that ends in a free column."""
        settled: dict[int, float] = {}
        reached: dict[int, float] = {}
        via: dict[int, tuple[int, float]] = {}
        queue: list[tuple[float, bool, int]] = []
        offset = 0.0
        while True:
            for column, cost in self.edges[row]:
                distance = offset + cost + self._price.get(column, 0.0)
                if column not in settled and distance < reached.get(column, math.inf):
                    reached[column], via[column] = distance, (row, cost)
                    heapq.heappush(queue, (distance, column in self.row_of, column))
            distance, taken, column = heapq.heappop(queue)
            while column in settled:
                distance, taken, column = heapq.heappop(queue)
            if not taken:
                break
            settled[column] = distance
            row = self.row_of[column]
            offset = distance - self._held[row][1] - self._price.get(column, 0.0)

        for passed, nearer in settled.items():
            self._price[passed] = self._price.get(passed, 0.0) + distance - nearer
        self._shift(column, via)

    def _shift(self, column: int, via: Mapping[int, tuple[int, float]]) -> None:
        while True:
            row, cost = via[column]
            released = self._held.get(row)
            self.row_of[column], self._held[row] = row, (column, cost)
            if released is None:
                return
            column = released[0]
