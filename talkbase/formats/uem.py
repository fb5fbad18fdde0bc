"""NIST UEM: the stretches of each recording that are scored."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from talkbase.atomic import open_atomic
from talkbase.errors import InputError
from talkbase.formats.records import Layout, as_field, read_records

_LAYOUT = Layout(("recording", "channel", "start", "end"), required=4)


def read_uem(path: Path) -> dict[str, list[tuple[float, float]]]:
    """Each recording's (start, end) stretches, in time order. They may overlap."""
    regions: dict[str, list[tuple[float, float]]] = {}
    for recording, start, end in read_records(path, _LAYOUT, lambda fields, start, end: (fields[0], start, end)):
        regions.setdefault(as_field(recording), []).append((start, end))
    if not regions:
        raise InputError(f"{path}: lists nothing to score")
    return {recording: sorted(stretches) for recording, stretches in regions.items()}


def write_uem(regions: Mapping[str, Iterable[tuple[float, float]]], path: Path) -> None:
    with open_atomic(path) as file:
        for recording, stretches in regions.items():
            file.writelines(f"{as_field(recording)} 1 {start:.3f} {end:.3f}\n" for start, end in stretches)
