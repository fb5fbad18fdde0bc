"""What the user may choose about separation."""

from typing import Annotated, Literal

from pydantic import Field

from talklab.settings import Chance, Settings


class Gss(Settings):
    """Each field is a key of `--gss`."""

    channels: Annotated[int, Field(ge=1, le=32)] = 12
    """The most to use. Of more than eight, the worst fifth is left out in any case."""
    wpe_iterations: Annotated[int, Field(ge=0, le=20)] = 2
    taps: Annotated[int, Field(ge=1, le=40)] = 5
    delay: Annotated[int, Field(ge=1, le=20)] = 1
    em_iterations: Annotated[int, Field(ge=1, le=200)] = 5
    block: Annotated[float, Field(ge=5, le=120)] = 60.0
    """The most seconds for which talkers are taken to keep their places."""
    beamformer: Literal["mvdr", "gev", "none"] = "mvdr"
    normalize: bool = True
    """Blind analytic normalization, which helps recognition. `separate` leaves it out unless asked."""
    reference: Annotated[int, Field(ge=1, le=64)] | None = None
    """The channel, from 1, that tracks are in phase with. By default each talker's clearest."""
    stages: Annotated[int, Field(ge=1, le=2)] = 1
    """With 2, the tracks are recognized, and separated again under the times of their words."""
    mask_floor: Chance = 1.0
    """Below 1, the talker's mask is applied after the beamformer, and takes a bin down to no less than this."""
