import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from talkbase.transcript import Word
from talkbase.turns import Turn
from talklab import hub
from tsasr.attribution import attribute
from tsasr.models.whisper_words import before_loop, timed_words


@pytest.fixture(scope="module")
def split():
    tokenizer = Tokenizer.from_file(str(hub.fetch("openai/whisper-base", "tokenizer.json")))

    def words(text, language="en"):
        tokens = tokenizer.encode(text, add_special_tokens=False).ids
        return timed_words(tokens, np.arange(len(tokens) + 1.0), [0.5] * len(tokens), language, tokenizer.decode)

    return words


def test_numerals_and_punctuation_stay_in_their_words(split):
    words = split(' It costs $24.50, or 3.5% - "cheap", isn\'t it?')
    assert [word.text for word in words] == [
        " It",
        " costs",
        " $24.50,",
        " or",
        " 3.5%",
        ' - "cheap",',
        " isn't",
        " it?",
    ]
    assert all(word.start < word.end and word.confidence == 0.5 for word in words)


@pytest.mark.parametrize(("text", "language"), [("今日は良い天気ですね。鬱陶しい", "ja"), (" नमस्ते दुनिया", "hi")])
def test_characters_of_several_tokens_stay_whole(split, text, language):
    words = split(text, language)
    assert "".join(word.text for word in words) == text
    assert len(words) > 1


def test_punctuation_alone_is_no_word(split):
    assert split(" ... ♪") == []


@given(st.lists(st.integers(0, 99), max_size=20, unique=True), st.integers(1, 30))
def test_a_loop_is_cut_after_one_round(opening, cycle):
    loop = list(range(100, 100 + cycle))
    assert before_loop(opening + loop * (3 + 24 // cycle)) == opening + loop


def test_people_may_repeat_themselves():
    tokens = [1, 2] * 6 + [3] * 8 + [4, 5, 6, 7, 8, 9] * 2
    assert before_loop(tokens) == tokens


def said(segments):
    return [(segment.speaker, segment.text) for segment in segments]


def words_at(*items):
    return [Word(text, start, end) for text, start, end in items]


def test_a_sentence_stays_with_its_speaker_through_overlap():
    words = words_at((" I", 0, 1), (" will", 1, 2), (" go.", 2, 3), (" Fine", 3, 4), (" then.", 4, 5))
    assert said(attribute(words, [Turn(0, 3.7, "a"), Turn(1, 5, "b")])) == [("a", "I will go."), ("b", "Fine then.")]


def test_a_word_between_turns_goes_to_the_nearer():
    words = words_at((" One.", 0, 1), (" Two.", 3.6, 3.9))
    assert said(attribute(words, [Turn(0, 1, "a"), Turn(4, 5, "b")])) == [("a", "One."), ("b", "Two.")]


def test_a_number_is_one_word_unless_two_people_say_it(split):
    words = split(" 588-757-2298-588.")
    assert said(attribute(words, [Turn(0, 99, "a")])) == [("a", "588-757-2298-588.")]
    assert len(attribute(words, [Turn(0, 99, "a")])[0].words) == 1
    change = words[-1].start
    assert said(attribute(words, [Turn(0, change, "a"), Turn(change, 99, "b")])) == [
        ("a", "588-757-2298-"),
        ("b", "588."),
    ]
