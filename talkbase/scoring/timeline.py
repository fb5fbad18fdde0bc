"""Sweeps over stretches of time. Their cost follows the number of turns, never the length of the recording."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

Span = tuple[float, float]
Speech = tuple[float, float, str]

# Seconds. An end computed as start plus duration misses the next start by a rounding error, which is not speech.
TOLERANCE = 1e-7


def coverage(
    first: Iterable[Span | Speech], second: Iterable[Span | Speech]
) -> Iterator[tuple[float, float, int, int]]:
    """Cut time at every boundary. Yield each piece's start and end, and how many spans of either list cover it."""
    events = []
    for span in first:
        events += [(span[0], 1, 0), (span[1], -1, 0)]
    for span in second:
        events += [(span[0], 0, 1), (span[1], 0, -1)]
    events.sort()
    previous, in_first, in_second = events[0][0] if events else 0.0, 0, 0
    for time, first_step, second_step in events:
        if time > previous:
            yield previous, time, in_first, in_second
        previous, in_first, in_second = time, in_first + first_step, in_second + second_step


def without(spans: Iterable[Span], holes: Iterable[Span] = ()) -> list[Span]:
    """The time that `spans` cover and `holes` do not, as disjoint spans in order."""
    return [(start, end) for start, end, inside, in_hole in coverage(spans, holes) if inside and not in_hole]


def within(region: list[Span], speech: Iterable[Speech]) -> list[Speech]:
    """Move speech to a clock that runs only in `region`, whose spans are disjoint and in order.

    Durations and overlaps on that clock are those inside the region, and no turn has to be cut into pieces.
    """
    starts = [start for start, _ in region]
    elapsed = [0.0, *accumulate(end - start for start, end in region)]

    def clock(time: float) -> float:
        index = bisect_right(starts, time) - 1
        return elapsed[index] + (min(time, region[index][1]) - starts[index]) if index >= 0 else 0.0

    moved = ((clock(start), clock(end), speaker) for start, end, speaker in speech)
    return [turn for turn in moved if turn[1] - turn[0] > TOLERANCE]


def speaking_time(speech: Iterable[Speech]) -> dict[str, float]:
    """Seconds by speaker."""
    seconds: dict[str, float] = defaultdict(float)
    for start, end, speaker in speech:
        seconds[speaker] += end - start
    return dict(seconds)


def shared_time(reference: Iterable[Speech], hypothesis: Iterable[Speech]) -> dict[tuple[str, str], float]:
    """Seconds in which both speak, for each (reference, hypothesis) pair of speakers that has any."""
    seconds: dict[tuple[str, str], float] = defaultdict(float)
    ongoing: tuple[list[tuple[float, str]], ...] = ([], [])
    turns = [(*turn, side) for side, speech in enumerate((reference, hypothesis)) for turn in speech]
    for start, end, speaker, side in sorted(turns):
        others = ongoing[1 - side]
        while others and others[0][0] <= start:
            heapq.heappop(others)
        for other_end, other in others:
            seconds[(other, speaker) if side else (speaker, other)] += min(end, other_end) - start
        heapq.heappush(ongoing[side], (end, speaker))
    return dict(seconds)
