"""The single-channel separator that a name or a file stands for."""

from pathlib import Path

from torch import nn

from separation.models.files import NAME, locate, read_network
from talkbase.errors import ModelError

ASTEROID = "asteroid:"


def load_separator(source: str) -> nn.Module:
    """It takes (batch, sample) at 16 kHz and (batch, frame) activity to (batch, 2, sample), which add up to the input.

    `source` is `harmonic`, a checkpoint of `talkover train separator`, or `asteroid:` and a file, folder or hub name.
    """
    if source.startswith(ASTEROID):
        from separation.models.asteroid import Asteroid

        return Asteroid(source.removeprefix(ASTEROID))
    if source != NAME and not Path(source).is_file():
        raise ModelError(f"{source}: no such file; a separator is {NAME}, a checkpoint, or {ASTEROID}MODEL")
    return read_network(locate(source))[0]
