"""Configuration that is checked before any work begins."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from talkbase.errors import OptionError


def _as_pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("a range is [lowest, highest]")
    return bounds


Chance = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]

RANGE = (BeforeValidator(_as_pair), AfterValidator(_ordered))
"""Marks a pair of bounds, for which one number may stand."""
CHOICES = (Field(min_length=1), BeforeValidator(_as_list))
"""Marks a list to draw from, for which one item may stand."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@contextmanager
def refusing(*prefix: str) -> Iterator[None]:
    """Report invalid settings as an error that names each key, under `prefix`."""
    try:
        yield
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join([*prefix, *(part for part in fault["loc"] if isinstance(part, str))])
            unknown = fault["type"] in ("extra_forbidden", "unexpected_keyword_argument")
            cause = "no such key" if unknown else fault["msg"].removeprefix("Value error, ")
            faults.append(f"{key}: {cause}" if key else cause)
        raise OptionError("; ".join(dict.fromkeys(faults))) from None
