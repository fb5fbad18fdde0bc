"""Sentence embeddings: the mean of a pretrained text encoder's states (Reimers and Gurevych, 2019)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from talklab.pretrained import load_pretrained, load_tokenizer

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
LONGEST = 128
"""The tokens of a text that are read."""

_BATCH = 32


class SentenceEncoder:
    """`source` is a hub name or a folder, with config.json, model.safetensors and tokenizer.json."""

    def __init__(self, source: str = DEFAULT) -> None:
        self._tokenizer, self._network = load_tokenizer(source), load_pretrained("AutoModel", source)
        self._tokenizer.enable_truncation(LONGEST)
        self._tokenizer.enable_padding(pad_id=self._network.config.pad_token_id or 0)
        self.source, self.dimension = source, int(self._network.config.hidden_size)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors: (text, dimension)."""
        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors: dict[str, NDArray[np.float32]] = {}
        for first in range(0, len(distinct), _BATCH):
            batch = distinct[first : first + _BATCH]
            vectors.update(zip(batch, self._embed(batch), strict=True))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, self.dimension)

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        ids, mask = torch.tensor([e.ids for e in encoded]), torch.tensor([e.attention_mask for e in encoded])
        states = self._network(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1).float()).numpy()
