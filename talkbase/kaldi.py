"""Kaldi data directories. Nothing here opens audio or runs a command."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from talkbase.audio import Recording
from talkbase.devices import Devices
from talkbase.errors import InputError
from talkbase.formats import rttm, write_diarizations
from talkbase.formats.keyed import check_complete, numbered_rows, read_beside, read_table, write_table
from talkbase.formats.script import one_line
from talkbase.formats.source import check_order, line_error, seconds
from talkbase.sphere import opened_as_wav, parse_sphere_entry
from talkbase.transcript import Segment, Transcript
from talkbase.turns import Diarization, Turn

_Place = tuple[str, float, float | None]
_SEXES = {"f": "f", "female": "f", "w": "f", "woman": "f", "m": "m", "male": "m", "man": "m"}


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of a recording. `end` is None where it runs to the recording's end."""

    id: str
    recording: str
    start: float = 0.0
    end: float | None = None
    speaker: str | None = None
    text: str | None = None
    emotion: str | None = None
    sex: str | None = None
    """The speaker's: f or m."""


@dataclass(frozen=True)
class DataDirectory:
    """`recordings` is wav.scp, `durations` is reco2dur, and `turns` is rttm, or None where there is none."""

    recordings: Mapping[str, str]
    utterances: tuple[Utterance, ...] = ()
    durations: Mapping[str, float] = field(default_factory=dict)
    turns: Mapping[str, tuple[Turn, ...]] | None = None

    @classmethod
    def read(cls, folder: Path) -> "DataDirectory":
        """Read and cross-check the files. Only wav.scp is required."""
        recordings = read_wav_scp(folder / "wav.scp")
        durations = read_beside(folder / "reco2dur", recordings, "wav.scp", lambda rest: seconds(rest, "duration"))
        return cls(recordings, _read_utterances(folder, recordings), durations, _read_turns(folder, recordings))

    def write(self, folder: Path) -> None:
        """Write the files sorted as Kaldi wants them, and remove those for which there is no content."""
        utterances = sorted(self.utterances, key=lambda utterance: utterance.id)
        spoken = defaultdict(list)
        if any(utterance.speaker for utterance in utterances):
            for utterance in utterances:
                spoken[utterance.speaker or utterance.id].append(utterance.id)
        for name in (*self.recordings, *spoken, *(utterance.id for utterance in utterances)):
            if name.split() != [name]:
                raise InputError(f"{folder}: {name!r} cannot be a Kaldi id, which is one word")
        whole = all((u.id, u.start, u.end) == (u.recording, 0, None) for u in utterances)
        needs_segments = not whole or len(utterances) != len(self.recordings)
        has_text = any(utterance.text is not None for utterance in utterances)
        tables = {
            "segments": {u.id: _render_place(u) for u in utterances if needs_segments},
            "utt2spk": {name: speaker for speaker, ids in spoken.items() for name in ids},
            "spk2utt": {speaker: " ".join(ids) for speaker, ids in spoken.items()},
            "text": {u.id: one_line(u.text or "") for u in utterances if has_text},
            "utt2emo": {u.id: u.emotion for u in utterances if u.emotion},
            "spk2gender": {u.speaker or u.id: u.sex for u in utterances if u.sex},
            "reco2dur": {name: _render_time(duration) for name, duration in self.durations.items()},
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            if table:
                write_table(folder / name, table)
            else:
                (folder / name).unlink(missing_ok=True)
        if self.turns is None:
            (folder / "rttm").unlink(missing_ok=True)
        else:
            write_diarizations(self.diarizations().values(), folder / "rttm")
        write_table(folder / "wav.scp", self.recordings)

    def recording(self, id: str, allow_pipes: bool = False) -> Recording:
        """The audio of a wav.scp entry, unread."""
        return recording_of_entry(id, self.recordings[id], allow_pipes)

    def subset(
        self, *, speakers: Iterable[str] | None = None, recordings: Iterable[str] | None = None
    ) -> "DataDirectory":
        """These recordings, these speakers' utterances with their recordings, or what is in both.

        A recording keeps all its turns, as its audio keeps all its voices.
        """
        names = set(self.recordings) if recordings is None else _known(recordings, self.recordings, "recording")
        utterances = [u for u in self.utterances if u.recording in names]
        if speakers is not None:
            chosen = _known(speakers, {u.speaker or u.id for u in self.utterances}, "speaker")
            utterances = [u for u in utterances if (u.speaker or u.id) in chosen]
            names = {u.recording for u in utterances}
        return DataDirectory(
            {name: entry for name, entry in self.recordings.items() if name in names},
            tuple(utterances),
            {name: duration for name, duration in self.durations.items() if name in names},
            None if self.turns is None else {name: turns for name, turns in self.turns.items() if name in names},
        )

    @classmethod
    def combine(cls, parts: Sequence["DataDirectory"]) -> "DataDirectory":
        """All parts in one. Speakers of one name are one person. reco2dur and rttm stay only if every part has them."""
        utterances = tuple(utterance for part in parts for utterance in part.utterances)
        _refuse_repeats((name for part in parts for name in part.recordings), "recording")
        _refuse_repeats((utterance.id for utterance in utterances), "utterance")
        timed, labelled = all(part.durations for part in parts), all(part.turns is not None for part in parts)
        return cls(
            {name: entry for part in parts for name, entry in part.recordings.items()},
            utterances,
            {name: duration for part in parts for name, duration in part.durations.items()} if timed else {},
            {name: turns for part in parts for name, turns in (part.turns or {}).items()} if labelled else None,
        )

    def diarizations(self) -> dict[str, Diarization]:
        """Every recording's turns: from rttm, or else from the utterances."""
        if self.turns is None:
            return {name: transcript.diarization for name, transcript in self.transcripts().items()}
        return {name: Diarization(name, self.turns.get(name, ())) for name in self.recordings}

    def transcripts(self) -> dict[str, Transcript]:
        """Every recording's utterances as segments. As in Kaldi, one with no speaker is its own speaker."""
        segments: dict[str, list[Segment]] = {name: [] for name in self.recordings}
        for u in self.utterances:
            end = self.durations.get(u.recording) if u.end is None else u.end
            if end is None:
                raise InputError(f"the end of utterance {u.id!r} is unknown: give it in segments or reco2dur")
            segments[u.recording].append(Segment(u.speaker or u.id, u.start, end, u.text or ""))
        transcripts = {}
        for name, found in segments.items():
            turns = (self.turns or {}).get(name, ())
            last = max([0.0, *(segment.end for segment in found), *(turn.end for turn in turns)])
            transcripts[name] = Transcript(name, self.durations.get(name, last), tuple(found), turns)
        return transcripts


def read_conversations(folder: Path) -> DataDirectory:
    """A data directory that must say who spoke when."""
    data = DataDirectory.read(folder)
    if data.turns is None and not all(utterance.speaker and utterance.end for utterance in data.utterances):
        raise InputError(f"{folder}: does not say who spoke when; it needs an rttm, or segments and utt2spk")
    if not any(diarization.turns for diarization in data.diarizations().values()):
        raise InputError(f"{folder}: has no turns")
    return data


def read_wav_scp(path: Path) -> dict[str, str]:
    """Each recording's entry: a path, or a command that ends in `|`."""
    recordings = read_table(path, _parse_entry)
    if not recordings:
        raise InputError(f"{path}: lists no recordings")
    return recordings


def recording_of_entry(id: str, entry: str, allow_pipes: bool, listing: Path | str = "wav.scp") -> Recording:
    """The audio that an entry of the file `listing` stands for, unread."""
    if not entry.endswith("|"):
        files = _several_files(entry)
        return Devices.join(list(map(Recording.from_file, files)), id) if files else Recording.from_file(entry, id)
    if sphere := parse_sphere_entry(entry):
        return Recording(id, str(sphere[0]), partial(opened_as_wav, *sphere))
    if not allow_pipes:
        raise InputError(
            f"{listing}: {id} is a command, which runs only with --allow-pipes (as an override, allow_pipes=true)"
        )
    return Recording.from_command(entry[:-1].strip(), id)


def _several_files(entry: str) -> list[str]:
    """The paths of an entry that lists some, quoted as for a shell; none for one path, which may hold blanks."""
    try:
        files = shlex.split(entry)
    except ValueError:
        return []
    return files if len(files) > 1 and os.path.isfile(files[0]) and not os.path.exists(entry) else []  # noqa: PTH110, PTH113


def _known(names: Iterable[str], known: Iterable[str], kind: str) -> set[str]:
    chosen = set(names)
    if unknown := chosen.difference(known):
        raise InputError(f"the data directory has no {kind} {min(unknown)!r}")
    return chosen


def _refuse_repeats(ids: Iterable[str], kind: str) -> None:
    if repeated := [id for id, uses in Counter(ids).items() if uses > 1]:
        raise InputError(f"the {kind} id {repeated[0]!r} is in more than one of the data directories to combine")


def _parse_entry(entry: str) -> str:
    if not entry.strip('|" '):
        raise ValueError("expected a recording id, a blank, and a path or a command")
    return entry[1:-1] if entry[0] == entry[-1] == '"' and entry.count('"') == 2 else entry


def _read_utterances(folder: Path, recordings: Mapping[str, str]) -> tuple[Utterance, ...]:
    listing = "segments" if (folder / "segments").exists() else "wav.scp"
    places: dict[str, _Place] = {name: (name, 0.0, None) for name in recordings}
    if listing == "segments":
        places = read_table(folder / listing, lambda rest: _parse_place(rest, recordings))
    texts = read_beside(folder / "text", places, listing, one_line)
    speakers = read_beside(folder / "utt2spk", places, listing, _parse_speaker)
    if (folder / "spk2utt").exists():
        speakers = _read_spk2utt(folder / "spk2utt", places, listing, speakers)
    emotions, sexes = (
        read_table(folder / name, parse) if (folder / name).exists() else {}
        for name, parse in (("utt2emo", str), ("spk2gender", lambda rest: _SEXES.get(rest.lower(), rest[:1].lower())))
    )
    return tuple(
        Utterance(id, *place, speakers.get(id), texts.get(id), emotions.get(id), sexes.get(speakers.get(id, id)))
        for id, place in places.items()
    )


def parse_sex(text: str) -> str:
    """Raises ValueError."""
    if sex := _SEXES.get(text.lower()):
        return sex
    raise ValueError(f"the sex {text!r} is neither f nor m; leave the cell empty for any other")


def _parse_place(rest: str, recordings: Container[str]) -> _Place:
    fields = rest.split()
    if len(fields) != 3:
        raise ValueError(f"found {len(fields) + 1} fields, expected: utterance recording start end")
    if fields[0] not in recordings:
        raise ValueError(f"{fields[0]!r} is not in wav.scp")
    start = seconds(fields[1], "start")
    if fields[2].rstrip("0") in ("-1.", "-1,") or fields[2] == "-1":
        return fields[0], start, None
    end = seconds(fields[2], "end")
    check_order(start, end)
    return fields[0], start, end


def _parse_speaker(rest: str) -> str:
    if len(rest.split()) != 1:
        raise ValueError("expected an utterance id and a speaker id, with no blank in either")
    return rest


def _read_spk2utt(path: Path, utterances: Iterable[str], listing: str, utt2spk: Mapping[str, str]) -> dict[str, str]:
    known = set(utterances)
    speakers: dict[str, str] = {}
    for number, speaker, rest in numbered_rows(path):
        for name in rest.split():
            if name not in known:
                raise line_error(path, number, f"{name!r} is not in {listing}")
            other = speakers.get(name) or utt2spk.get(name, speaker)
            if other != speaker:
                raise line_error(path, number, f"{name!r} also belongs to {other!r}")
            speakers[name] = speaker
    check_complete(path, speakers, utterances, listing)
    return speakers


def _read_turns(folder: Path, recordings: Container[str]) -> dict[str, tuple[Turn, ...]] | None:
    path = folder / "rttm"
    if not path.exists():
        return None
    turns = {name: diarization.turns for name, diarization in rttm.read(path).items() if diarization.turns}
    for name in turns:
        if name not in recordings:
            number = next((number for number, _, rest in numbered_rows(path) if rest.split()[:1] == [name]), 1)
            raise line_error(path, number, f"{name!r} is not in wav.scp")
    return turns


def _render_place(utterance: Utterance) -> str:
    end = "-1" if utterance.end is None else _render_time(utterance.end)
    return f"{utterance.recording} {_render_time(utterance.start)} {end}"


def _render_time(time: float) -> str:
    """Seven decimals hold every sample's time at 16 kHz."""
    return f"{time:.7f}".rstrip("0").removesuffix(".")
