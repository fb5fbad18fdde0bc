"""The recordings that files, folders and Kaldi data directories stand for."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from talkbase.audio import Recording, recording_id
from talkbase.errors import InputError, TalkoverError
from talkbase.folders import files_below, is_media
from talkbase.kaldi import read_wav_scp, recording_of_entry
from talkover.batch.outputs import short_hash

_LONGEST_ID = 200  # bytes


@dataclass(frozen=True)
class Input:
    """`path` is None for the output of a command."""

    recording: Recording
    path: Path | None

    @property
    def size(self) -> int:
        """The file's bytes, as a guess at the work."""
        return self.path.stat().st_size if self.path and self.path.is_file() else 0


def find_inputs(paths: Sequence[Path], allow_pipes: bool, fail: Callable[[Exception], None]) -> list[Input]:
    """Each recording once, under an id of its own. `fail` is told of what cannot be used."""
    found: dict[tuple[str, object], Input] = {}
    for path in paths:
        try:
            for item in _expand(path, allow_pipes, fail):
                found.setdefault((item.recording.id, os.path.realpath(item.path or path)), item)
        except (TalkoverError, OSError) as error:
            fail(error)
    return _told_apart(list(found.values()))


def _expand(path: Path, allow_pipes: bool, fail: Callable[[Exception], None]) -> Iterator[Input]:
    if not path.is_dir():
        yield Input(Recording.from_file(path), path)
    elif (path / "wav.scp").is_file():
        for id, entry in read_wav_scp(path / "wav.scp").items():
            try:
                recording = recording_of_entry(id, entry, allow_pipes, path / "wav.scp")
            except InputError as error:
                fail(error)
            else:
                yield Input(recording, None if entry.endswith("|") else Path(entry))
    else:
        files = list(filter(is_media, files_below(path)))
        if not files:
            raise InputError(f"{path}: the folder has no audio or video files, and no wav.scp")
        yield from (Input(Recording.from_file(file), file) for file in files)


def _safe(id: str) -> str:
    """An id that makes a file name, starts no comment, and cannot pass for another's `ID.seglst`."""
    id = re.sub(r"[/\\\0]|^;|\.(?=seglst$)", "_", id, flags=re.IGNORECASE)
    head = id.encode()[:_LONGEST_ID].decode(errors="ignore")
    return id if head == id else f"{head}_{short_hash(id)[:8]}"


def _folded(id: str) -> str:
    """The id as a file system that ignores letter case sees it."""
    return unicodedata.normalize("NFC", id).casefold()


def _told_apart(inputs: list[Input]) -> list[Input]:
    """Ids that would collide get their folder's name in front, or else their file type behind, or else a number."""
    stems = [_safe(item.recording.id) for item in inputs]
    ids = stems
    for longer in (_with_folder, _with_type):
        uses = Counter(map(_folded, ids))
        ids = [
            _safe(longer(stem, item.path)) if item.path and uses[_folded(id)] > 1 else id
            for id, stem, item in zip(ids, stems, inputs, strict=True)
        ]
    taken, wanted = set[str](), set(map(_folded, ids))
    named = []
    for id, item in zip(ids, inputs, strict=True):
        free, number = id, 1
        while _folded(free) in taken or (number > 1 and _folded(free) in wanted):
            number += 1
            free = f"{id}_{number}"
        taken.add(_folded(free))
        named.append(replace(item, recording=replace(item.recording, id=free)))
    return named


def _with_folder(stem: str, path: Path) -> str:
    return f"{recording_id(Path(path.absolute().parent.name + '.folder'))}_{stem}"


def _with_type(stem: str, path: Path) -> str:
    return f"{stem}_{recording_id(Path(path.suffix[1:]))}"
