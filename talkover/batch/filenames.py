"""Names of files, made from users' ids and labels."""

import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from talkover.batch.outputs import short_hash

TRACK_LIST = ".tracks"  # names the files of a recording's last complete separation
_LONGEST = 200  # bytes


def on_disk(name: str) -> str:
    """The name is UTF-8 on disk under any locale."""
    return os.fsdecode(name.encode())


def folded(name: str) -> str:
    """The name as a file system that ignores letter case sees it."""
    return unicodedata.normalize("NFC", name).casefold()


def safe_id(id: str) -> str:
    """An id that names a file or a folder of its own, starts no comment, and cannot pass for another's `ID.seglst`."""
    return _shortened(re.sub(r"[/\\\0]|^;|^\.(?=\.?$|talkover$)|\.(?=seglst$)", "_", id, flags=re.IGNORECASE))


def track_names(speakers: Iterable[str]) -> list[str]:
    """A file name for each, with percent codes for what a name cannot hold, and a number where two would collide."""
    names: dict[str, str] = {}
    for speaker in speakers:
        stem = _shortened(re.sub(r'[\0-\x1f"%*/:<>?\\|]|^\.', lambda found: f"%{ord(found[0]):02X}", speaker))
        options = (f"{stem}.flac" if number == 1 else f"{stem}_{number}.flac" for number in count(1))
        name = next(name for name in options if folded(name) not in names)
        names[folded(name)] = name
    return list(names.values())


def _shortened(name: str) -> str:
    head = name.encode()[:_LONGEST].decode(errors="ignore")
    return name if head == name else f"{head}_{short_hash(name)[:8]}"
