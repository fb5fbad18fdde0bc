"""A blind listening test, as a folder that needs no server."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from dialogue.speech.conversation import Line
from talkbase.atomic import open_atomic, replacing
from talkbase.errors import InputError
from talkbase.formats.documents import checked, read_json, render_json

NATURAL = "natural"
"""The system whose speech is the recordings."""
QUESTIONS = {
    "naturalness": ("How natural does this speech sound?", ("bad", "poor", "fair", "good", "excellent")),
    "similarity": (
        "How like the reference is its speaking style?",
        ("very unlike", "unlike", "in between", "alike", "very alike"),
    ),
}
_EARLIER = re.compile(r" \(earlier test (\d+)\)$")


def write_test(systems: Mapping[str, Path], dialogues: Mapping[str, Sequence[Line]], folder: Path, key: Path) -> None:
    """Each system's folder has ID.wav, the last line of each of the `dialogues`. Only `key` tells who made a clip.

    A clip is named by a hash of its sound, so ratings of earlier audio cannot be taken for those of new audio.
    The key keeps the clips of earlier tests, so that their ratings still count.
    """
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    made: dict[str, list[str]] = {}
    items = {}
    for id, lines in dialogues.items():
        reference = _copied(systems[NATURAL] / f"{id}.wav", folder, "reference")
        for system, source in systems.items():
            clip = _copied(source / f"{id}.wav", folder, id)
            made.setdefault(clip, []).append(system)
            items[clip] = {"clip": clip, "reference": reference, "lines": [line._asdict() for line in lines]}
    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("listening.html")
    before = read_key(key) if key.exists() else None
    if (whole := _set_aside(before or {}, made) | made) != before:
        with open_atomic(key) as file:
            file.write(render_json(whole))
    with open_atomic(folder / "index.html") as file:
        file.write(template.render(items=[items[clip] for clip in sorted(items)], questions=QUESTIONS))


def read_key(key: Path) -> dict[str, list[str]]:
    """The systems that made each clip."""
    return checked(key, read_json(key), dict[str, list[str]])


def _set_aside(before: Mapping[str, list[str]], made: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The clips that have left the test, under names that part them from their systems' present speech."""
    numbers = [int(found[1]) for names in before.values() for name in names if (found := _EARLIER.search(name))]
    mark = f" (earlier test {1 + max(numbers, default=0)})"
    return {
        clip: [name if _EARLIER.search(name) else name + mark for name in names]
        for clip, names in before.items()
        if clip not in made
    }


def _copied(source: Path, folder: Path, salt: str) -> str:
    if not source.is_file():
        raise InputError(f"{source}: no such file; synthesize every system's speech first")
    name = "c" + hashlib.sha256(salt.encode() + source.read_bytes()).hexdigest()[:12]  # a letter, so it is no number
    with replacing(folder / "audio" / f"{name}.wav") as partial:
        shutil.copyfile(source, partial)
    return name
