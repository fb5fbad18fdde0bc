"""Each feature through each interface, on inputs of four sizes: `python -m tools.bench_sizes CORPORA`.

`command` is a new process, start-up included. `python` and `server` have their models loaded; the first writes no
files, and the second stores an analysis and its page. The audio is a simulated talk on which nothing was tuned.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import talkover
from talkover.bench.sets import sized_set
from talkover.bench.systems import run_cold
from tools.serving import Server

SIZES = {"5s": (5, 1), "5min": (300, 1), "4h": (4 * 3600, 1), "1000": (5, 1000)}
WARM_UP = Path(__file__).parents[1] / "examples/conversation.opus"
List = Annotated[str, typer.Option(help="With commas.")]


def by_command(feature: str, files: Sequence[Path], scratch: Path) -> str:
    cost = run_cold("-m", "talkover", feature, files[0].parent, "-o", scratch)
    return f"{cost.seconds:.1f} s, {cost.peak_bytes / 1e9:.2f} GB"


def by_python(feature: str, files: Sequence[Path], scratch: Path) -> str:
    function = getattr(talkover, feature)
    return _warm(lambda some: [function(file) for file in some], files)


def by_server(feature: str, files: Sequence[Path], scratch: Path) -> str:
    def send(some: Sequence[Path]) -> None:
        route = "/api/calls" if feature == "analyze" else "/v1/audio/transcriptions"
        for file in some:
            with file.open("rb") as audio:
                fields = {} if feature == "analyze" else {"model": "whisper-1"}
                server.http.post(route, files={"file": audio}, data=fields, timeout=None).raise_for_status()
        server.wait_for_queue()

    if feature not in ("transcribe", "analyze"):
        return ""
    with Server(scratch, "--max-hours=5") as server:
        return _warm(send, files)


def _warm(run: Callable[[Sequence[Path]], object], files: Sequence[Path]) -> str:
    run([WARM_UP])
    began = time.perf_counter()
    run(files)
    return f"{time.perf_counter() - began:.2f} s"


INTERFACES = {"command": by_command, "python": by_python, "server": by_server}


def main(
    corpora: Path,
    sizes: List = "5s,5min,4h,1000",
    features: List = "diarize,transcribe,separate,tone,analyze",
    interfaces: List = "command,python,server",
) -> None:
    print("| size | feature | " + interfaces.replace(",", " | ") + " |\n" + "|---" * (3 + interfaces.count(",")) + "|")
    for size in sizes.split(","):
        with TemporaryDirectory() as scratch:
            files = sized_set(corpora, Path(scratch), *SIZES[size]).files
            for feature in features.split(","):
                cells = [INTERFACES[way](feature, files, Path(scratch, feature, way)) for way in interfaces.split(",")]
                print(f"| {size} | {feature} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
