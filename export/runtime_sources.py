"""The C runtime's files, for an export."""

import re
from pathlib import Path

from locutor.device import constants

RUNTIME_SOURCES = Path(constants.__file__).with_name("c")
_INCLUDED_FOLDER = re.compile(rb'(?<=#include ")\w+/')


def flat_sources() -> dict[str, bytes]:
    """By name, without their folders, so that any build can compile `*.c`."""
    return {
        path.name: _INCLUDED_FOLDER.sub(b"", path.read_bytes()) for path in sorted(RUNTIME_SOURCES.glob("*/*.[ch]"))
    }
