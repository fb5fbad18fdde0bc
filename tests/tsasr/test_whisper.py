"""Our Whisper beside CTranslate2's, on whisper-tiny."""

import shutil
from itertools import pairwise

import ctranslate2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.torch import load_file, save_file

from talkbase.signal import RATE
from talklab import hub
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
        times = token_times(torch.cat(one.readings[0].looks, 1)[..., :count].float().numpy(), len(text))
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


def test_an_output_layer_of_its_own_is_kept(tmp_path, monkeypatch):
    for name in ("config.json", "generation_config.json", "tokenizer.json"):
        shutil.copy(hub.fetch(TINY, name), tmp_path)
    state = load_file(hub.fetch(TINY, "model.safetensors"))
    embeddings = state["model.decoder.embed_tokens.weight"].half()
    save_file(state | {"proj_out.weight": -embeddings}, tmp_path / "model.safetensors")
    monkeypatch.setenv("TALKOVER_CACHE", str(tmp_path.with_name("untied-cache")))
    decoder = WhisperDecoder.load(str(tmp_path))
    assert torch.equal(decoder.embeddings, embeddings) and torch.equal(decoder.vocabulary.weight, -embeddings.float())


def test_a_wider_search_does_not_stop_while_a_better_reading_goes_on(corpora, load):
    clip = load(corpora / "calls/mono/0851d5916008439f.flac")[0, 5 * RATE : 7 * RATE]
    (words,) = Whisper(TINY, Compute.choose("cpu"), nbest=2).recognize([clip], "en").words
    assert "bank" in words[-1].text.lower()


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
