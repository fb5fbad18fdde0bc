"""CALLHOME as diarization uses it: the 500 calls of NIST SRE 2000, disc 8, in two halves."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase

from talkbase.corpora._copy import Copy, warn_left_out
from talkbase.corpora._directories import of_conversations
from talkbase.errors import InputError
from talkbase.formats import rttm
from talkbase.formats.keyed import read_table
from talkbase.kaldi import DataDirectory
from talkbase.sphere import sphere_duration, sphere_entry

WHERE = (
    "the audio is NIST SRE 2000, https://catalog.ldc.upenn.edu/LDC2001S97. For its key, fullref.rttm, unpack "
    "https://www.openslr.org/resources/10/sre2000-key.tar.gz and give the folder as a further SOURCE"
)
CALLS = [f"ia{third}{fourth}" for third in ascii_lowercase for fourth in ascii_lowercase][:500]


def halves() -> tuple[list[str], list[str]]:
    """Kaldi's split: the calls in the order of Perl's random numbers after `srand(0)`, which are drand48's."""
    state, draws = 0x330E, {}
    for call in CALLS:
        state = draws[call] = (0x5DEECE66D * state + 0xB) % 2**48
    shuffled = sorted(CALLS, key=lambda call: draws[call])
    return sorted(shuffled[:250]), sorted(shuffled[250:])


def prepare(sources: Sequence[Path]) -> dict[str, DataDirectory]:
    copy = Copy(sources)
    audio = {path.stem.lower(): path for path in copy.required(r"ia[a-t][a-z]\.sph", "calls such as iaaa.sph")}
    key = copy.required(r"fullref\.rttm", "key fullref.rttm")[0]
    reference = {name.lower(): found for name, found in rttm.read(key).items() if found.turns}
    calls = [call for call in CALLS if call in audio and call in reference]
    if not calls:
        raise InputError(f"{key}: has no turns for any of the calls found, such as {min(audio)}")
    warn_left_out(reference.keys() - calls, "calls of the key that have no audio")
    warn_left_out(audio.keys() - calls, "calls that the key lacks")

    counts = {call: len(reference[call].speakers) for call in calls}
    if (stated := key.with_name("reco2num")).exists():
        counts |= read_table(stated, int)
    turns = {
        call: reference[call].renamed({speaker: f"{call}_{speaker}" for speaker in reference[call].speakers}).turns
        for call in calls
    }
    entries = {call: sphere_entry(audio[call]) for call in calls}
    whole = of_conversations(entries, {call: sphere_duration(audio[call]) for call in calls}, turns)
    parts = {}
    for number, half in enumerate(halves(), 1):
        parts[f"callhome{number}"] = [call for call in half if call in entries]
        parts[f"callhome{number}_spk2"] = [call for call in half if call in entries and counts[call] == 2]
    warn_left_out([name for name, part in parts.items() if not part], "parts with no calls")
    return {name: whole.subset(recordings=part) for name, part in parts.items() if part}
