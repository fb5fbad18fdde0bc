"""How fast simulation runs on one core: `python -m tools.bench_simulation SPEECH NOISE`, both data directories."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import typer

from talkbase.signal import RATE
from talklab.dump import Storage
from talklab.simulation.settings import Simulation
from talklab.simulation.simulator import Simulator

_SPEEDS = {"voices": {"repeat": True, "speeds": [0.9, 1, 1.1]}}
_CASES: dict[str, dict[str, Any]] = {
    "conversations with noise": {},
    "mixtures with noise": {"turns": {"kind": "mixture"}},
    "conversations with noise and three speeds": _SPEEDS,
    "the same in the telephone band, as mu-law": _SPEEDS | {"line": {"chance": 1}},
    "the same in rooms instead": _SPEEDS | {"rooms": {"chance": 1, "count": 5}},
}


def main(speech: Path, noise: Path, dump: Path = Path("dump"), count: int = 200) -> None:
    for name, case in _CASES.items():
        settings = Simulation.model_validate({"noise": {"data": noise}, "voices": {"repeat": True}} | case)
        simulator = Simulator.of(settings, speech, Storage(dump=dump), seed=0)
        for lap in range(2):  # the first builds the rooms, and finds the speech in most utterances
            began = time.process_time()
            made = (simulator.recording(np.random.default_rng([lap, number])) for number in range(count))
            speed = sum(mixture.samples.shape[1] for mixture in made) / RATE / (time.process_time() - began)
        print(f"{name}: {speed:.0f} times real time")


if __name__ == "__main__":
    typer.run(main)
