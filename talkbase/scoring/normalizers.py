"""Text normalizers: from one speaker's written words to the tokens that are compared."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from typing import Protocol

# The length is bounded so that a stray bracket cannot swallow the rest of a recording.
_ANNOTATION = re.compile(r"[<\[][^<>\[\]]{0,200}[>\]]|\([^()]{0,200}\)|[<>\[\]()]")
_NUMBER_PIECE = re.compile(r"\d(?:st|nd|rd|th|s)\b|\d|[^\W\d]+|\S")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


class Normalizer(Protocol):
    description: str

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        """The tokens that stand for each word. `words` is all that one speaker said, in order."""


class Verbatim:
    description = "none (words as written)"

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        return [[word] for word in words]


class Basic:
    description = "basic (no case, punctuation or bracketed text; unspaced scripts by character)"

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        folded = [unicodedata.normalize("NFKC", word).casefold() for word in _without_annotations(words)]
        return ["".join(map(self._spaced, word)).split() for word in folded]

    @staticmethod
    def _spaced(character: str) -> str:
        category = unicodedata.category(character)
        if character == "'" or category == "Cf":
            return ""
        if category[0] not in "LMN":
            return " "
        return f" {character} " if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else character


class English:
    """Whisper's normalizer reads across words ("twenty five"), so it is given whole phrases and never a segment."""

    description = "english (Whisper's English normalizer, then numbers split into single digits)"

    def __init__(self) -> None:
        from whisper_normalizer.english import EnglishTextNormalizer

        self._whisper = EnglishTextNormalizer()
        self._number_words = {*self._whisper.standardize_numbers.words, "half"}
        self._tokens = cache(self._normalize)

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        return [tokens for phrase in self._phrases(_without_annotations(words)) for tokens in self._by_word(phrase)]

    def _normalize(self, text: str) -> list[str]:
        # Whisper spells a lone 1 as "one", which would then not match the 1 of a longer number.
        return _NUMBER_PIECE.findall(re.sub(r"\bone\b", "1", self._whisper(text + " ")))

    def _phrases(self, words: list[str]) -> Iterator[list[str]]:
        """Cut between plain words only, where no rule of the normalizer reaches across."""
        plain = [self._is_plain(word) for word in words]
        cuts = [index for index in range(1, len(words)) if plain[index - 1] and plain[index]]
        return (words[first:last] for first, last in pairwise([0, *cuts, len(words)]))

    def _is_plain(self, word: str) -> bool:
        bare = word.lower().rstrip(".,;:?!")
        return bare.isalpha() and bare not in self._number_words and self._tokens(word) == [bare]

    def _by_word(self, phrase: list[str]) -> list[list[str]]:
        """Trace the phrase's tokens to its words, by aligning them with the tokens that each word has alone."""
        alone = [self._tokens(word) for word in phrase]
        apart, together = [token for tokens in alone for token in tokens], self._tokens(" ".join(phrase))
        if apart == together:
            return alone
        owners = [index for index, tokens in enumerate(alone) for _ in tokens] or [0]
        by_word: list[list[str]] = [[] for _ in phrase]
        for _, first, last, begin, end in SequenceMatcher(None, apart, together).get_opcodes():
            for step, token in enumerate(together[begin:end]):
                source = first + step * (last - first) // (end - begin)
                by_word[owners[min(source, len(owners) - 1)]].append(token)
        return by_word


def _without_annotations(words: Sequence[str]) -> list[str]:
    """Blank out text in brackets, such as "[door slams]", and straighten apostrophes. Every word keeps its place."""
    text = "\n".join(words).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = _ANNOTATION.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    return [word.strip() for word in text.split("\n")] if words else []


NORMALIZERS: dict[str, Callable[[], Normalizer]] = {"english": English, "basic": Basic, "none": Verbatim}
