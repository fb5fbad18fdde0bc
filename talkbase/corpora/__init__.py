"""Speech corpora in their own layouts, read as Kaldi data directories."""

import importlib
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from talkbase.errors import InputError, OptionError

if TYPE_CHECKING:
    from talkbase.kaldi import DataDirectory


def corpus_names() -> list[str]:
    """Each public module here is a corpus: it has `prepare(sources)`, and `WHERE`, which says where to get it."""
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))


def prepare_corpus(name: str, sources: Sequence[Path]) -> dict[str, "DataDirectory"]:
    """The corpus's data directories, by the name of their subfolder. The name "" stands for no subfolder."""
    if name not in corpus_names():
        raise OptionError(f"there is no corpus {name!r}; choose from {', '.join(corpus_names())}")
    corpus = importlib.import_module(f"{__name__}.{name}")
    try:
        if not sources:
            raise InputError("no SOURCE is given")
        for source in sources:
            if not source.exists():
                raise InputError(f"{source} does not exist")
        return corpus.prepare([source.absolute() for source in sources])
    except InputError as error:
        raise InputError(f"{name}: {error}\nWhere to get it: {corpus.WHERE}") from error
