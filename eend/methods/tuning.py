"""Thresholds chosen on recordings with references, and the file that holds them."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from eend.linking.count import SpeakerCount
from eend.methods.method import Heard, Method
from talkbase.atomic import open_atomic
from talkbase.formats.documents import checked, read_stored
from talkbase.scoring.der import score_diarization
from talkbase.turns import Diarization
from talklab.settings import Settings

FORMAT = 1


class Tuned(Settings):
    format: int = FORMAT
    method: str
    thresholds: dict[str, float]
    der: float | None = None
    """On the recordings that chose them."""

    @classmethod
    def read(cls, path: Path) -> "Tuned":
        return checked(path, read_stored(path, FORMAT), cls)

    def write(self, path: Path) -> None:
        with open_atomic(path) as file:
            json.dump(self.model_dump(), file, indent=2)


def tune(
    method: Method[Heard],
    heard: Mapping[str, Sequence[Heard]],
    references: Mapping[str, Diarization],
    count: SpeakerCount,
    collar: float,
) -> tuple[dict[str, float], float]:
    """The point of the method's grid with the least DER, and that DER. A tie goes to the defaults."""
    points = [dict(zip(method.grid, values, strict=True)) for values in product(*method.grid.values())]
    decided = {id: method.sweep(sides, count, points) for id, sides in heard.items()}

    def der(index: int) -> float:
        found = {
            id: Diarization(id, tuple(turn for side in own[index] for turn in side.turns))
            for id, own in decided.items()
        }
        return score_diarization(references, found, collar=collar).rates["der"] or 0.0

    return min(((point, der(index)) for index, point in enumerate(points)), key=lambda tried: tried[1])
