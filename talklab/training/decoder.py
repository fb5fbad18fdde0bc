"""Whisper's decoder as a loss on an encoder's states."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from talkbase.errors import OptionError
from talklab.pretrained import load_pretrained
from talklab.whisper import Tokens

_IGNORED = -100


class Reading(NamedTuple):
    """For each text."""

    surprise: Tensor
    """The cross-entropy of its tokens, summed."""
    errors: Tensor
    """How many were not the decoder's choice."""
    counts: Tensor
    first: Tensor
    """(text, token): the logits of the first."""


class Decoder(nn.Module):
    """Frozen as it is loaded."""

    def __init__(self, model: str) -> None:
        super().__init__()
        self.name, self._tokens = model, Tokens(model)
        self.network = load_pretrained("WhisperModel", model).decoder.requires_grad_(False)

    def prompt(self, language: str) -> list[int]:
        if self._tokens.multilingual and language not in self._tokens.languages:
            raise OptionError(f"data.language: {self.name} has no language {language!r}")
        return self._tokens.prompt(language)

    def tokens(self, text: str) -> list[int]:
        return self._tokens.tokenizer.encode(f" {text}".rstrip(), add_special_tokens=False).ids

    def forward(self, states: Tensor, texts: Sequence[str], languages: Sequence[str]) -> Reading:
        """How well it foresees each token of the texts from (text, frame, width) states and the tokens before."""
        prompts, end = list(map(self.prompt, languages)), self._tokens.end
        rows = [torch.tensor([*prompt, *self.tokens(text), end]) for prompt, text in zip(prompts, texts, strict=True)]
        tokens = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_IGNORED).to(states.device)
        read = self.network(tokens[:, :-1].clamp(min=0), encoder_hidden_states=states, use_cache=False)
        wanted = tokens[:, len(prompts[0]) :]
        counted = wanted != _IGNORED
        logits = read.last_hidden_state[:, len(prompts[0]) - 1 :][counted] @ self.network.embed_tokens.weight.T
        owner, place = counted.nonzero().T
        owners = functional.one_hot(owner, len(rows)).float()
        surprise = functional.cross_entropy(logits.float(), wanted[counted], reduction="none")
        errors = (logits.argmax(1) != wanted[counted]).float()
        return Reading(surprise @ owners, errors @ owners, owners.sum(0), logits[place == 0].float())
