"""Folders that are costly to fill, and are filled once."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cached_folder(cache: Path, kind: str, identity: object, fill: Callable[[Path], None]) -> Path:
    """The folder in `cache` that `fill` made for this `identity`. It runs once, also among several processes."""
    folder = cache / f"{kind}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                partial = folder.with_suffix(".partial")
                shutil.rmtree(partial, ignore_errors=True)  # what a killed run left
                partial.mkdir()
                try:
                    fill(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    return folder
