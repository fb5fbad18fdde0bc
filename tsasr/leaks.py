"""Words that were heard in one talker's track, but belong to another's."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkbase.signal import Samples, Signal
from talkbase.transcript import Segment, Word
from talkbase.turns import Turn, TurnIndex
from tsasr.networks import spelling

_NEAR = 0.4  # seconds between the ends of one word in two tracks; after a pause, its start is much less sure
_AROUND = 0.3  # seconds on each side that are compared too
_FRAME = 512  # samples
_ONE_SOUND = 0.25  # coherence


def without_leaks(words: Sequence[Sequence[Word]], tracks: Sequence[Signal]) -> list[list[Word]]:
    """Each track's words, less those that another has at the same time, from the same sound, and louder.

    Two people who say one word together make different sounds, and both keep it. Of two tracks that are
    the same, as a separator with two outputs makes for three talkers, the first keeps it.
    """
    heard = defaultdict(list)
    for track, word in sorted(((t, w) for t, own in enumerate(words) for w in own), key=lambda pair: pair[1].end):
        heard[spelling(word.text)].append((word.end, track))

    def leaked(track: int, word: Word) -> bool:
        same = heard[spelling(word.text)]
        near = same[bisect_left(same, (word.end - _NEAR,)) : bisect_left(same, (word.end + _NEAR,))]
        return any(_echoes(tracks, track, other, word) for other in {other for _, other in near} - {track})

    return [[word for word in own if not leaked(track, word)] for track, own in enumerate(words)]


def without_repeats(segments: Sequence[Segment], others: Sequence[Segment]) -> list[Segment]:
    """Less those that mostly say what one of the `others` says at that time: one voice was taken for two."""
    said = TurnIndex([Turn(word.start, word.end, spelling(word.text)) for other in others for word in other.words])

    def repeats(segment: Segment) -> bool:
        meanwhile = {word.speaker for word in said.between(segment.start - 2 * _NEAR, segment.end + _NEAR)}
        return 2 * sum(spelling(word.text) in meanwhile for word in segment.words) > len(segment.words) > 1

    return [segment for segment in segments if not repeats(segment)]


def _echoes(tracks: Sequence[Signal], ours: int, theirs: int, word: Word) -> bool:
    weak, strong = (_spectra(tracks[t].read(word.start - _AROUND, word.end + _AROUND)) for t in (ours, theirs))
    powers = [np.square(np.abs(spectra)).sum(axis=0) for spectra in (weak, strong)]
    explained = np.square(np.abs((weak * strong.conj()).sum(axis=0))) / (powers[1] + 1e-20)
    return bool((powers[0].sum(), theirs) < (powers[1].sum(), ours) and explained.sum() > _ONE_SOUND * powers[0].sum())


def _spectra(samples: Samples) -> np.ndarray:
    frames = sliding_window_view(np.pad(samples, _FRAME // 2), _FRAME)[:: _FRAME // 4]
    return np.fft.rfft(frames * np.hanning(_FRAME))
