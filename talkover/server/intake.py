"""Taking in a recording: it is on the disk, once, before anyone is told so."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import IO

from callscope.results import Role
from talkbase.audio import Recording
from talkbase.errors import InputError
from talkbase.folders import is_media
from talkover.server.errors import NO_ROOM, Refusal
from talkover.server.schemas import Labels, one_line
from talkover.server.settings import MAX_CHANNELS, Settings
from talkover.server.store.calls import Record, Store
from talkover.server.store.folder import sync
from talkover.server.store.jobs import Jobs
from talkover.server.store.tables import calls

SAMPLE_HOURS = 0.25  # of a voice that is to be enrolled
RESERVE = 32_000_000  # bytes that new calls leave free, so that those accepted can still be analysed
_SLACK = 1 + 1e-9  # a length is a sum of floats, and a live call that is ended has just the limit's


def shown_name(filename: str | None) -> str:
    """A client's name for a file, without its folders. It is only ever shown."""
    return one_line(PureWindowsPath(filename or "").name) or "audio"


def id_of(name: str) -> str:
    """A call's name as a recording's id. It need not be a file's, so only the suffix of one is dropped."""
    return name.removesuffix(_suffix(name)).replace(" ", "_")


def _suffix(name: str) -> str:
    return Path(name).suffix if is_media(Path(name)) else ""


def _copy(file: IO[bytes], name: str, folder: Path) -> Path:
    """The copy keeps a known suffix, since bare telephone samples have nothing else to tell their format."""
    path = folder / f"audio{_suffix(name).lower()}"
    with path.open("xb") as target:
        shutil.copyfileobj(file, target, 1 << 20)
    return path


def recording(path: Path, name: str, most_hours: float) -> Recording:
    """The file under the client's name, once its beginning has been found to be audio."""
    suffix = path.suffix if path.suffix in (".ul", ".al") and not name.lower().endswith(path.suffix) else ""
    found = replace(
        Recording.from_file(path, id_of(name)), source=name + suffix, most_hours=most_hours * _SLACK, trusted=False
    )
    with closing(found.blocks()) as blocks:  # type: ignore[type-var]
        if (channels := len(next(blocks))) > MAX_CHANNELS:
            raise InputError(f"{name}: has {channels} channels, and the limit is {MAX_CHANNELS}")
    return found


@dataclass(frozen=True)
class Intake:
    store: Store
    settings: Settings

    def check_room(self, size: int = 0) -> None:
        if Jobs(self.store).length() >= self.settings.max_queue:
            raise Refusal(429, f"the queue is full with {self.settings.max_queue} calls; try again later")
        self.check_disk(size)

    def check_disk(self, size: int) -> None:
        if self.store.folder.free < RESERVE + size:
            raise Refusal(507, NO_ROOM)

    @contextmanager
    def passing(self, file: IO[bytes], filename: str | None, most_hours: float) -> Iterator[Recording]:
        """An upload that is not kept, also if the server is killed."""
        name = shown_name(filename)
        self.check_disk(file.seek(0, os.SEEK_END))
        file.seek(0)
        with self.store.receiving() as folder:
            yield recording(_copy(file, name, folder), name, most_hours)

    def accept(
        self, file: IO[bytes], name: str, labels: Labels, roles: Mapping[str, Role] | None = None
    ) -> tuple[Record, bool]:
        """The call, and whether it is new. The same bytes are the same call, under whichever name."""
        digest, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()  # type: ignore[call-overload]
        if earlier := self.store.find(calls.c.digest == digest):
            return earlier, False
        if size > self.settings.max_bytes:
            raise Refusal(413, f"{name}: is larger than the limit of {self.settings.max_megabytes:g} MB")
        self.check_room(size)
        file.seek(0)
        labels = labels.model_copy(update={"name": labels.name or name})
        with self.store.receiving() as folder:
            audio = _copy(file, name, folder)
            recording(audio, name, self.settings.max_hours)
            sync(audio, folder)
            call = self.store.add(audio, labels, digest=digest, status="queued", roles=dict(roles or {}))
        return call, call.id == folder.name
