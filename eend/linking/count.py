"""The user's bounds on the number of speakers."""

from collections.abc import Sequence
from dataclasses import dataclass

from eend.linking.grouping import Grouping


@dataclass(frozen=True)
class SpeakerCount:
    least: int = 1
    most: int | None = None

    def enforce(self, sides: Sequence[Grouping]) -> list[Grouping]:
        """Drop or split speakers, where it costs least, until the sides together are within the bounds.

        Every side keeps a speaker, and no side gets more speakers than it has pieces.
        """
        sides = list(sides)
        total = sum(side.speakers for side in sides)
        for _ in range(total - max(self.most or total, len(sides))):
            options = {index: side.fewer() for index, side in enumerate(sides) if side.speakers > 1}
            index = min(options, key=lambda index: options[index][0])
            sides[index] = options[index][1]
        for _ in range(min(self.least, sum(len(side.pieces) for side in sides)) - total):
            options = {index: side.more() for index, side in enumerate(sides) if side.speakers < len(side.pieces)}
            index = max(options, key=lambda index: options[index][0])
            sides[index] = options[index][1]
        return sides
