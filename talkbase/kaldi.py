"""Kaldi data directories. Nothing here opens audio or runs a command."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from talkbase.atomic import open_atomic
from talkbase.errors import InputError
from talkbase.formats import rttm, write_diarizations
from talkbase.formats.source import check_order, line_error, read_text, seconds
from talkbase.transcript import Segment, Transcript
from talkbase.turns import Diarization, Turn

Value = TypeVar("Value")
_Place = tuple[str, float, float | None]


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of a recording. `end` is None where it runs to the recording's end."""

    id: str
    recording: str
    start: float = 0.0
    end: float | None = None
    speaker: str | None = None
    text: str | None = None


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
        durations = _read_beside(folder / "reco2dur", recordings, "wav.scp", lambda rest: seconds(rest, "duration"))
        return cls(recordings, _read_utterances(folder, recordings), durations, _read_turns(folder, recordings))

    def write(self, folder: Path) -> None:
        """Write the files sorted as Kaldi wants them, and remove those for which there is no content."""
        utterances = sorted(self.utterances, key=lambda utterance: utterance.id)
        spoken = defaultdict(list)
        for utterance in utterances:
            if utterance.speaker is not None:
                spoken[utterance.speaker].append(utterance.id)
        for name in (*self.recordings, *spoken, *(utterance.id for utterance in utterances)):
            if name.split() != [name]:
                raise InputError(f"{folder}: {name!r} cannot be a Kaldi id, which is one word")
        whole = all((u.id, u.start, u.end) == (u.recording, 0, None) for u in utterances)
        needs_segments = not whole or len(utterances) != len(self.recordings)
        tables = {
            "segments": {u.id: _render_place(u) for u in utterances if needs_segments},
            "utt2spk": {u.id: u.speaker for u in utterances if u.speaker is not None},
            "spk2utt": {speaker: " ".join(ids) for speaker, ids in spoken.items()},
            "text": {u.id: " ".join(u.text.split()) for u in utterances if u.text is not None},
            "reco2dur": {name: _render_time(duration) for name, duration in self.durations.items()},
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            if table:
                _write_table(folder / name, table)
            else:
                (folder / name).unlink(missing_ok=True)
        if self.turns is None:
            (folder / "rttm").unlink(missing_ok=True)
        else:
            write_diarizations(self.diarizations().values(), folder / "rttm")
        _write_table(folder / "wav.scp", self.recordings)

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


def read_wav_scp(path: Path) -> dict[str, str]:
    """Each recording's entry: a path, or a command that ends in `|`."""
    recordings = _read_table(path, _parse_entry)
    if not recordings:
        raise InputError(f"{path}: lists no recordings")
    return recordings


def _parse_entry(entry: str) -> str:
    if not entry.strip('|" '):
        raise ValueError("expected a recording id, a blank, and a path or a command")
    return entry[1:-1] if entry[0] == entry[-1] == '"' else entry


def _read_utterances(folder: Path, recordings: Mapping[str, str]) -> tuple[Utterance, ...]:
    listing = "segments" if (folder / "segments").exists() else "wav.scp"
    places: dict[str, _Place] = {name: (name, 0.0, None) for name in recordings}
    if listing == "segments":
        places = _read_table(folder / listing, lambda rest: _parse_place(rest, recordings))
    texts = _read_beside(folder / "text", places, listing, lambda rest: " ".join(rest.split()))
    speakers = _read_beside(folder / "utt2spk", places, listing, _parse_speaker)
    if (folder / "spk2utt").exists():
        speakers = _read_spk2utt(folder / "spk2utt", places, listing, speakers)
    return tuple(Utterance(name, *place, speakers.get(name), texts.get(name)) for name, place in places.items())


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
    for number, speaker, rest in _lines(path):
        for name in rest.split():
            if name not in known:
                raise line_error(path, number, f"{name!r} is not in {listing}")
            other = speakers.get(name) or utt2spk.get(name, speaker)
            if other != speaker:
                raise line_error(path, number, f"{name!r} also belongs to {other!r}")
            speakers[name] = speaker
    _check_complete(path, speakers, utterances, listing)
    return speakers


def _read_turns(folder: Path, recordings: Container[str]) -> dict[str, tuple[Turn, ...]] | None:
    path = folder / "rttm"
    if not path.exists():
        return None
    turns = {name: diarization.turns for name, diarization in rttm.read(path).items() if diarization.turns}
    for name in turns:
        if name not in recordings:
            number = next((number for number, _, rest in _lines(path) if rest.split()[:1] == [name]), 1)
            raise line_error(path, number, f"{name!r} is not in wav.scp")
    return turns


def _read_beside(
    path: Path, ids: Mapping[str, object], listing: str, parse: Callable[[str], Value]
) -> dict[str, Value]:
    """An optional table that has a line for each of the ids in the file `listing`."""
    if not path.exists():
        return {}
    table = _read_table(path, parse)
    if table.keys() - ids.keys():
        number, name = next((number, name) for number, name, _ in _lines(path) if name not in ids)
        raise line_error(path, number, f"{name!r} is not in {listing}")
    _check_complete(path, table, ids, listing)
    return table


def _check_complete(path: Path, table: Container[str], ids: Iterable[str], listing: str) -> None:
    if missing := next((name for name in ids if name not in table), None):
        number = next(number for number, name, _ in _lines(path.with_name(listing)) if name == missing)
        raise line_error(path.with_name(listing), number, f"{missing!r} is not in {path.name}")


def _read_table(path: Path, parse: Callable[[str], Value]) -> dict[str, Value]:
    table = {}
    for number, name, rest in _lines(path):
        if name in table:
            raise line_error(path, number, f"{name!r} is listed twice")
        try:
            table[name] = parse(rest)
        except ValueError as error:
            raise line_error(path, number, error) from None
    return table


def _lines(path: Path) -> list[tuple[int, str, str]]:
    """Each line's number, its id and the rest."""
    rows = ((number, line.strip().split(maxsplit=1)) for number, line in enumerate(read_text(path).split("\n"), 1))
    return [(number, row[0], "".join(row[1:])) for number, row in rows if row]


def _write_table(path: Path, table: Mapping[str, str]) -> None:
    with open_atomic(path) as file:
        file.writelines(f"{name} {table[name]}".rstrip() + "\n" for name in sorted(table))


def _render_place(utterance: Utterance) -> str:
    end = "-1" if utterance.end is None else _render_time(utterance.end)
    return f"{utterance.recording} {_render_time(utterance.start)} {end}"


def _render_time(time: float) -> str:
    """Seven decimals hold every sample's time at 16 kHz."""
    return f"{time:.7f}".rstrip("0").removesuffix(".")
