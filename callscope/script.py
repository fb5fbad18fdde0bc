"""How much of a script the agent said."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from callscope.results import Adherence, Line
from talkbase.errors import InputError
from talkbase.formats.source import read_text
from talkbase.transcript import Segment

MAX_WORDS = 5000
SAID, DEPARTED = 0.8, 0.4
"""The shares of a line's words that must be heard, in order, for it to have each status."""

_SLOT = re.compile(r"\{[^{}\n]*\}|\[[^\[\]\n]*\]|<[^<>\n]*>|_{2,}")
_BULLET = re.compile(r"^\s*(([-*•]|\d+[.)])\s+)?(agent *:)?", re.IGNORECASE)
_NOT_SAID = re.compile(r"\s*(#|(([-*•]|\d+[.)])\s+)?(customer|caller|client) *:)", re.IGNORECASE)
_NEGATIONS = frozenset(("not", "no", "never", "nicht", "kein", "keine", "pas"))
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<=[.?!])\s+(?=[^\Wa-z\d])")
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_SHORT_FORMS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
_SHORT_FORMS |= {"'ll": " will", "'ve": " have", "'d": " would", "'s": " is", "thanks": "thank you", "ok": "okay"}
_SHORT_FORMS |= dict(zip("0123456789", "zero one two three four five six seven eight nine".split(), strict=True))  # noqa: SIM905
_SHORT_FORM = re.compile("|".join(rf"{form}\b" if "'" in form else rf"\b{form}\b" for form in _SHORT_FORMS))
_EXTRA_WORD = 0.34  # of the cost of a missing one
_LONG_WORD = 6  # letters; a shorter word counts for less, since "this is" is said in any call
_SLOT_WORDS = 8


def _tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return _TOKEN.findall(_SHORT_FORM.sub(lambda found: _SHORT_FORMS[found[0]], plain))


@dataclass(frozen=True)
class Script:
    """Each line is a sentence that must be said somewhere. A slot, such as {name}, stands for a few words."""

    lines: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> "Script":
        rows = (_BULLET.sub("", row).strip() for row in read_text(path).split("\n") if not _NOT_SAID.match(row))
        lines = [line for row in rows for line in _SENTENCE_END.split(row) if _tokens(_SLOT.sub(" ", line))]
        if not 0 < sum(len(_tokens(line)) for line in lines) <= MAX_WORDS:
            raise InputError(f"{path}: a script needs from 1 to {MAX_WORDS} words")
        return cls(tuple(" ".join(line.split()) for line in lines))

    def check(self, segments: Sequence[Segment]) -> Adherence:
        """Against what the agent said."""
        words = [(w.text, w.start) for s in segments for w in s.words] or [(s.text, s.start) for s in segments]
        owners = [number for number, (text, _) in enumerate(words) for _ in _tokens(text)]
        said = np.array([token for text, _ in words for token in _tokens(text)], str)
        lines, sizes = [], []
        for text in self.lines:
            parts = [_tokens(part) for part in _SLOT.split(text)]
            share, first, last = _best_match(parts, said)
            found: dict[str, Any] = {"status": "left out"}
            if share >= DEPARTED:
                heard = words[owners[first] : owners[last - 1] + 1]
                found = {"heard": " ".join(word for word, _ in heard), "start": heard[0][1]}
                denials = {bool(_NEGATIONS & {*own}) for own in (said[first:last], chain.from_iterable(parts))}
                found["status"] = "said" if share >= SAID and len(denials) == 1 else "departed"
            lines.append(Line(text=text, **found))
            sizes.append(sum(map(len, parts)))
        left_out, departed = (
            float(np.average([line.status == status for line in lines], weights=sizes))
            for status in ("left out", "departed")
        )
        return Adherence(left_out=left_out, departed=departed, lines=lines)


def _best_match(parts: Sequence[Sequence[str]], said: np.ndarray) -> tuple[float, int, int]:
    """The share of a line that is said at its best place, and that place. Slots stand between the `parts`."""
    usual = float(np.mean([min(len(token), _LONG_WORD) for part in parts for token in part]))
    places = np.arange(len(said) + 1)
    costs, starts = np.zeros(len(places)), places
    for number, part in enumerate(parts):
        for _ in range(_SLOT_WORDS if number else 0):
            costs, starts = _stepped(costs, starts, costs[:-1], 0)
        for token in part:
            weight = min(len(token), _LONG_WORD) / usual
            costs, starts = _stepped(costs, starts, costs[:-1] + weight * (said != token), weight)
            slanted = costs - _EXTRA_WORD * places
            lowest = np.minimum.accumulate(slanted)
            costs = lowest + _EXTRA_WORD * places
            starts = starts[np.maximum.accumulate(np.where(slanted == lowest, places, 0))]
    last = int(costs.round(6).argmin())
    return 1 - float(costs.round(6)[last]) / sum(map(len, parts)), int(starts[last]), last


def _stepped(
    costs: np.ndarray, starts: np.ndarray, taking: np.ndarray, leaving: float
) -> tuple[np.ndarray, np.ndarray]:
    """One row of the edit distance: a step takes the next word said, or it does not."""
    takes = np.append(False, taking < costs[1:] + leaving)
    return np.where(takes, np.append(0, taking), costs + leaving), np.where(takes, np.roll(starts, 1), starts)
