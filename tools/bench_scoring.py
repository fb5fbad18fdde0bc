"""Time `talkover score der` beside pyannote.metrics, each as a fresh process that reads the files and scores them.

Usage: python tools/bench_scoring.py REF.rttm HYP.rttm ALL.uem [--runs N]

The exit status is 1 if the two disagree, or if talkover takes a quarter of the time or more.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

_PYANNOTE = """
import json, sys
from pyannote.database.util import load_rttm, load_uem
from pyannote.metrics.diarization import DiarizationErrorRate

reference, hypothesis, uem = load_rttm(sys.argv[1]), load_rttm(sys.argv[2]), load_uem(sys.argv[3])
metric = DiarizationErrorRate()
for name, turns in reference.items():
    metric(turns, hypothesis.get(name, turns.empty()), uem=uem[name])
print(json.dumps({"der": 100 * abs(metric)}))
"""


def timed(command: list[str]) -> tuple[float, float]:
    """Wall seconds, and the DER that the command prints."""
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - start, json.loads(output)["der"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("ref", "hyp", "uem"):
        parser.add_argument(name)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    talkover = str(Path(sys.executable).with_name("talkover"))
    commands = {
        "talkover": [talkover, "score", "der", "--ref", args.ref, "--hyp", args.hyp, "--uem", args.uem, "--json"],
        "pyannote.metrics": [sys.executable, "-c", _PYANNOTE, args.ref, args.hyp, args.uem],
    }
    rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(args.runs)]
    seconds = {name: statistics.median(results[name][0] for results in rounds) for name in commands}
    ders = {name: rounds[0][name][1] for name in commands}
    for name in commands:
        print(f"{name:<18}DER {ders[name]:6.2f} %{seconds[name]:8.2f} s")
    share = seconds["talkover"] / seconds["pyannote.metrics"]
    print(f"talkover takes {share:.1%} of the time (medians of {args.runs} alternating runs)")
    return 0 if share < 0.25 and abs(ders["talkover"] - ders["pyannote.metrics"]) < 0.005 else 1


if __name__ == "__main__":
    sys.exit(main())
