import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nara_wpe.wpe import wpe as nara_wpe

from separation import stft
from separation.beamformers import gev, mvdr, normalized, output_power
from separation.blocks import GROUP, Block, even_parts, stretches
from separation.cacgmm import Mixture
from separation.hermitian import outer_products, power, quadratic_forms, unpack
from separation.wpe import wpe
from talkbase.formats import read_diarizations
from talkbase.signal import Spool

plain = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("plain.py"))))
CPU = torch.device("cpu")
seeds, channel_counts = st.integers(0, 1000), st.integers(1, 9)


def noise(seed, *shape):
    return torch.randn(*shape, dtype=torch.complex64, generator=torch.Generator().manual_seed(seed))


def decibels_apart(found, expected):
    return 20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(found - expected))


@pytest.fixture(scope="module")
def room(corpora, load):
    """Some frequencies of twenty seconds in a simulated room, and who talks in them."""
    frames = range(stft.frames_in(20))
    spectra = stft.analyse(Spool([load(corpora / "rooms/room2.flac")]), frames, CPU)[30::60]
    turns = [turn for turn in read_diarizations(corpora / "rooms/ref.rttm")["room2"].turns if turn.start < 19]
    times = np.array(frames) / stft.FRAME_RATE
    talking = [
        np.any([(t.start < times) & (times < t.end) for t in turns if t.speaker == speaker], axis=0)
        for speaker in sorted({turn.speaker for turn in turns})
    ]
    return spectra, np.array([*talking, np.ones(len(frames))], np.float32)


@pytest.mark.parametrize(("taps", "delay", "iterations"), [(5, 1, 3), (3, 2, 1)])
def test_wpe_matches_nara_wpe(room, taps, delay, iterations):
    spectra, _ = room
    expected = nara_wpe(spectra.numpy().astype(complex), taps, delay, iterations)
    assert decibels_apart(spectra.numpy(), expected) < 15
    found = spectra
    for _ in range(iterations):
        found = wpe(spectra, 1 / power(found).mean(1), taps, delay)
    assert decibels_apart(found.numpy(), expected) > 40
    simple = np.stack([plain.wpe(y.astype(complex), taps, delay, iterations) for y in spectra.numpy()])
    assert decibels_apart(simple, expected) > 60


def test_the_masks_match_the_plain_mixture_model(room):
    spectra, activity = room
    expected = np.stack([plain.masks(y.astype(complex), activity, 10) for y in spectra.numpy()])
    found = Mixture.fit(spectra, torch.from_numpy(activity), 10).masks(torch.from_numpy(activity)).numpy()
    assert np.abs(expected - activity / activity.sum(0)).mean() > 0.05
    assert np.abs(found - expected).mean() < 0.002
    assert found[:, activity == 0].max() < 1e-9


def test_a_group_of_frequencies_gets_the_masks_of_its_middle_one_at_any_level(room):
    spectra, activity = room[0], torch.from_numpy(room[1])
    alone = Mixture.fit(spectra, activity, 5).masks(activity)
    alike = spectra.repeat_interleave(GROUP, 0)
    grouped = Mixture.fit(alike * noise(0, len(alike), 1, alike.shape[2]), activity, 5, GROUP).masks(activity)
    assert (grouped - alone.repeat_interleave(GROUP, 0)).abs().mean() < 0.002


def test_stretches_cover_the_recording_once_with_their_context():
    spool, shares = Spool.silence(1, 160_000), []
    found = list(stretches(spool, 4, 0.32, shares.append))
    assert [frame for each in found for frame in each.frames[each.inner]] == list(stft.frames_of(spool))
    assert [len(frames) - len(core) for core, frames in found] == [10, 20, 10]
    assert sum(shares) == pytest.approx(1)


@given(seeds, st.integers(2000, 5000), st.integers(1, 9))
def test_blocks_of_spectra_add_up_to_the_sound(seed, length, frames):
    fade = np.hanning(length)
    samples = (fade * np.sin(np.arange(length) * np.array([[0.3], [1 + seed / 1000]]))).astype(np.float32)
    source, copy = Spool([samples]), Spool.silence(2, length)
    for part in reversed(even_parts(stft.frames_of(source), frames)):
        stft.synthesize(stft.analyse(source, part, CPU), part.start, copy)
    np.testing.assert_allclose(copy.read(0, 1), samples, atol=3e-3)


@pytest.mark.parametrize("value", [0, 0.25])
def test_a_channel_is_not_heard_where_it_is_constant(value):
    samples = np.random.default_rng(0).normal(0.01, 0.05, (1, 100 * stft.SHIFT)).astype(np.float32)
    samples[:, 40 * stft.SHIFT : 60 * stft.SHIFT] = value
    silent = ~Block.read(Spool([samples]), range(100), CPU).sounding
    assert silent.nonzero().flatten().tolist() == list(range(41, 60))


def test_a_click_is_loudest_in_the_frame_at_its_time():
    samples = np.eye(1, 32000, 16384, dtype=np.float32)
    assert stft.analyse(Spool([samples]), range(100), CPU).abs().sum((0, 1)).argmax() == stft.frames_in(1.024)


@given(seeds, channel_counts)
def test_packed_products_equal_complex_ones(seed, channels):
    y, root = noise(seed, 2, channels, 7), noise(seed + 1, 2, 3, channels, channels).to(torch.complex128)
    packed, matrices, exact = outer_products(y), root @ root.mH, y.to(torch.complex128)
    torch.testing.assert_close(unpack(packed.sum(2)), exact @ exact.mH, atol=1e-4, rtol=1e-4)
    forms = torch.einsum("fdt,fkde,fet->fkt", exact.conj(), matrices, exact).real.float()
    torch.testing.assert_close(quadratic_forms(matrices, packed), forms, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("beamformer", [mvdr, gev])
@given(seeds, st.integers(2, 8))
def test_beamformers_keep_the_target_and_leave_the_least_else(beamformer, seed, channels):
    transfer, root = (noise(seed + n, channels, n).to(torch.complex128) for n in (1, 2 * channels))
    rest = root @ root.mH
    filters = beamformer(transfer @ transfer.mH, rest)
    torch.testing.assert_close(filters.mH @ transfer, transfer)
    least = transfer.abs().square()[:, 0] / (transfer.mH @ torch.linalg.solve(rest, transfer)).real[0]
    torch.testing.assert_close(output_power(filters, rest), least)
    passed = normalized(filters, rest).mH @ transfer
    torch.testing.assert_close(passed, transfer.sgn() * transfer.abs().square().mean().sqrt())


def test_mvdr_shuts_out_what_leaked_into_the_targets_covariance():
    target = torch.diag(torch.tensor([1, 0.3], dtype=torch.complex128))
    assert mvdr(target, torch.eye(2, dtype=target.dtype)).diagonal().real.tolist() == pytest.approx([1, 0], abs=0.01)
