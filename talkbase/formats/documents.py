"""What the JSON formats share: parsing, and checking against a schema."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from talkbase.errors import InputError
from talkbase.formats.source import read_text
from talkbase.stored import check_version

Checked = TypeVar("Checked")
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Schema(BaseModel):
    """Unknown keys are ignored, and a number may stand for a name."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return from_json(text)  # unlike `json`, it limits nesting and refuses half a character
    except ValueError as error:
        cause, _, place = str(error).rpartition(" at ")
        raise InputError(f"{path}, {place}: not valid JSON: {cause}") from None


def read_stored(path: Path, latest: int) -> Any:
    """One of Talkover's own documents, in a format up to the `latest`."""
    document = read_json(path)
    check_version(path, isinstance(document, dict) and document.get("format"), latest)
    return document


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked(path: Path, document: Any, kind: type[Checked]) -> Checked:
    try:
        return _adapter(kind).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
        raise InputError(f"{path}, {place or 'top level'}: {first['msg'].removeprefix('Value error, ')}") from None


def render_json(document: Any) -> str:
    return json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1) + "\n"
