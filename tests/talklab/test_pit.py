from itertools import permutations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import binary_cross_entropy_with_logits

from eend.layers.heads import cross_entropies
from talklab.pit import best_order, pit


@pytest.mark.parametrize("speakers", range(1, 7))
@pytest.mark.parametrize("seed", range(3))
def test_loss_and_gradient_equal_brute_force(speakers, seed):
    generator = torch.Generator().manual_seed(seed)
    logits = (3 * torch.randn(3, 20, speakers, generator=generator)).requires_grad_()
    labels = (torch.rand(3, 20, speakers, generator=generator) < 0.4).float()
    every = [
        binary_cross_entropy_with_logits(logits, labels[..., order], reduction="none").mean((1, 2))
        for order in permutations(range(speakers))
    ]
    expected, found = torch.stack(every).min(0).values, pit(cross_entropies(logits, labels)).mean(1)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(loss.sum(), logits) for loss in (found, expected)))


@given(st.integers(1, 6), st.integers(0, 999))
def test_with_ties_the_order_is_still_a_best_permutation(size, seed):
    costs = torch.randint(3, (1, size, size), generator=torch.Generator().manual_seed(seed)).float()
    table = costs[0].tolist()
    assert sorted(best_order(costs)[0].tolist()) == list(range(size))
    assert pit(costs).sum() == min(sum(table[i][j] for i, j in enumerate(p)) for p in permutations(range(size)))


def test_a_hundred_speakers_and_nan():
    order = torch.randperm(100, generator=torch.Generator().manual_seed(0))
    costs = 1 - torch.eye(100)[order][None]
    assert best_order(costs)[0].equal(order)
    assert pit(costs * torch.nan).isnan().all()
