"""ORC-WER: each reference utterance goes to whichever hypothesis speaker gives the fewest errors in all.

The exact search fills a table with an axis per hypothesis speaker. Past a fixed size, meeteval's greedy search
chooses the speakers instead. The errors of any choice are an upper bound on the least.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from meeteval.wer.matching.greedy_combination_matching import greedy_combination_matching
from meeteval.wer.matching.mimo_matching import mimo_matching

from talkbase.scoring.alignment import Aligner, texts
from talkbase.scoring.tokens import Streams, Utterance, by_speaker
from talkbase.scoring.word_errors import WordErrors

_EXACT_CELLS = 16_000_000  # of 16 bytes
_EXACT_STEPS = 500_000_000
_BLOCK_WORDS = 2000


def orc_errors(reference: list[Utterance], hypothesis: Streams) -> tuple[WordErrors, bool]:
    """The errors, and whether they are known to be the least possible. They never exceed those of cpWER."""
    if not reference or not hypothesis:
        return Aligner().paired_errors(by_speaker(reference), hypothesis, {}), True
    speakers = list(hypothesis)
    if len(speakers) == 1:
        return _errors(reference, hypothesis, speakers * len(reference)), True
    if _is_small(reference, hypothesis):
        _, choices = mimo_matching([[texts(tokens) for _, tokens in reference]], list(map(texts, hypothesis.values())))
        return _errors(reference, hypothesis, [speakers[stream] for _, stream in choices]), True

    pairs = Aligner().pair_speakers(by_speaker(reference), hypothesis)
    paired = [pairs.get(utterance.speaker, speakers[0]) for utterance in reference]
    greedy = [name for block in _blocks(reference, hypothesis) for name in _greedy_choices(*block, pairs)]
    best = min((_errors(reference, hypothesis, choices) for choices in (paired, greedy)), key=lambda e: e.errors)
    return best, best.errors == 0


def _is_small(reference: list[Utterance], hypothesis: Streams) -> bool:
    cells = math.prod(len(tokens) + 1 for tokens in hypothesis.values())
    words = sum(len(tokens) for _, tokens in reference)
    return cells * (len(reference) + 1) <= _EXACT_CELLS and cells * words * len(hypothesis) <= _EXACT_STEPS


def _errors(reference: list[Utterance], hypothesis: Streams, choices: list[str]) -> WordErrors:
    streams = by_speaker(Utterance(name, tokens) for name, (_, tokens) in zip(choices, reference, strict=True))
    return Aligner().paired_errors(streams, hypothesis, {name: name for name in streams})


def _blocks(reference: list[Utterance], hypothesis: Streams) -> Iterator[tuple[list[Utterance], Streams]]:
    """Runs of utterances with the hypothesis words of their time: the greedy search is quadratic in its input."""
    first, words = 0, 0
    for last, utterance in enumerate(reference, 1):
        words += len(utterance.tokens)
        if words < _BLOCK_WORDS and last < len(reference):
            continue
        block = reference[first:last]
        start = min(tokens[0].start for _, tokens in block) if first else -math.inf
        end = max(tokens[-1].end for _, tokens in block) if last < len(reference) else math.inf
        heard = {name: [t for t in tokens if t.end >= start and t.start <= end] for name, tokens in hypothesis.items()}
        yield block, {name: tokens for name, tokens in heard.items() if tokens} or heard
        first, words = last, 0


def _greedy_choices(reference: list[Utterance], hypothesis: Streams, pairs: Mapping[str, str]) -> list[str]:
    speakers = list(hypothesis)
    stream_of = {speaker: speakers.index(other) for speaker, other in pairs.items() if other in hypothesis}
    numbers: dict[str, int] = defaultdict(count().__next__)
    _, choices = greedy_combination_matching(
        [[numbers[token.text] for token in tokens] for _, tokens in reference],
        [[numbers[token.text] for token in tokens] for tokens in hypothesis.values()],
        [stream_of.get(speaker, 0) for speaker, _ in reference],
    )
    return [speakers[stream] for stream in choices]
