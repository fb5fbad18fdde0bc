"""The dinner parties of CHiME-6 on all arrays, or of CHiME-5, whose devices are not synchronized, on one array."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from talkbase.corpora._copy import Copy, warn_left_out
from talkbase.corpora.ami import header_duration
from talkbase.errors import InputError
from talkbase.formats.documents import read_json
from talkbase.kaldi import DataDirectory, Utterance
from talkbase.signal import to_samples
from talkbase.turns import Turn

WHERE = (
    "CHiME-6's audio and transcriptions are at https://www.openslr.org/150; unpack both. "
    "CHiME-5 is at https://licensing.sheffield.ac.uk/product/chime5"
)
_PARTS = ("train", "dev", "eval")
_HELD_OUT = {"S02": "dev", "S09": "dev", "S01": "eval", "S21": "eval"}
_TIME = re.compile(r"(\d{1,3}):(\d\d?):(\d\d?(?:\.\d*)?)")
_HUMS = ("mhm", "mm", "mm-", "mmm", "mmm-")
_ALL = ""  # the device of a time that holds on all of them


class _Entry(NamedTuple):
    """One utterance. `times` has its start and end by device, and `reference` is the array of the party's room."""

    speaker: str
    text: str
    times: dict[str, tuple[float, float]]
    reference: str


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    copy = Copy(sources)
    audio: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    channels = copy.required(r"S\d\d_U\d\d\.CH\d\.(wav|flac)", "array audio such as S02_U01.CH1.wav")
    for name, path in _by_stem(channels).items():
        audio[name[:3]][name[4:7]].append(path)
    transcriptions = _by_stem(copy.required(r"S\d\d\.json", "transcriptions such as S02.json"))
    warn_left_out(audio.keys() - transcriptions.keys(), "sessions with no transcription")
    warn_left_out(transcriptions.keys() - audio.keys(), "sessions with no array audio")
    parts = defaultdict(list)
    for name in sorted(audio.keys() & transcriptions.keys()):
        folder = transcriptions[name].parent.name.lower()
        part = folder if folder in _PARTS else _HELD_OUT.get(name, "train")
        parts[part].append(_session(name, audio[name], transcriptions[name]))
    if not parts:
        raise copy.lacks("session with both array audio and a transcription")
    return {part: DataDirectory.combine(sessions) for part, sessions in parts.items()}


def _by_stem(paths: Iterable[Path]) -> dict[str, Path]:
    """Both editions use the same names, and the times of one do not fit the audio of the other."""
    found: dict[str, Path] = {}
    for path in paths:
        if not (other := found.setdefault(path.stem.upper(), path)).samefile(path):
            raise InputError(f"{other} and {path} have the same name; pass one copy, of either CHiME-5 or CHiME-6")
    return dict(sorted(found.items()))


def _session(name: str, arrays: Mapping[str, list[Path]], transcription: Path) -> DataDirectory:
    entries = _read(transcription)
    if all(_ALL in entry.times for entry in entries):
        device, files = _ALL, [path for paths in arrays.values() for path in paths]
    else:
        device = _main_array(entries, arrays, transcription)
        files = arrays[device]
    duration = header_duration(files[0])
    utterances, turns, late = [], [], []
    for number, entry in enumerate(entries):
        start, end = entry.times[device]
        id = f"{entry.speaker}-{name}-{to_samples(start, 1000):08d}-{number:04d}"
        if start >= duration:
            late.append(id)
        elif start < end:
            turns.append(Turn(start, min(end, duration), entry.speaker))
            utterances.append(Utterance(id, name, start, min(end, duration), entry.speaker, entry.text))
    warn_left_out(late, f"utterances after the end of {files[0]}")
    listing = shlex.join(map(str, files)) if len(files) > 1 else str(files[0])
    return DataDirectory({name: listing}, tuple(utterances), {name: duration}, {name: tuple(turns)})


def _main_array(entries: Sequence[_Entry], arrays: Iterable[str], transcription: Path) -> str:
    """The array that is the reference of most utterances. Training sessions name none, and get their first."""
    timed = [array for array in arrays if all(array in entry.times for entry in entries)]
    if not timed:
        raise InputError(f"{transcription}: no array with audio ({', '.join(arrays)}) has times for all utterances")
    return max(timed, key=[entry.reference for entry in entries].count)


def _read(path: Path) -> list[_Entry]:
    """The utterances that have words to score."""
    document = read_json(path)
    if not isinstance(document, list) or not all(isinstance(fields, dict) for fields in document):
        raise InputError(f"{path}: expected a list of utterances")
    entries = []
    for number, fields in enumerate(document, 1):
        try:
            if text := _scored_text(_string(fields, "words")):
                starts, ends = _times(fields, "start_time"), _times(fields, "end_time")
                times = {device: (starts[device], ends[device]) for device in starts.keys() & ends.keys()}
                entries.append(_Entry(_string(fields, "speaker"), text, times, str(fields.get("ref"))))
        except ValueError as error:
            raise InputError(f"{path}, utterance {number}: {error}") from None
    if not entries:
        raise InputError(f"{path}: has no utterance with words")
    return entries


def _string(fields: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key), str):
        raise ValueError(f"{key!r} is missing, or is not text")
    return value


def _times(fields: Mapping[str, Any], key: str) -> dict[str, float]:
    written = fields[key] if isinstance(fields.get(key), dict) else {_ALL: _string(fields, key)}
    times = {}
    for device, time in written.items():
        if match := _TIME.fullmatch(str(time)):
            times[device] = round(3600 * int(match[1]) + 60 * int(match[2]) + float(match[3]), 7)
        elif device == _ALL:  # a device with a bad time is only unfit to be the main array
            raise ValueError(f"the {key} {time!r} is not a time such as 1:02:03.45")
    return times


def _scored_text(words: str) -> str:
    """Lower case, with no tags or punctuation, and one spelling of a hum. A redacted utterance is not scored."""
    words = words.lower()
    if "[redacted]" in words:
        return ""
    plain = re.sub(r'[.,:;?!"]', "", re.sub(r"\[[^\[\]]*\]", " ", words))
    return " ".join("hmm" if word in _HUMS else word for word in plain.split() if word.strip("-"))
