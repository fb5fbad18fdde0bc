"""An output folder that knows what each of its files was made from."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from talkbase.atomic import open_atomic

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """One file of results. `key` stands for all that decides its content.

    Its receipt in `.talkover/` holds the key and the file's hash, and is written last.
    """

    path: Path
    key: str

    @classmethod
    def named(cls, folder: Path, name: str, key: str) -> "Output":
        """The name is UTF-8 on disk under any locale."""
        return cls(folder / os.fsdecode(name.encode()), key)

    @property
    def _receipt(self) -> Path:
        return self.path.parent / ".talkover" / f"{hashlib.sha256(os.fsencode(self.path.name)).hexdigest()[:32]}.key"

    def _recorded(self) -> list[str]:
        """The key and the hash in the receipt. While the file is being written, the key is `-`."""
        return self._receipt.read_text("ascii", "replace").split() if self._receipt.is_file() else []

    def _record(self, *fields: str) -> None:
        self._receipt.parent.mkdir(exist_ok=True)
        with open_atomic(self._receipt) as file:
            file.write(" ".join(fields))

    def _digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def is_done(self) -> bool:
        """Whether the file is there, was made under this key, and has not been touched since."""
        return self.path.is_file() and self._recorded() == [self.key, self._digest()]

    def write(self, writer: Callable[[Path], None]) -> None:
        """Have `writer` replace the file. One that we did not write, or that was edited, is first set aside."""
        if self.path.is_file() and self._recorded()[1:] not in ([self._digest()], ["-"]):
            names = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
            backup = self.path.rename(next(name for name in names if not name.exists()))
            log.warning("%s: was not written by Talkover, or was edited; it is kept as %s", self.path, backup.name)
        self._record("-", "-")
        writer(self.path)
        self._record(self.key, self._digest())
