"""The sentiment of a text, by a pretrained classifier."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from talkbase.emotions import SENTIMENTS
from talkbase.errors import ModelError
from talklab.pretrained import load_pretrained

TEXT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

_SURE = 6.0  # the log odds below which a model with no neutral class is taken to mean neutral
_BATCH = 32


@torch.inference_mode()
def sentiments(texts: Sequence[str], source: str = TEXT_MODEL) -> NDArray[np.float32]:
    """(text, sentiment) probabilities, in the order of `SENTIMENTS`."""
    from transformers import AutoTokenizer

    model = load_pretrained("AutoModelForSequenceClassification", source)
    try:
        tokenizer = AutoTokenizer.from_pretrained(source)
    except (OSError, ValueError) as error:
        raise ModelError(f"{source}: has no tokenizer that can be loaded: {error}") from error
    columns = {name.lower(): number for number, name in model.config.id2label.items()}
    if not {"negative", "positive"} <= columns.keys():
        raise ModelError(f"{source}: has the labels {', '.join(columns)}, and needs negative and positive")
    parts = (list(texts[first : first + _BATCH]) for first in range(0, len(texts), _BATCH))
    logits = torch.cat(
        [model(**tokenizer(p, padding=True, truncation=True, return_tensors="pt")).logits for p in parts]
    )
    neutral = (logits[:, columns["negative"]] + logits[:, columns["positive"]] + _SURE) / 2
    return torch.stack([logits[:, columns[s]] if s in columns else neutral for s in SENTIMENTS], 1).softmax(1).numpy()
