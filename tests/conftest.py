import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def speech():
    """The folder of real speech. Tests that use it carry the `speech` mark."""
    if "LOCUTOR_SPEECH" not in os.environ:
        pytest.skip("LOCUTOR_SPEECH is not set")
    return Path(os.environ["LOCUTOR_SPEECH"])


@pytest.fixture(scope="session")
def need():
    """Call it with the programs that a test runs. Without one the test is skipped, or in CI fails."""

    def need(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")

    return need
