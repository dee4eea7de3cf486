"""Replaces a file so that a crash or a full disk leaves either the old one or the new, whole."""

import glob
import os
import shutil
from pathlib import Path


def replace_file(path: Path, data: bytes) -> None:
    target = path.resolve()
    # A killed save leaves its draft behind, with voices in it that may since have been removed.
    for stale in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.draft"):
        stale.unlink(missing_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # Elsewhere a folder cannot be opened, and the rename needs no sync.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
