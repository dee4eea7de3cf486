import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def speech():
    """The folder of real speech. Tests that use it carry the `speech` mark."""
    if "LOCUTOR_SPEECH" not in os.environ:
        pytest.skip("LOCUTOR_SPEECH is not set")
    return Path(os.environ["LOCUTOR_SPEECH"])
