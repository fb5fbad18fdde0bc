"""Give a combined data directory its parts' sources, and exact and loose turns: `gather.py COMBINED PART...`."""

import shutil
import sys
from pathlib import Path

from talkbase.formats import write_diarizations
from talkbase.kaldi import DataDirectory
from talkbase.turns import Diarization, Turn

SLACK = 1.0  # seconds

combined, *parts = map(Path, sys.argv[1:])
data = DataDirectory.read(combined)
write_diarizations(data.diarizations().values(), combined / "exact.rttm")
loose = (
    Diarization(id, tuple(Turn(max(s.start - SLACK, 0), s.end + SLACK, s.speaker) for s in said.segments)).merged()
    for id, said in data.transcripts().items()
)
write_diarizations(loose, combined / "loose.rttm")
shutil.rmtree(combined / "sources", ignore_errors=True)
for part in parts:
    shutil.copytree(part / "sources", combined / "sources", dirs_exist_ok=True)
