"""Who spoke when in an array recording: by voice and place together, and then once more on the separated tracks."""

from dataclasses import dataclass, replace

import numpy as np

from eend.linking.count import SpeakerCount
from eend.methods.linked import Linked
from eend.methods.method import Thresholds, numbered
from separation.gss import Separator
from separation.places import describe_places
from separation.presence import corrected_turns
from separation.settings import Gss
from talkbase.turns import Diarization, Turn
from talkover.arrays import Array
from talkover.hearing import Advance, portion
from talkover.second_pass import reunited, spoken

_PLACE = 0.5  # its share in the likeness of two pieces; the rest is the voice's
_QUICK = Gss(em_iterations=3)  # for tracks that only the models hear


@dataclass(frozen=True)
class ArrayDiarizer:
    array: Array
    linked: Linked

    def diarize(self, count: SpeakerCount, thresholds: Thresholds, advance: Advance) -> tuple[Turn, ...]:
        array, thresholds = self.array, {**self.linked.defaults(), **thresholds}
        first = self._linked(count, thresholds, portion(advance, 0.3))
        turns = corrected_turns(array.channels, first, thresholds["pause"], self.linked.compute, portion(advance, 0.2))
        if len({turn.speaker for turn in turns}) < min(count.least, len({turn.speaker for turn in first})):
            turns = first
        quick = replace(array, separator=Separator(_QUICK, self.linked.compute))
        tracks = {who: array.levelled(track) for who, track in quick.separate(turns, (), portion(advance, 0.5)).items()}
        found = Diarization("", tuple(spoken(turns, first, tracks, self.linked)))
        labels = reunited(found, first, tracks, self.linked, count.least)
        return numbered([found.renamed(labels).merged(thresholds["pause"])])[0]

    def _linked(self, count: SpeakerCount, thresholds: Thresholds, advance: Advance) -> tuple[Turn, ...]:
        voiced = self.linked.analyse(self.array.mix, advance)
        places = describe_places(self.array.channels, voiced.pieces.cores, self.linked.compute)
        both = np.hstack([(1 - _PLACE) ** 0.5 * voiced.embeddings, _PLACE**0.5 * places])
        return self.linked.decide([voiced._replace(embeddings=both)], count, thresholds)[0].turns
