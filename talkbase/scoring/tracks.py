"""Which audio files of two folders belong to which recording and speaker.

A folder holds ID/SPEAKER.flac, or ID-SPEAKER.flac, or is itself one recording's and holds SPEAKER.flac.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from talkbase.errors import InputError
from talkbase.folders import is_media

Tracks = dict[str, dict[str, Path]]
"""Files by recording id and speaker."""


def find_tracks(reference: Path, hypothesis: Path, ids: Collection[str] = ()) -> tuple[Tracks, Tracks]:
    """The files of both folders. If either is one recording's, only that recording is kept.

    `ids` are recordings known from elsewhere, which help to split flat names.
    """
    folders = _Folder.read(reference), _Folder.read(hypothesis)
    known = {*ids, *(id for folder in folders for id in folder.nested or [folder.name])}
    if not ids and not any(folder.by_recording(known) for folder in folders):
        known = _shared_ids(*folders)
    first, second = (folder.by_recording(known) for folder in folders)
    if first is not None and second is not None:
        return first, second
    single = [folder for folder, found in zip(folders, (first, second), strict=True) if found is None]
    id = _id_of(single, first or second or ids)
    first, second = (
        {id: _by_speaker(folder.loose) if found is None else found.get(id, {})}
        for folder, found in zip(folders, (first, second), strict=True)
    )
    return first, second


@dataclass(frozen=True)
class _Folder:
    path: Path
    loose: list[Path]
    nested: dict[str, list[Path]]

    @classmethod
    def read(cls, path: Path) -> "_Folder":
        if not path.is_dir():
            raise InputError(f"{path}: {'is not a folder' if path.exists() else 'no such folder'}")
        nested = {child.name: files for child in _visible(path) if child.is_dir() and (files := _audio(child))}
        folder = cls(path, _audio(path), nested)
        if not folder.loose and not nested:
            raise InputError(f"{path}: holds no audio such as ID/SPEAKER.flac, ID-SPEAKER.flac or SPEAKER.flac")
        return folder

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def by_recording(self, known: Collection[str]) -> Tracks | None:
        """None for one recording's folder, in which no name starts with a known id."""
        if not self.nested and not any(id in known for file in self.loose for id in _prefixes(file)):
            return None
        files = defaultdict(list, {id: list(found) for id, found in self.nested.items()})
        names = {}
        for file in self.loose:
            if not (prefixes := _prefixes(file)):
                raise InputError(f"{file}: belongs to no recording; expected ID/SPEAKER or ID-SPEAKER")
            id = next((id for id in prefixes if id in known), prefixes[0])
            files[id].append(file)
            names[file] = file.stem.removeprefix(f"{id}-")
        return {id: _by_speaker(found, names) for id, found in sorted(files.items())}


def _prefixes(file: Path) -> list[str]:
    """The ids that a flat name could start with, longest first."""
    return [file.stem[:index] for index in range(len(file.stem) - 2, 0, -1) if file.stem[index] == "-"]


def _shared_ids(*folders: _Folder) -> set[str]:
    """With nothing else to go by, an id is what stands before a last hyphen and starts a name in every folder."""
    names = [[_prefixes(file) for file in folder.loose] for folder in folders]
    if not all(prefixes for side in names for prefixes in side):
        return set()
    ids = {prefixes[0] for side in names for prefixes in side}
    return ids.intersection(*({id for prefixes in side for id in prefixes} for side in names))


def _id_of(single: list[_Folder], choices: Collection[str]) -> str:
    """The recording that these folders, each of one recording, stand for."""
    for folder in single:
        if folder.name in choices or not choices:
            return folder.name
    if len(choices) > 1:
        raise InputError(
            f"{single[-1].path}: cannot tell which recording its files belong to; "
            f"name the folder after one, such as {min(choices)}, or the files ID-SPEAKER"
        )
    return min(choices)


def _by_speaker(files: Iterable[Path], names: dict[Path, str] | None = None) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for file in files:
        quoted = (names or {}).get(file, file.stem)
        speaker = unquote(quoted.encode("utf-8", "surrogateescape"))
        if found.setdefault(speaker, file) != file:
            raise InputError(f"{found[speaker]} and {file} are both of the speaker {speaker!r}; keep one")
    return found


def _audio(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if is_media(path) and not path.is_dir()]


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
