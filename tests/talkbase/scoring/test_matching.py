import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from talkbase.scoring.matching import best_pairs


@pytest.mark.parametrize("ties", [False, True])
def test_total_gain_is_that_of_the_dense_solver(ties):
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = random.integers(1, 14, size=2)
        gains = random.integers(0, 4, shape) if ties else random.random(shape)
        gains = gains * (random.random(shape) < random.random())
        pairs = best_pairs({(str(row), str(column)): gain for (row, column), gain in np.ndenumerate(gains)})
        chosen = [gains[int(row), int(column)] for row, column in pairs.items()]
        assert len(set(pairs.values())) == len(pairs)
        assert all(gain > 0 for gain in chosen)
        assert sum(chosen) == pytest.approx(gains[linear_sum_assignment(gains, maximize=True)].sum())
