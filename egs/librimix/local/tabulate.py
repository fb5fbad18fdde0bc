"""Write exp/results.md from the transcripts in exp/decoded."""

from collections import defaultdict
from pathlib import Path

from talkbase.atomic import open_atomic
from talkbase.formats import read_transcripts
from talkover.bench.targets import speaker_wer

SYSTEMS = {
    "plain": "plain",
    "separator": "separator",
    "auxiliary_off": "target-speaker",
    "auxiliary_on": "target-speaker, auxiliary loss",
    "acoustic": "CNN-TDNN-RBiLSTM",
}

references = read_transcripts(Path("data/mixed/ref.stm"))
conditions = defaultdict(list)
for id in references:
    level, overlap, _ = id.split("_")
    conditions[int(overlap), int(level.removesuffix("dB"))].append(id)
columns = {f"{level:+d} dB, {overlap} %": ids for (overlap, level), ids in sorted(conditions.items())}
columns["all"] = list(references)
lines = ["# Results\n\nWER in percent on simulated mixtures, by the target's level and the overlap."]
for role in ("target", "other"):
    lines += [f"\n| {role} | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    for system, name in SYSTEMS.items():
        if (folder := Path("exp/decoded", system)).is_dir():
            pairs = {id: (said, read_transcripts(folder / f"{id}.json")[id]) for id, said in references.items()}
            cells = (f"{speaker_wer([pairs[id] for id in ids], role):.1f}" for ids in columns.values())
            lines.append(f"| {name} | {' | '.join(cells)} |")
with open_atomic(Path("exp/results.md")) as table:
    table.write("\n".join(lines) + "\n")
print(*lines, sep="\n")
