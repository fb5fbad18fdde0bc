"""The Berlin database of emotional speech, whose file names begin with the actor's number."""

from collections.abc import Sequence
from pathlib import Path

from talkbase.corpora._copy import Copy
from talkbase.kaldi import DataDirectory, Utterance

WHERE = "http://emodb.bilderbar.info"


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    files: dict[str, str] = {}
    for source in sources:
        found = Copy([source]).required(r"\d\d[ab]\d\d\S*\.(flac|opus|wav)", "files such as 03a01Fa.wav")
        files |= {f"emodb{path.stem[:2]}-{path.stem[2:]}": str(path.resolve()) for path in found}
    return {"": DataDirectory(files, tuple(Utterance(id, id, speaker=id[:7]) for id in sorted(files)))}
