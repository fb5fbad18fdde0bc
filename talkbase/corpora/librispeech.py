"""LibriSpeech, mini LibriSpeech, and any files named `READER-CHAPTER-UTTERANCE`."""

from collections.abc import Sequence
from pathlib import Path

from talkbase.corpora._copy import Copy
from talkbase.formats.keyed import read_table
from talkbase.kaldi import DataDirectory, Utterance

WHERE = "https://www.openslr.org/12 (LibriSpeech) or https://www.openslr.org/31 (mini LibriSpeech)"


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    """One recording for each utterance, with its text where a transcript lies beside it."""
    files: dict[str, str] = {}
    texts: dict[str, str] = {}
    for source in sources:
        copy = Copy([source])
        found = copy.required(r"[^\s-]+-[^\s-]+-\S+\.(flac|opus|wav)", "files named READER-CHAPTER-UTTERANCE.flac")
        files = {path.stem: str(path.resolve()) for path in found} | files
        for transcript in copy.named(r".*\.trans\.txt"):
            texts |= read_table(transcript, str)
    utterances = (Utterance(id, id, speaker=id.split("-")[0], text=texts.get(id)) for id in sorted(files))
    return {"": DataDirectory(files, tuple(utterances))}
