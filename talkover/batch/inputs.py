"""The recordings that files, folders and Kaldi data directories stand for."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from talkbase.audio import Recording, recording_id
from talkbase.devices import Devices
from talkbase.errors import InputError, TalkoverError
from talkbase.folders import files_below, is_media
from talkbase.kaldi import read_wav_scp, recording_of_entry
from talkover.batch.filenames import TRACK_LIST, folded, safe_id


@dataclass(frozen=True)
class Input:
    """`path` is None for the output of a command, and for several files."""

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


def joined(inputs: Sequence[Input], id: str) -> Input:
    """The inputs as the devices of one recording."""
    return Input(Devices.join([item.recording for item in inputs], safe_id("_".join(id.split()))), None)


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
                yield Input(recording, None if entry.endswith("|") or isinstance(recording, Devices) else Path(entry))
    else:
        media = filter(is_media, files_below(path, fail))
        files = [file for file in media if file.parent == path or not _is_track(file)]
        if not files:
            raise InputError(f"{path}: the folder has no audio or video files, and no wav.scp")
        yield from (Input(Recording.from_file(file), file) for file in files)


def _is_track(file: Path) -> bool:
    return file.suffix == ".flac" and (file.parent / TRACK_LIST).exists()


def _told_apart(inputs: list[Input]) -> list[Input]:
    """Ids that would collide get their folder's name in front, or else their file type behind, or else a number."""
    stems = [safe_id(item.recording.id) for item in inputs]
    ids = stems
    for longer in (_with_folder, _with_type):
        uses = Counter(map(folded, ids))
        ids = [
            safe_id(longer(stem, item.path)) if item.path and uses[folded(id)] > 1 else id
            for id, stem, item in zip(ids, stems, inputs, strict=True)
        ]
    taken, wanted = set[str](), set(map(folded, ids))
    named, numbers = [], Counter[str]()
    for id, item in zip(ids, inputs, strict=True):
        free = id
        while folded(free) in taken or (free != id and folded(free) in wanted):
            numbers[folded(id)] += 1
            free = f"{id}_{numbers[folded(id)] + 1}"
        taken.add(folded(free))
        named.append(replace(item, recording=replace(item.recording, id=free)))
    return named


def _with_folder(stem: str, path: Path) -> str:
    return f"{recording_id(Path(path.absolute().parent.name + '.folder'))}_{stem}"


def _with_type(stem: str, path: Path) -> str:
    return f"{stem}_{recording_id(Path(path.suffix[1:]))}"
