"""Write exp/results.md from the scores in exp/ablation: `tabulate_ablation.py FIRST SECOND`, the recognizers' names."""

import json
import sys
from pathlib import Path

from talkbase.atomic import open_atomic

FRONT_ENDS = {
    "one_channel": "one channel",
    "wpe": "WPE",
    "gss": "GSS",
    "gev": "GSS with GEV",
    "two_stage": "two-stage GSS",
    "rover": "ROVER",
}

recognizers = {"first": sys.argv[1], "second": sys.argv[2], "third": "CNN-TDNN-RBiLSTM", "both": "all"}
lines = ["# Results\n\ncpWER in percent; SDR in dB, of each reference turn."]
for folder in sorted(Path("exp/ablation").glob("*/*")):
    lines += [
        f"\n## {folder.parent.name}, with {folder.name} turns\n",
        "| front end | recognizer | cpWER | 95 % range | SDR |\n|---|---|---|---|---|",
    ]
    for role, recognizer in recognizers.items():
        for front, name in FRONT_ENDS.items():
            words, sound = folder / f"{front}.{role}.wer.json", folder / f"{front}.sdr.json"
            if words.exists():
                score = json.loads(words.read_bytes())
                bounds = score["intervals"]["cpwer"]
                cells = [
                    name,
                    recognizer,
                    f"{score['cpwer']:.2f}",
                    "{:.1f} to {:.1f}".format(*bounds) if bounds else "",
                ]
                cells.append(f"{json.loads(sound.read_bytes())['sdr']:.1f}" if sound.exists() else "")
                lines.append(f"| {' | '.join(cells)} |")
with open_atomic(Path("exp/results.md")) as table:
    table.write("\n".join(lines) + "\n")
print(*lines, sep="\n")
