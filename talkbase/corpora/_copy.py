"""Finding files in a user's copy of a corpus, wherever the discs were put and whatever their letter case."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from talkbase.errors import InputError
from talkbase.folders import files_below, is_media

log = logging.getLogger(__name__)


class Copy:
    """The files that the sources are or hold, under absolute paths."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self.sources = [source.absolute() for source in sources]
        found = (file for source in self.sources for file in (files_below(source) if source.is_dir() else [source]))
        self.files = list(dict.fromkeys(found))

    def named(self, pattern: str) -> list[Path]:
        """The files whose whole name matches a regular expression."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [file for file in self.files if matches(file.name)]

    def required(self, pattern: str, what: str) -> list[Path]:
        if files := self.named(pattern):
            return files
        raise self.lacks(what)

    def audio(self) -> list[Path]:
        return [file for file in self.files if is_media(file)]

    def lacks(self, what: str) -> InputError:
        return InputError(f"found no {what} in {', '.join(map(str, self.sources))}")


def warn_left_out(names: Collection[str], what: str) -> None:
    if names:
        log.warning("left out %s: %d, such as %s", what, len(names), min(names))
