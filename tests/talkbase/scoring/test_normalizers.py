import random
import re

import pytest
from whisper_normalizer.english import EnglishTextNormalizer

from talkbase.scoring.normalizers import NORMALIZERS


def normalized(name, text):
    return " ".join(token for tokens in NORMALIZERS[name]()(text.split()) for token in tokens)


@pytest.mark.parametrize(
    ("spoken", "written", "tokens"),
    [
        ("twenty five", "25.", "2 5"),
        ("five eight eight", "5-8-8", "5 8 8"),
        ("five eight eight", "588", "5 8 8"),
        ("one um seven one", "1, 7, 1", "1 7 1"),
        ("three dollars and fifty cents", "$3.50", "$ 3 . 5 0"),
        ("one point five percent", "1.5%", "1 . 5 %"),
        ("the twenty first", "The 21st", "the 2 1st"),
        ("it has been grey", "It\N{RIGHT SINGLE QUOTATION MARK}s been [door slams] gray!", "it has been gray"),
    ],
)
def test_spoken_and_written_english_agree(spoken, written, tokens):
    assert normalized("english", spoken) == normalized("english", written) == tokens


def test_phrases_give_what_whisper_gives_for_the_whole_text():
    vocabulary = (
        "the cat a half and one two twenty five hundred thousand point oh double dollars cents per cent minus um "
        "it's he 's been got 'd Mr. colour $3.50 7 21st s th well, stop. - won't first"
    )
    whisper, english, rng = EnglishTextNormalizer(), NORMALIZERS["english"](), random.Random(0)
    for _ in range(400):
        words = ["so", *rng.choices(vocabulary.split(), k=12), "then"]
        expected = re.sub(r"\bone\b", "1", whisper(" ".join(words))).replace(" ", "")
        assert "".join(token for tokens in english(words) for token in tokens) == expected, words


def test_tokens_stay_with_their_words():
    words = ["I'm", "um", "twenty", "five", "today"]
    assert NORMALIZERS["english"]()(words) == [["i", "am"], [], ["2"], ["5"], ["today"]]


@pytest.mark.parametrize("name", ["english", "basic"])
def test_stray_bracket_removes_no_words(name):
    assert normalized(name, "so [ we went [noise] home (laughs) <unk>") == "so we went home"


def test_basic_keeps_marks_and_splits_unspaced_scripts():
    assert normalized("basic", "Straße, L'ÉTÉ! नमस्ते 你好。") == "strasse lété नमस्ते 你 好"


def test_none_changes_nothing():
    assert normalized("none", "Um, [noise] 25") == "Um, [noise] 25"
