"""Our Whisper beside CTranslate2's, on whisper-tiny."""

from itertools import pairwise

import ctranslate2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from talkbase.signal import RATE
from talklab.compute import Compute
from talklab.whisper import Tokens, WhisperDecoder, WhisperEncoder, WhisperMel
from talkover.bench.systems import peers_whisper
from tsasr.models.whisper import Whisper
from tsasr.models.whisper_search import Search
from tsasr.models.whisper_times import entries, token_times

TINY = "openai/whisper-tiny"
SPANS = [(0, 7), (12, 17)]


@pytest.fixture(scope="module")
def heard(talk):
    clips = np.stack([np.pad(talk[start * RATE : end * RATE], (0, (30 - end + start) * RATE)) for start, end in SPANS])
    return WhisperEncoder.load(TINY)(WhisperMel(80)(torch.from_numpy(clips)))


@pytest.mark.parametrize("width", [1, 3])
def test_texts_and_times_are_the_oracles(heard, width):
    search, oracle = (
        Search(WhisperDecoder.load(TINY), Tokens(TINY)),
        ctranslate2.models.Whisper(str(peers_whisper(TINY)), compute_type="float32"),
    )
    states, prompt = ctranslate2.StorageView.from_array(heard.numpy()), search.tokens.prompt("en")
    wanted = oracle.generate(states, [prompt] * 2, beam_size=width, return_no_speech_prob=True)
    texts, frames = [result.sequences_ids[0] for result in wanted], [50 * (end - start) for start, end in SPANS]
    found = search.run([search.decoder.remember(clip) for clip in heard], [99, 99], "en", width)
    assert [list(one.readings[0].tokens) for one in found] == texts
    assert [one.no_speech for one in found] == pytest.approx([r.no_speech_prob for r in wanted], abs=1e-3)
    paths = oracle.align(states, prompt[:-1], texts, [2 * count for count in frames])
    for one, text, count, path in zip(found, texts, frames, paths, strict=True):
        positions, at = np.transpose(path.alignments)
        times = token_times(torch.cat(one.readings[0].looks, 1)[..., :count].numpy(), len(text))
        assert np.quantile(abs(times - at[np.searchsorted(positions, range(len(text) + 1))] / 50), 0.8) < 0.05


def test_a_reading_stops_at_its_limit(heard):
    search = Search(WhisperDecoder.load(TINY), Tokens(TINY))
    found = search.run([search.decoder.remember(clip) for clip in heard], [3, 5], "en", 2)
    assert [(len(best.tokens), len(best.looks)) for (best, _), _ in found] == [(3, 4), (5, 6)]


@pytest.mark.parametrize("part", [WhisperEncoder, WhisperDecoder])
def test_a_folder_of_ctranslate2s_gives_the_same_weights(part, tmp_path, monkeypatch):
    folder, wanted = str(peers_whisper(TINY)), part.load(TINY).state_dict()
    monkeypatch.setenv("TALKOVER_CACHE", str(tmp_path))
    torch.testing.assert_close(part.load(folder).state_dict(), wanted)


def test_words_do_not_depend_on_the_other_clips_or_the_threads(talk):
    clips = [talk[: 15 * RATE], talk[15 * RATE : 32 * RATE]]
    together, apart = (Whisper(TINY, Compute.choose("cpu", threads)).recognize(clips, None) for threads in (1, 2))
    assert together == apart
    assert together.language == "en" and "Saturday" in "".join(word.text for word in together.words[0])


@given(
    arrays(np.int64, st.tuples(st.integers(1, 5), st.integers(1, 7)), elements=st.integers(-9, 9), fill=st.nothing())
)
def test_warping_finds_a_cheapest_path(costs):
    rows, columns = costs.shape
    least = np.full((rows + 1, columns + 1), np.inf)
    least[0, 0] = 0
    for row, column in np.ndindex(rows, columns):
        least[row + 1, column + 1] = costs[row, column] + min(*least[row, column : column + 2], least[row + 1, column])
    firsts = entries(costs.astype(float))
    ends = [{max(after, first + 1), after + 1} for first, after in pairwise(firsts)] + [{columns}]
    total = sum(min(row[first:end].sum() for end in own) for row, first, own in zip(costs, firsts, ends, strict=True))
    assert total == least[-1, -1]
