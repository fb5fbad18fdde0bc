import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from eend.linking.count import SpeakerCount
from eend.linking.grouping import Grouping
from eend.linking.groups import Groups
from eend.linking.judge import Judge
from eend.linking.merging import Table
from eend.linking.sorting import piece_clues
from eend.pieces import Pieces
from talklab.speakers.encoder import unit

JUDGE = Judge.load("ge2e")


def conversation(people, turns, seed=0):
    """Turns of three pieces, with clearly different voices and a local model that is always right."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.concatenate([rng.permutation(people) for _ in range(turns // people)]), 3)
    count = len(truth)
    spans = 1.5 * (np.arange(count)[:, None] + np.array([0.0, 1.0]))

    def link(offsets, same, value):
        bands = [value * ((truth[:-offset] == truth[offset:]) == same) for offset in offsets]
        half = sparse.diags_array(bands, offsets=offsets, shape=(count, count), dtype=np.float32).tocsr()
        return half + half.T

    links = (link([1], True, 1.0), link([1, 2], True, 0.6), link([1, 2], False, 0.6), link([1], True, 0.0))
    voices = unit(rng.normal(size=(people, 96))[truth] + 0.6 * rng.normal(size=(count, 96)))
    return Groups.of(Pieces(spans, spans, np.ones(count, bool), links), voices), truth


@pytest.mark.parametrize(("people", "turns"), [(1, 1), (1, 300), (2, 4), (5, 20), (12, 600)])
def test_one_label_per_person_at_any_length(people, turns):
    pieces, truth = conversation(people, turns)
    grouping = Grouping.find(pieces, JUDGE)
    assert grouping.speakers == len(set(zip(truth, grouping.labels, strict=True))) == people


@settings(max_examples=25)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=2), st.integers(1, 8), st.integers(0, 2))
def test_bounds_hold_over_all_sides(people, least, slack):
    sides = [Grouping.find(conversation(count, 3 * count)[0], JUDGE) for count in people]
    found = sum(side.speakers for side in SpeakerCount(least, least + slack).enforce(sides))
    assert found == max(np.clip(sum(people), least, least + slack), len(sides))


def test_a_forced_split_parts_the_two_who_were_merged():
    pieces, truth = conversation(3, 12)
    _, split = Grouping(pieces, np.minimum(truth, 1), JUDGE).more()
    assert split.speakers == len(set(zip(truth, split.labels, strict=True))) == 3


@given(st.integers(0, 17))
def test_merging_and_moving_see_the_same_evidence(piece):
    pieces, truth = conversation(3, 6)
    table = Table(pieces)
    rests = [np.setdiff1d(np.flatnonzero(truth == speaker), [piece]) for speaker in range(3)]
    for first, *others in rests:
        for other in others:
            table.merge(first, other)
    expected = table.clues(np.array([piece]), np.array([rest[0] for rest in rests]))
    np.testing.assert_allclose(piece_clues(pieces, truth, np.array([piece]))[0][0], expected, atol=1e-4)


def test_odd_pieces_of_others_are_no_speaker_but_someone_who_says_little_is():
    pieces, truth = conversation(4, 200)
    kept = np.flatnonzero((truth != 3) | (np.arange(len(truth)) < 40))
    labels = truth[kept]
    labels[100::40] = 4
    assert Grouping(pieces.take(kept), labels, JUDGE)._oddments().tolist() == [4]
