"""Write exp/results.md from the scores in exp/results: `tabulate.py COLLAR TEST...`, each TEST a folder in data/."""

import json
import sys
from pathlib import Path

from talkbase.atomic import open_atomic
from talkbase.kaldi import read_conversations
from talklab.simulation.statistics import describe

collar, *tests = sys.argv[1:]
lines = [f"# Results\n\nIn percent, with a collar of {collar} s on each side and overlap scored."]
for test in tests:
    data = read_conversations(Path("data", test))
    facts = describe(data.diarizations().values(), data.durations)
    kind = "simulated recordings" if Path("data", test, "simulation.json").exists() else "recordings"
    lines += [
        f"\n## {test}\n",
        f"{facts['recordings']} {kind}, {facts['hours']:.2f} hours, overlap ratio {facts['overlap_percent']:.1f} %.\n",
        "| model | method | DER | 95 % range | miss | false alarm | confusion | count right |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for file in sorted(Path("exp/results", test.replace("/", "_")).glob("*/score.json")):
        score = json.loads(file.read_bytes())
        model, _, method = file.parent.name.rpartition(".")
        bounds, total = score["intervals"]["der"], score["counts"]["recordings"]
        cells = [model, method, f"{score['der']:.2f}", "{:.1f} to {:.1f}".format(*bounds) if bounds else ""]
        cells += [f"{score[part]:.2f}" for part in ("miss", "false_alarm", "confusion")]
        lines.append(f"| {' | '.join(cells)} | {total - score['counts']['miscounted_recordings']} of {total} |")
with open_atomic(Path("exp/results.md")) as table:
    table.write("\n".join(lines) + "\n")
print(*lines, sep="\n")
