"""Text in any script: how wide it is, where it may be broken, and when its pieces are spoken."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from talkbase.formats.source import CONTROL
from talkbase.transcript import Word

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han, and their punctuation.
_WITHOUT_BLANKS = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)


def one_line(text: str) -> str:
    """The text with one blank for each run of blanks, line breaks and control characters."""
    return " ".join(CONTROL.sub(" ", text).split())


def width(text: str) -> int:
    """The columns that the text takes: two for a wide character, none for a combining one."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) != "Mn")


def join_text(pieces: Iterable[str]) -> str:
    """Join with blanks, except within a script that has none."""
    text = ""
    for piece in filter(None, map(one_line, pieces)):
        attached = not text or (_WITHOUT_BLANKS.match(text[-1]) and _WITHOUT_BLANKS.match(piece))
        text += piece if attached else f" {piece}"
    return text


def breakable_pieces(text: str) -> list[str]:
    """Words, or single characters where the script has no blanks. Marks and punctuation stay attached."""
    pieces: list[str] = []
    for word in text.split():
        pieces.append(word[0])
        for character in word[1:]:
            last = pieces[-1][-1]
            starts_piece = unicodedata.category(character) in ("Lo", "Ps") and unicodedata.category(last) != "Ps"
            if starts_piece and _WITHOUT_BLANKS.match(character) and _WITHOUT_BLANKS.match(last):
                pieces.append("")
            pieces[-1] += character
    return pieces


def spread(pieces: list[str], start: float, end: float) -> list[Word]:
    """Estimate word times: each piece gets a share of the time in proportion to its length."""
    edges = list(accumulate(map(len, pieces), initial=0))
    times = [start + (end - start) * edge / edges[-1] for edge in edges[:-1]] + [end]
    return [Word(piece, times[index], times[index + 1]) for index, piece in enumerate(pieces)]
