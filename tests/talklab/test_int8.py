import copy
import os
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from talklab import int8


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


@settings(max_examples=15)
@given(st.integers(1, 300), st.integers(8, 70), st.booleans())
@torch.no_grad()
def test_each_row_is_near_the_exact_product_whatever_its_level_and_its_batch(rows, width, bias):
    torch.manual_seed(0)
    exact = nn.Linear(width, 24, bias)
    inputs = torch.randn(1, rows, width) * 10 ** torch.randint(-3, 4, (1, rows, 1)).float()
    rounded = int8.Linear(exact)
    found = rounded(inputs)
    assert max(map(error, found[0], exact(inputs)[0])) < 0.04
    assert torch.equal(rounded(inputs[:, -1:]), found[:, -1:])
    assert torch.equal(rounded(0 * inputs), exact(0 * inputs))


@torch.no_grad()
def test_the_largest_products_do_not_overflow():
    exact = nn.Linear(64, 4, bias=False)
    exact.weight.fill_(1)
    torch.testing.assert_close(int8.Linear(exact)(torch.ones(2, 64)), torch.full((2, 4), 64.0))


@pytest.mark.parametrize("bidirectional", [False, True])
@torch.no_grad()
def test_an_lstm_is_near_the_exact_one_whatever_its_batch(bidirectional):
    torch.manual_seed(0)
    exact = nn.Sequential(nn.LSTM(12, 32, 2, batch_first=True, bidirectional=bidirectional))
    rounded, inputs = int8.quantize(copy.deepcopy(exact)), torch.randn(3, 40, 12)
    assert 0 < error(rounded(inputs)[0], exact(inputs)[0]) < 0.02
    assert torch.equal(rounded(inputs[1:2])[0], rounded(inputs)[0][1:2])


def test_the_runtime_keeps_no_identifier_for_its_makers(tmp_path):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    script = "import talklab.runtime"
    subprocess.run([sys.executable, "-c", script], env=kept | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*"))
