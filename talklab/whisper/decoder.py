"""Whisper's decoder, and its tokens."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self, cast

import torch
from torch import Tensor, nn

from talklab.pretrained import load_tokenizer
from talklab.whisper import layouts
from talklab.whisper.encoder import Layer
from talklab.whisper.files import Part

Memory = Sequence[tuple[Tensor, Tensor]]
"""What each layer hears of one clip: (head, feature, frame) keys and (head, frame, feature) values."""

_MULTILINGUAL = 51865  # tokens, at least


class Step(NamedTuple):
    states: Tensor
    """(text, token, width)."""
    past: list[Tensor]
    """Each layer's (2, text, head, token, feature) keys and values, of all tokens so far."""
    looks: list[list[Tensor]]
    """For each layer and clip, the (head, text of the clip and token, frame) attention."""


class ListeningLayer(Layer):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__(width, heads, hidden)
        self.listening_norm, self.recall = nn.LayerNorm(width), nn.Linear(width, 2 * width)
        self.ask, self.gather = nn.Linear(width, width), nn.Linear(width, width)

    def remember(self, heard: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self.recall(heard).T.contiguous().unflatten(0, (2, self.heads, -1))
        return keys, values.mT  # with frames side by side, a CPU reads both fastest

    def step(
        self, states: Tensor, memories: Sequence[tuple[Tensor, Tensor]], past: Tensor | None
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """`memories` has this layer's of each clip."""
        projected = self.project(states)
        present = projected[1:] if past is None else torch.cat([past, projected[1:]], 3)
        states = states + self.attend(projected[0], present[0], present[1], causal=past is None)
        queries = self.ask(self.listening_norm(states)) * projected.shape[-1] ** -0.5
        queries = queries.reshape(len(memories), -1, self.heads, projected.shape[-1]).transpose(1, 2)
        looks = [torch.bmm(asked, keys).softmax(-1) for asked, (keys, _) in zip(queries, memories, strict=True)]
        heard = torch.stack([torch.bmm(look, values) for look, (_, values) in zip(looks, memories, strict=True)])
        states = states + self.gather(heard.transpose(1, 2).reshape(states.shape))
        return states + self.dense(states), present, looks


class WhisperDecoder(Part):
    """Clips may differ in length, and each has the same number of texts, which are in the clips' order."""

    part = "decoder"
    rows: Tensor
    """The vocabulary's weights as they are stored. They stay on the CPU, and outlast its layer's rounding."""
    embeddings: Tensor

    def __init__(self, tokens: int, width: int, layers: int, heads: int, hidden: int, positions: int) -> None:
        super().__init__()
        self.vocabulary = nn.Linear(width, tokens, bias=False)
        self.positions = nn.Parameter(torch.empty(positions, width))
        self.layers = cast(
            "Sequence[ListeningLayer]", nn.ModuleList(ListeningLayer(width, heads, hidden) for _ in range(layers))
        )
        self.norm = nn.LayerNorm(width)

    @classmethod
    def of(cls, sizes: list[int], state: dict[str, Tensor]) -> Self:
        decoder = super().of(sizes, {name: tensor for name, tensor in state.items() if name != layouts.UNTIED})
        decoder.rows = state["vocabulary.weight"]
        decoder.embeddings = state.get(layouts.UNTIED, decoder.rows)
        return decoder

    @classmethod
    def convert_more(cls, source: str, folder: Path) -> None:
        load_tokenizer(source).save(str(folder / "tokenizer.json"), pretty=False)
        (folder / "decoding.json").write_text(json.dumps(layouts.decoding(source)))

    def remember(self, heard: Tensor) -> Memory:
        """From the encoder's (frame, width) states of one clip."""
        return [layer.remember(heard.to(self.positions.dtype)) for layer in self.layers]

    def forward(self, tokens: Tensor, memories: Sequence[Memory], past: Sequence[Tensor] = ()) -> Step:
        """For (text, token) numbers on the CPU: whole texts or, after a `past`, one more token of each."""
        positions = self.positions[past[0].shape[3] if past else 0 :][: tokens.shape[1]]
        states, presents, looks = self.embeddings[tokens].to(positions) + positions, [], []
        for number, layer in enumerate(self.layers):
            states, present, look = layer.step(states, [m[number] for m in memories], past[number] if past else None)
            presents.append(present)
            looks.append(look)
        return Step(self.norm(states), presents, looks)


class Tokens:
    """A model's tokenizer, its special tokens, and the settings of `layouts.decoding`."""

    def __init__(self, source: str) -> None:
        folder = WhisperDecoder.folder(source)
        self.tokenizer = load_tokenizer(str(folder))
        special = {token.content[2:-2]: id for id, token in self.tokenizer.get_added_tokens_decoder().items()}
        self.end, self.start, self._plain = special["endoftext"], special["startoftranscript"], special["notimestamps"]
        self.no_speech, self._transcribe = self._plain - 1, special["transcribe"]
        count, _, layers, heads, *_ = json.loads((folder / "sizes.json").read_bytes())
        self.multilingual = count >= _MULTILINGUAL
        known = {name: id for name, id in special.items() if self.start < id < special["translate"]}
        self.languages = known if self.multilingual else {"en": self.start + 1}
        decoding = json.loads((folder / "decoding.json").read_bytes())
        self.never = torch.tensor(decoding["never"], dtype=torch.long)
        self.not_first = torch.tensor(decoding["never"] + decoding["not_first"], dtype=torch.long)
        # A distilled model may list heads of its teacher's that it lacks.
        listed = [(layer, head) for layer, head in decoding["aligners"] if layer < layers and head < heads]
        self.aligners = listed or list(product(range(layers // 2, layers), range(heads)))

    def prompt(self, language: str) -> list[int]:
        return [self.start, *([self.languages[language], self._transcribe] if self.multilingual else []), self._plain]
