"""The files below a folder."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

_MEDIA = re.compile(
    r"\.(3gp|aac|ac3|aif[cf]?|al|amr|ape|asf|au|avi|caf|flac|flv|gsm|m2ts|m4[abv]|mk[av]|mov|mp[234]|mpe?g|mts"
    r"|og[agv]|opus|rf64|sph|spx|ts|ul|w64|wave?|web[am]|wm[av]|wv)",
    re.IGNORECASE,
)


def is_media(path: Path) -> bool:
    """Whether the name is that of an audio or video file."""
    return _MEDIA.fullmatch(path.suffix) is not None


def files_below(folder: Path, fail: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Every file in name order, through links too, without hidden ones. `fail` is told of closed subfolders."""
    return _walk(folder, set(), fail)


def _walk(folder: Path, seen: set[Path], fail: Callable[[OSError], None] | None) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        try:
            if not path.is_dir():
                yield path
            elif path.resolve() not in seen:
                yield from _walk(path, seen, fail)
        except OSError as error:
            if fail is None:
                raise
            fail(error)
