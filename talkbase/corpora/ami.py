"""The AMI meetings in the Full-corpus-ASR partition, as the headset mix and as one distant microphone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import av

from talkbase.corpora._copy import Copy, warn_left_out
from talkbase.corpora._directories import of_conversations
from talkbase.errors import InputError
from talkbase.formats import rttm
from talkbase.formats.source import seconds
from talkbase.kaldi import DataDirectory
from talkbase.turns import Diarization, Turn

WHERE = (
    "the audio and the manual annotations (unpacked) are at https://groups.inf.ed.ac.uk/ami/download. "
    "A clone of https://github.com/BUTSpeechFIT/AMI-diarization-setup can stand in for the annotations"
)
_MEETING = r"(?:E[NS]|I[BNS]|TS)\d{4}[a-e]?"
_MICROPHONES = {"mix": "Mix-Headset", "sdm": "Array1-01"}
_PARTITION = {  # the first that matches
    "dev": r"ES2011|IS1008|TS3004|IB400[1-4]|IB401[01]",
    "test": r"ES2004|IS1009|TS3003|EN2002",
    "train": r"(?!IB)",
}


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    copy = Copy(sources)
    audio = {
        (microphone, _meeting(path)): path
        for microphone, name in _MICROPHONES.items()
        for path in copy.named(rf"{_MEETING}\.{name}\.(wav|flac)")
    }
    if not audio:
        raise copy.lacks("audio such as ES2002a.Mix-Headset.wav or ES2002a.Array1-01.wav")
    turns = _turns_from_rttm(copy) or _turns_from_words(copy)
    warn_left_out({meeting for _, meeting in audio} - turns.keys(), "meetings with no annotations")
    parts: dict[str, dict[str, Path]] = defaultdict(dict)
    for (microphone, meeting), path in audio.items():
        part = next((part for part, pattern in _PARTITION.items() if re.match(pattern, meeting)), None)
        if part and meeting in turns:
            parts[f"{microphone}/{part}"][meeting] = path
    if not parts:
        raise copy.lacks("meeting of the partition with both audio and annotations")
    return {
        name: of_conversations(
            {meeting: str(path) for meeting, path in files.items()},
            {meeting: header_duration(path) for meeting, path in files.items()},
            turns,
        )
        for name, files in parts.items()
    }


def _meeting(path: Path) -> str:
    name = path.name.partition(".")[0]
    return name[:2].upper() + name[2:].lower()


def header_duration(path: Path) -> float:
    try:
        with path.open("rb") as file, av.open(file, "r", metadata_errors="replace") as container:
            return (container.duration or 0) / av.time_base
    except av.FFmpegError as error:
        raise InputError(f"{path}: not audio that can be decoded ({error.strerror})") from error


def _turns_from_rttm(copy: Copy) -> dict[str, tuple[Turn, ...]]:
    """The set-up has each reference twice, with and without vocal sounds. The usual one is without."""
    files = copy.named(rf"{_MEETING}\.rttm")
    files = [path for path in files if "only_words" in path.parts] or files
    return {_meeting(path): found.turns for path in files for found in rttm.read(path).values()}


def _turns_from_words(copy: Copy) -> dict[str, tuple[Turn, ...]]:
    """A turn is a run of one person's words with no pause between them."""
    files = copy.required(rf"{_MEETING}\.[A-E]\.words\.xml", "annotations such as ES2002a.A.words.xml or ES2002a.rttm")
    people = {
        (meeting.get("observation"), person.get("nxt_agent")): person.get("global_name")
        for meeting in _xml(copy.required(r"meetings\.xml", "corpusResources/meetings.xml")[0])
        for person in meeting
    }
    words: dict[str, list[Turn]] = defaultdict(list)
    unnamed = []
    for path in files:
        if speaker := people.get((_meeting(path), path.name.split(".")[1].upper())):
            words[_meeting(path)] += _words(path, speaker)
        else:
            unnamed.append(path.name)
    warn_left_out(unnamed, "speakers that meetings.xml lacks")
    return {meeting: Diarization(meeting, tuple(found)).merged().turns for meeting, found in words.items()}


def _words(path: Path, speaker: str) -> Iterator[Turn]:
    for word in _xml(path).iter("w"):
        try:
            start, end = (seconds(word.attrib[name], name) for name in ("starttime", "endtime"))
        except KeyError:
            continue
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        if start < end:
            yield Turn(start, end, speaker)


def _xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: {error}") from None
