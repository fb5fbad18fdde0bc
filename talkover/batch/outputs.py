"""An output folder that knows what each of its files was made from."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

log = logging.getLogger(__name__)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Output:
    """One file of results. `key` stands for all that decides its content, and `origin` for where its audio lies.

    Its receipt in `.talkover/` holds the origin, the key, the file's hash, and the hash of the file that it replaces.
    The receipt is written first, so a run killed in between leaves a file that is known as ours, and not as done.
    Both are prepared in `scratch`, by default the receipt's folder.
    """

    path: Path
    key: str
    origin: str
    scratch: Path | None = None

    @property
    def _receipt(self) -> Path:
        return self.path.parent / ".talkover" / f"{short_hash(os.fsencode(self.path.name).hex())}.key"

    def _recorded(self) -> list[str]:
        return self._receipt.read_text("ascii", "replace").split() if self._receipt.is_file() else []

    def is_done(self) -> bool:
        """Whether the file is there, was made under this key, and has not been touched since."""
        return self.path.is_file() and self._recorded()[1:3] == [self.key, _digest(self.path)]

    def withdraw(self) -> None:
        """Remove the file, if it is our own result for the same audio file and has not been touched since."""
        if self.path.is_file() and self._recorded()[0:3:2] == [self.origin, _digest(self.path)]:
            self.path.unlink()
            self._receipt.unlink()

    def write(self, writer: Callable[[Path], object]) -> None:
        """Replace the file by what `writer` writes. Any but our own result for the same audio file is set aside."""
        self._receipt.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self.scratch or self._receipt.parent) as scratch:
            fresh = Path(scratch, self.path.name)
            writer(fresh)
            new, recorded = _digest(fresh), self._recorded()
            old = _digest(self.path) if self.path.is_file() else new
            if old != new and (old not in recorded or self.origin not in recorded):
                names = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
                backup = self.path.rename(next(name for name in names if not name.exists()))
                whose = "is another recording's" if old in recorded else "was edited, or is not Talkover's"
                log.warning("%s: the file there %s; it is kept as %s", self.path, whose, backup.name)
            receipt = Path(scratch, self._receipt.name)  # if a power cut loses it, the result is only made again
            receipt.write_text(f"{self.origin} {self.key} {new} {old}", "ascii")
            receipt.replace(self._receipt)
            fresh.replace(self.path)
