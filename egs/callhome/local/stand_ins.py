"""Write any audio in the layouts of the licensed corpora. Audio is (channel, sample), at 8 kHz, within ±1."""

import wave
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkbase.signal import Samples
from talkbase.turns import Turn

RATE = 8000
SWITCHBOARD = {  # release: first call number, folder of the audio, table
    "LDC98S75": (10001, "swb2_1/data", "docs/callstat.tbl"),
    "LDC99S79": (20001, "DISC1/data", "DISC1/doc/callstat.tbl"),
    "LDC2002S06": (30001, "DISC1/data", "DISC1/docs/callstat.tbl"),
    "LDC2001S13": (41001, ".", "doc/swb_callstats.tbl"),
    "LDC2004S07": (46001, "data", "docs/swb_callstats.tbl"),
}
SRE = {"LDC2006S44": 2004, "LDC2011S01": 2005, "LDC2011S09": 2006, "LDC2011S05": 2008}


class Call(NamedTuple):
    """A call with one speaker, known by a number, on each of two channels."""

    speakers: tuple[int, int]
    audio: Samples


class Conversation(NamedTuple):
    """A call with everyone on one channel."""

    turns: Sequence[Turn]
    audio: Samples


def mu_law(audio: Samples) -> bytes:
    """G.711 codes, with the channels interleaved."""
    magnitude = np.minimum(np.abs(audio.T) * 8192 + 33, 8191).astype(np.int32)
    segment = np.log2(magnitude).astype(np.int32) - 5
    code = (audio.T < 0) * 128 + segment * 16 + ((magnitude >> (segment + 1)) & 15)
    return (255 - code).astype(np.uint8).tobytes()


def sphere_header(audio: Samples, coding: str = "ulaw") -> bytes:
    fields = [
        f"channel_count -i {audio.shape[0]}",
        f"sample_count -i {audio.shape[1]}",
        f"sample_rate -i {RATE}",
        f"sample_coding -s{len(coding)} {coding}",
        "sample_n_bytes -i 1",
        "sample_byte_format -s1 1",
    ]
    return "\n".join(["NIST_1A", "   1024", *fields, "end_head", ""]).encode().ljust(1024)


def write_sphere(path: Path, audio: Samples) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(sphere_header(audio) + mu_law(audio))


def write_wav(path: Path, audio: Samples) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(audio), 2, RATE, audio.shape[1], "NONE", ""))
        file.writeframes((audio.T.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_switchboard(root: Path, calls: Sequence[Call]) -> None:
    """Deal the calls out to the releases. Fields that `talkover prepare` does not read are fillers."""
    for index, (release, (first, data, table)) in enumerate(SWITCHBOARD.items()):
        rows, sides = [], []
        for number, ((a, b), audio) in enumerate(calls[index :: len(SWITCHBOARD)], first):
            write_sphere(root / release / data / f"sw_{number}.sph", audio)
            forms = {
                "LDC98S75": f"sw_{number}.sph,0,{a},{b},0,F,M",
                "LDC99S79": f"0,0,{a},{b},F,M,0",
                "LDC2002S06": f"{number},0,0,{a},{b},F,M",
            }
            rows.append(forms.get(release, f"{number},{a},{b},F,M,0"))
            sides += [f"sw_{number},A,{a}", f"sw_{number},B,{b}"]
        if rows:
            write_lines(root / release / table, rows)
        if rows and release == "LDC99S79":
            write_lines((root / release / table).with_name("callinfo.tbl"), sides)


def write_sre(root: Path, calls: Sequence[Call]) -> None:
    """Deal the calls out to the years, which use the same file names. 2004 has a file for each side."""
    rows = []
    for index, (release, year) in enumerate(SRE.items()):
        files = [(call.speakers, call.audio) for call in calls[index :: len(SRE)]]
        sides = [((who,), audio[[side]]) for speakers, audio in files for side, who in enumerate(speakers)]
        for number, (speakers, audio) in enumerate(sides if year == 2004 else files):
            name = "t" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:03d}")
            write_sphere(root / release / "data" / f"{name}.sph", audio)
            rows += [f"{who} f sre{year} {name} {'AB'[side]}" for side, who in enumerate(speakers)]
    write_lines(root / "speaker_list", rows)


def write_callhome(root: Path, calls: Mapping[str, Conversation]) -> None:
    """The calls have the names of real ones, such as iaaa."""
    for name, call in calls.items():
        write_sphere(root / "LDC2001S97" / "sid00sg1" / "data" / f"{name}.sph", call.audio)
    key = root / "sre2000-key"
    write_lines(key / "reco2num", (f"{name} {len({t.speaker for t in call.turns})}" for name, call in calls.items()))
    write_lines(
        key / "fullref.rttm",
        (
            f"SPEAKER {name} 0 {turn.start:.2f} {turn.duration:.2f} <NA> <NA> {turn.speaker} <NA> <NA>"
            for name, call in calls.items()
            for turn in call.turns
        ),
    )
