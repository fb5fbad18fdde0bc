from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from tsasr.models.ctc_search import best_texts, token_frames


@pytest.mark.parametrize("seed", range(10))
def test_the_search_and_the_times_equal_brute_force(seed):
    probabilities = np.random.default_rng(seed).dirichlet([1, 1, 1], 5) * 0.97 + 0.01
    totals, likeliest = Counter(), {}
    for path in product(range(3), repeat=5):
        chance, text = probabilities[range(5), path].prod(), tuple(token for token, _ in groupby(path) if token)
        totals[text] += chance
        starts = [frame for frame, token in enumerate(path) if token and (not frame or path[frame - 1] != token)]
        likeliest[text] = max(likeliest.get(text, (0, [])), (chance, starts))
    found = best_texts(probabilities, 0, 100)
    assert {text: np.exp(score) for text, score in found} == pytest.approx(dict(totals))
    assert found[0][0] == totals.most_common(1)[0][0]
    for text, _ in found:
        assert token_frames(probabilities, text, 0).tolist() == likeliest[text][1]
