"""Libraries that only some models need."""

from collections.abc import Iterator
from contextlib import contextmanager

from talkbase.errors import ModelError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import into a message that says how to install the extra."""
    try:
        yield
    except (ImportError, OSError) as error:  # a compiled library that does not suit torch raises OSError
        raise ModelError(
            f"{extra} cannot be imported ({error}); in Talkover's folder, run: make -C tools {extra}"
        ) from error
