"""NIST SRE 2004, 2005, 2006 and 2008, one side of a call at a time."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkbase.corpora._copy import Copy, warn_left_out
from talkbase.corpora._directories import Side, of_sides
from talkbase.errors import InputError
from talkbase.formats.keyed import numbered_rows
from talkbase.formats.source import line_error
from talkbase.kaldi import DataDirectory

_RELEASES = {
    "LDC2006S44": "04",
    "LDC2011S01": "05",
    "LDC2011S04": "05",
    "LDC2011S09": "06",
    "LDC2011S10": "06",
    "LDC2012S01": "06",
    "LDC2011S05": "08",
    "LDC2011S08": "08",
}
WHERE = (
    f"any of {', '.join(_RELEASES)} from https://catalog.ldc.upenn.edu. For speaker_list, unpack "
    "https://www.openslr.org/resources/15/speaker_list.tgz and give the file as a further SOURCE"
)
_YEAR_IN_NAME = re.compile(rf"({'|'.join(_RELEASES)})|SRE[ _-]?(?:20)?(0[4568])(?!\d)")


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    copy = Copy(sources)
    years = {path: _year(path) for path in copy.required(r".*\.sph", "SPHERE files (.sph)")}
    audio = {(year, path.stem.lower()): path for path, year in years.items() if year}
    if not audio:
        raise copy.lacks("audio in a folder named after its release or year, such as LDC2006S44 or sre04,")
    listing = copy.required("speaker_list", "speaker_list")[0]
    sides = list(_sides(listing, audio))
    if not sides:
        raise InputError(f"{listing}: lists none of the files found, such as {min(audio.values())}")
    warn_left_out([str(path) for path, year in years.items() if not year], "files whose folders name no SRE year")
    return {"": of_sides(sides)}


def _year(path: Path) -> str | None:
    """The year that the nearest folder names. A file's own name says too little: another year may have it too."""
    found = _YEAR_IN_NAME.findall(str(path.parent).upper())
    return _RELEASES.get(found[-1][0], found[-1][1]) if found else None


def _sides(listing: Path, audio: dict[tuple[str, str], Path]) -> Iterator[Side]:
    for number, speaker, rest in numbered_rows(listing):
        fields = rest.lower().split()
        if len(fields) != 4:
            raise line_error(listing, number, "expected: speaker sex year file channel")
        sex, year, name, channel = fields
        if path := audio.get((year[-2:], name)):
            if channel not in ("a", "b"):
                raise line_error(listing, number, f"the channel {channel!r} is neither A nor B")
            yield Side(f"sre_{speaker}_{sex}", f"sre{year[-2:]}_{name}", path, 1 if channel == "a" else 2)
