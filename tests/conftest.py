import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("TALKOVER_CORPORA")
    if not folder:
        pytest.skip("set TALKOVER_CORPORA to the folder of the corpora")
    return Path(folder).resolve()
