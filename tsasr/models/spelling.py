"""From a CTC model's frames to timed words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from talkbase.transcript import Word
from tsasr.models.ctc_search import Tokens, best_texts, token_frames
from tsasr.nbest import with_alternatives


@dataclass(frozen=True)
class Speller:
    """`pieces` has the text of each token that spells something. One that begins with a blank begins a word."""

    pieces: Mapping[int, str]
    blank: int
    nbest: int = 1

    def words(self, probabilities: NDArray[np.floating], step: float) -> list[Word]:
        """The likeliest, in (frame, token) probabilities whose frames are `step` seconds apart."""
        return self.placed(best_texts(probabilities, self.blank, self.nbest), probabilities, step)

    def placed(
        self, readings: Sequence[tuple[Tokens, float]], probabilities: NDArray[np.floating], step: float
    ) -> list[Word]:
        """The words of the first of several readings, which come with their log probabilities."""
        texts, scores = zip(*readings, strict=True)
        tokens = np.array(texts[0], np.intp)
        frames = token_frames(probabilities, texts[0], self.blank).clip(max=len(probabilities) - 1)
        words = [
            Word(
                f" {text}",
                frames[places[0]].item() * step,
                (frames[places[-1]].item() + 2) * step,
                float(probabilities[frames[places], tokens[places]].prod()),
            )
            for text, places in self._spelt(texts[0])
        ]
        return with_alternatives(words, [" ".join(word for word, _ in self._spelt(text)) for text in texts], scores)

    def _spelt(self, tokens: Tokens) -> list[tuple[str, list[int]]]:
        """Each word, and the places of its pieces among the tokens."""
        pieces, words = [self.pieces.get(token, "") for token in tokens], [list[int]()]
        for place, piece in enumerate(pieces):
            words += [[]] if piece.startswith(" ") else []
            words[-1] += [place] if piece.strip() else []
        return [("".join(pieces[place].strip() for place in places), places) for places in words if places]
