"""The likeliest texts for several clips at once: a beam search, which at a width of 1 is greedy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import torch
from torch import Tensor

from talklab.whisper import Memory, Tokens, WhisperDecoder
from tsasr.models.whisper_words import before_loop

_SPARE = 5  # tokens that are weighed beyond the search's width
_LOOP_CHECK = 16  # tokens


class Reading(NamedTuple):
    tokens: tuple[int, ...] = ()
    probabilities: tuple[float, ...] = ()
    score: float = 0.0
    """The log probability of the tokens and, once it is chosen, of their end."""
    looks: tuple[Tensor, ...] = ()
    """The (head, token, frame) attention of the heads that follow the speech: of the prompt, then of each token."""

    @property
    def merit(self) -> float:
        """The score for each token, the end included."""
        return self.score / (len(self.tokens) + 1)


class Found(NamedTuple):
    readings: list[Reading]
    """The best first."""
    no_speech: float


@dataclass(frozen=True)
class Search:
    decoder: WhisperDecoder
    tokens: Tokens

    def languages(self, memory: Memory) -> Tensor:
        """The probability of each of `tokens.languages`."""
        states = self.decoder(torch.tensor([[self.tokens.start]]), [memory]).states
        return self.decoder.vocabulary(states[0])[0, list(self.tokens.languages.values())].float().softmax(0).cpu()

    def run(self, memories: Sequence[Memory], limits: Sequence[int], language: str, width: int) -> list[Found]:
        """Up to `width` readings of each clip, with at most its limit of tokens."""
        step = self.decoder(torch.tensor([self.tokens.prompt(language)] * len(memories)), memories)
        no_speech = self.decoder.vocabulary(step.states[:, 0]).float().softmax(1)[:, self.tokens.no_speech].tolist()
        beams, ended = {clip: [Reading()] for clip in range(len(memories))}, [list[Reading]() for _ in memories]
        for length in count():
            best, choices = self._choices(step.states[:, -1], width + _SPARE, first=length == 0)
            rows, row = list[int](), 0
            for place, (clip, beam) in enumerate(list(beams.items())):
                looks = self._aligning([layer[place] for layer in step.looks]).chunk(len(beam), 1)
                beam = [
                    reading._replace(looks=(*reading.looks, look.bfloat16()))
                    for reading, look in zip(beam, looks, strict=True)
                ]
                options = [
                    (reading.score + chance, chance, token, at)
                    for at, reading in enumerate(beam)
                    for chance, token in zip(best[row + at], choices[row + at], strict=True)
                ]
                grown, parents = self._extended(beam, sorted(options, reverse=True), width, ended[clip])
                best_ended = max((reading.merit for reading in ended[clip]), default=-math.inf)
                over = _overlong(beam[0].tokens, limits[clip])
                if not over and (len(ended[clip]) < width or grown[0].score / (length + 1) > best_ended):
                    beams[clip], rows = grown, rows + [row + at for at in parents]
                else:
                    ended[clip] += beam if over else []
                    del beams[clip]
                row += len(beam)
            if not beams:
                break
            past = step.past if rows == list(range(row)) else [layer[:, rows] for layer in step.past]
            last = torch.tensor([reading.tokens[-1:] for beam in beams.values() for reading in beam])
            step = self.decoder(last, [memories[clip] for clip in beams], past)
        ranked = (sorted(found, key=lambda reading: reading.merit, reverse=True)[:width] for found in ended)
        return list(map(Found, ranked, no_speech))

    def _choices(self, states: Tensor, count: int, first: bool) -> tuple[list[list[float]], list[list[int]]]:
        """For each text, the log probabilities of its likeliest tokens, and those tokens: of words, or the end."""
        logits = self.decoder.vocabulary(states).float()
        logits[:, self.tokens.not_first if first else self.tokens.never] = -torch.inf
        logits = logits[:, : self.tokens.end + 1]
        choices = logits.topk(count).indices
        # Most of what 8 bits cost the decoder is lost in this layer, so the few that matter are scored exactly.
        exact = (self.decoder.rows[choices.cpu()].to(logits) * states[:, None]).sum(2)
        chances = logits.scatter_(1, choices, exact).log_softmax(1).gather(1, choices)
        return chances.tolist(), choices.tolist()

    def _aligning(self, looks: Sequence[Tensor]) -> Tensor:
        return torch.stack([looks[layer][head] for layer, head in self.tokens.aligners])

    def _extended(
        self,
        beam: Sequence[Reading],
        options: Sequence[tuple[float, float, int, int]],
        width: int,
        ended: list[Reading],
    ) -> tuple[list[Reading], list[int]]:
        """The next beam, and where in `beam` each came from. An end among the best `options` joins `ended`."""
        grown, parents = [], list[int]()
        for rank, (score, chance, token, at) in enumerate(options):
            tokens, probabilities, _, looks = beam[at]
            if token == self.tokens.end and rank < width:
                ended.append(Reading(tokens, probabilities, score, looks))
            elif token != self.tokens.end and len(parents) < width:
                grown.append(Reading((*tokens, token), (*probabilities, math.exp(chance)), score, looks))
                parents.append(at)
        return grown, parents


def _overlong(tokens: Sequence[int], limit: int) -> bool:
    return len(tokens) >= limit or (not len(tokens) % _LOOP_CHECK and len(before_loop(tokens)) < len(tokens))
