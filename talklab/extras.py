"""Libraries that only some models need."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from unittest.mock import Mock

from talkbase.errors import ModelError


@contextmanager
def needing(extra: str, unused: Sequence[str] = ()) -> Iterator[None]:
    """Turn a failed import into a message that says how to install the extra.

    The library may import the `unused` modules for other work. Those that are not installed get a placeholder.
    """
    absent = [name for name in unused if not find_spec(name.partition(".")[0])]
    sys.modules.update({name: Mock(__spec__=None) for name in absent})
    try:
        yield
    except (ImportError, OSError) as error:  # a compiled library that does not suit torch raises OSError
        raise ModelError(
            f"{extra} cannot be imported ({error}); in Talkover's folder, run: make -C tools {extra}"
        ) from error
    finally:
        for name in absent:
            del sys.modules[name]
