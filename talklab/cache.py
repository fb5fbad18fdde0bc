"""Folders that are costly to fill, and are filled once."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cached_folder(cache: Path, kind: str, identity: object, fill: Callable[[Path], None]) -> Path:
    """The folder in `cache` that `fill` made for this `identity`. It runs once, also among several processes."""
    folder = cache / f"{kind}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=cache) as scratch:
            if not folder.is_dir():
                partial = Path(scratch, kind)
                partial.mkdir()
                fill(partial)
                partial.rename(folder)
    return folder
