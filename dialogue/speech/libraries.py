"""The libraries of the extras, imported when they are first needed."""

import importlib
import io
from contextlib import redirect_stdout
from typing import Any

from talkbase.extras import importing
from talklab.extras import needing

_EXTRAS = {"espeakng_loader": "dialogue", "parselmouth": "dialogue", "soundfile": "dialogue", "pyopenjtalk": "japanese"}


def library(name: str) -> Any:
    with importing(_EXTRAS):
        return importlib.import_module(name)


def espnet(module: str) -> Any:
    """A module of `espnet2`, without the note on flash attention that it prints."""
    with needing("espnet"), redirect_stdout(io.StringIO()):
        return importlib.import_module(f"espnet2.{module}")
