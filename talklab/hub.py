"""Model files: fetched once from the hub or taken from a folder, and converted once."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from talkbase.errors import ModelError
from talklab.cache import cached_folder


def fetch(source: str, filename: str) -> Path:
    """The file `filename` of a local folder or a hub repository. A file in the hub's cache needs no network."""
    if Path(source).is_dir():
        path = Path(source, filename)
        if not path.is_file():
            raise ModelError(f"{source}: the model folder has no {filename}")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(source, filename)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, filename))
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise ModelError(f"{source}: no such folder, and {filename} could not be downloaded: {error}") from error


def identity(source: str) -> str:
    """A text that changes when the model does: a name as it is, a local file or folder with its files' state."""
    path = Path(source)
    if not path.exists():
        return source
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return repr([(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def converted(source: str, kind: str, convert: Callable[[Path], None]) -> Path:
    """The cached folder that `convert` fills for `source`."""
    cache = Path(os.environ.get("TALKOVER_CACHE") or user_cache_path("talkover"))
    return cached_folder(cache, kind, identity(source), convert)
