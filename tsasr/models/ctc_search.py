"""The likeliest texts under connectionist temporal classification, by prefix beam search (Hannun and others, 2014)."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

Tokens = tuple[int, ...]

_UNLIKELY = 1e-3  # a token with a lower probability in a frame extends no prefix
_BEAM = 16


def best_texts(probabilities: NDArray[np.floating], blank: int, count: int) -> list[tuple[Tokens, float]]:
    """Up to `count` token sequences and their log probabilities, best first, from (frame, token) probabilities."""
    # Each prefix has the probabilities of ending in a blank, and in its last token, as shares of exp(scale).
    beam: dict[Tokens, list[float]] = {(): [1.0, 0.0]}
    scale = 0.0
    for frame in probabilities:
        grown = defaultdict[Tokens, list[float]](lambda: [0.0, 0.0])
        for token in np.flatnonzero(frame >= min(_UNLIKELY, frame.max())).tolist():
            chance = float(frame[token])
            for prefix, (ended, going) in beam.items():
                if token == blank:
                    grown[prefix][0] += chance * (ended + going)
                elif prefix[-1:] == (token,):
                    grown[prefix][1] += chance * going
                    grown[(*prefix, token)][1] += chance * ended
                else:
                    grown[(*prefix, token)][1] += chance * (ended + going)
        kept = sorted(grown.items(), key=lambda item: -sum(item[1]))[: max(_BEAM, count)]
        most = sum(kept[0][1])
        beam = {prefix: [ended / most, going / most] for prefix, (ended, going) in kept if ended + going}
        scale += math.log(most)
    return [(prefix, scale + math.log(sum(parts))) for prefix, parts in beam.items()][:count]


def token_frames(probabilities: NDArray[np.floating], tokens: Tokens, blank: int) -> NDArray[np.intp]:
    """The frame at which each token begins on the likeliest path that spells them."""
    states = np.full(2 * len(tokens) + 1, blank)
    states[1::2] = tokens
    emissions = np.log(probabilities[:, states] + 1e-30)
    leaps = np.where(states[2:] != states[:-2], 0, -np.inf)
    scores, steps = np.full(len(states), -np.inf), np.zeros(emissions.shape, np.int8)
    scores[0] = 0
    options = np.full((3, len(states)), -np.inf)
    for step, emission in zip(steps, emissions, strict=True):
        options[0], options[1, 1:], options[2, 2:] = scores, scores[:-1], scores[:-2] + leaps
        step[:] = options.argmax(axis=0)
        scores = options.max(axis=0) + emission
    path = [len(states) - 1 - int(scores[::-1][:2].argmax())]
    for step in steps[:0:-1]:
        path.append(path[-1] - int(step[path[-1]]))
    return np.searchsorted(path[::-1], np.arange(1, len(states), 2))
