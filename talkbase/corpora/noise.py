"""Any folders of audio files, as background noise."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from talkbase.audio import recording_id
from talkbase.corpora._copy import Copy
from talkbase.kaldi import DataDirectory, Utterance

WHERE = "any folder of audio will do, such as MUSAN's noise part, https://www.openslr.org/17"


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    files: dict[Path, None] = {}
    for source in sources:
        copy = Copy([source])
        audio = [path for path in copy.audio() if not _is_musan_speech(path, source.absolute())]
        if not audio:
            raise copy.lacks("audio files")
        files |= dict.fromkeys(audio)
    recordings: dict[str, str] = {}
    uses = Counter[str]()
    for path in files:
        id = stem = recording_id(path)
        while id in recordings:
            uses[stem] += 1
            id = f"{stem}_{uses[stem] + 1}"
        recordings[id] = str(path)
    return {"": DataDirectory(recordings, tuple(Utterance(id, id) for id in recordings))}


def _is_musan_speech(path: Path, source: Path) -> bool:
    """Whether the file is in a folder `speech`, below the source, that has a folder `noise` beside it."""
    return any(
        folder.name == "speech" and source in folder.parents and folder.with_name("noise").is_dir()
        for folder in path.parents
    )
