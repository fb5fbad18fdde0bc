"""Edit distances between streams of tokens, by meeteval, and the pairing of speakers that makes them least.

meeteval's own cpWER and tcpWER refuse more than 20 speakers, so only its distances are used here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from meeteval.wer import siso_word_error_rate
from meeteval.wer.matching import cy_levenshtein

from talkbase.scoring.matching import best_pairs
from talkbase.scoring.tokens import Streams, Token
from talkbase.scoring.word_errors import WordErrors


class Aligner:
    """Aligns by text alone."""

    def distance(self, reference: list[Token], hypothesis: list[Token]) -> int:
        return cy_levenshtein.levenshtein_distance(texts(reference), texts(hypothesis))

    def errors(self, reference: list[Token], hypothesis: list[Token]) -> WordErrors:
        counts = siso_word_error_rate(" ".join(texts(reference)), " ".join(texts(hypothesis)))
        return WordErrors(len(reference), counts.substitutions, counts.deletions, counts.insertions)

    def pair_speakers(self, reference: Streams, hypothesis: Streams) -> dict[str, str]:
        """The hypothesis speaker of each reference speaker who has one, for the fewest errors in all."""
        savings = {
            (speaker, other): len(spoken) + len(found) - self.distance(spoken, found)
            for speaker, spoken in reference.items()
            for other, found in hypothesis.items()
        }
        return best_pairs(savings)

    def paired_errors(self, reference: Streams, hypothesis: Streams, pairs: Mapping[str, str]) -> WordErrors:
        """The errors of all streams. Those that `pairs` leaves out are deleted or inserted whole."""
        partners = set(pairs.values())
        deleted = sum(len(tokens) for speaker, tokens in reference.items() if speaker not in pairs)
        inserted = sum(len(tokens) for speaker, tokens in hypothesis.items() if speaker not in partners)
        unpaired = WordErrors(words=deleted, deletions=deleted, insertions=inserted)
        return sum((self.errors(reference[speaker], hypothesis[other]) for speaker, other in pairs.items()), unpaired)


@dataclass(frozen=True)
class TimedAligner(Aligner):
    """Aligns two words only where the middle of the hypothesis word is within `collar` seconds of the other."""

    collar: float

    def distance(self, reference: list[Token], hypothesis: list[Token]) -> int:
        return cy_levenshtein.time_constrained_levenshtein_distance(*self._arguments(reference, hypothesis))

    def errors(self, reference: list[Token], hypothesis: list[Token]) -> WordErrors:
        """meeteval's alignment keeps a table of all pairs of words, so the insertions are read from a distance.

        When every error costs `unit` and an insertion one more, the cheapest alignment has the fewest errors, and its
        cost beyond theirs is its number of insertions. `unit` is as large as 32-bit costs allow.
        """
        arguments = self._arguments(reference, hypothesis)
        distance = cy_levenshtein.time_constrained_levenshtein_distance
        errors, unit = distance(*arguments), 2**30 // (len(reference) + len(hypothesis) + 1)
        insertions = distance(*arguments, cost_del=unit, cost_ins=unit + 1, cost_sub=unit) - errors * unit
        deletions = insertions + len(reference) - len(hypothesis)
        return WordErrors(len(reference), errors - insertions - deletions, deletions, insertions)

    def _arguments(self, reference: list[Token], hypothesis: list[Token]) -> tuple[object, ...]:
        spans = [(float(token.start), float(token.end)) for token in reference]
        middles = [(token.start + token.end) / 2 for token in hypothesis]
        windows = [(middle - self.collar, middle + self.collar) for middle in middles]
        return texts(reference), texts(hypothesis), spans, windows


def texts(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]
