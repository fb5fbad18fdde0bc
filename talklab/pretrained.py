"""Models in the format of `transformers`, which takes seconds to import."""

from typing import Any

import torch

from talkbase.errors import ModelError
from talklab import hub


def load_pretrained(kind: str, source: str) -> Any:
    """The class of that name in float32, from a hub repository or a folder with config.json and model.safetensors."""
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    config, _ = (hub.fetch(source, name) for name in ("config.json", "model.safetensors"))
    try:
        return getattr(transformers, kind).from_pretrained(config.parent, dtype=torch.float32)
    except Exception as error:  # the libraries that read these files each raise errors of their own
        raise ModelError(f"{source}: cannot be loaded: {error}") from error


def load_tokenizer(source: str) -> Any:
    from tokenizers import Tokenizer

    path = hub.fetch(source, "tokenizer.json")
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # its errors have no class of their own
        raise ModelError(f"{path}: is not a tokenizer ({error})") from error
