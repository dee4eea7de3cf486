"""Replaces a file so that a crash, a full disk or another program's save leaves the old one or the new, whole."""

import errno
import glob
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


def replace_file(path: Path, content: bytes | Callable[[], bytes]) -> None:
    """A new file is private to its owner, and an old one keeps its owner and mode.

    A function as `content` is called while other saves wait, so what it reads in the file is still there at the end.
    """
    target = path.resolve()
    with _locked(target):
        data = content() if callable(content) else content
        check_replaceable(target)
        old = target.stat() if target.exists() else None
        # A killed save leaves its draft behind, with voices in it that may since have been removed.
        for stale in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.draft"):
            stale.unlink()
        with drafted(target) as file:
            if old:
                _inherit(file.fileno(), old)
            file.write(data)
    # The file is replaced by now, whatever happens here. Windows and some network folders cannot sync a folder.
    with suppress(OSError), _opened(target.parent) as folder:
        _sync(folder)


@contextmanager
def drafted(target: Path) -> Iterator[BinaryIO]:
    """A new file, private to its owner, that takes the name only once it is whole on the disk."""
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.draft")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            _sync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_replaceable(target: Path) -> None:
    """A rename would replace a read-only file without asking, and so would root."""
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    if target.parent.exists() and not os.access(target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")


@contextmanager
def _opened(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    """One save at a time, across threads and programs. Nothing of the lock outlives its holder, even a killed one."""
    if sys.platform == "win32":
        lock, flags = target.with_name(f".{target.name}.saving"), os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
        while True:
            try:
                descriptor = os.open(lock, flags)
                break
            except FileExistsError:
                time.sleep(0.01)
        try:
            yield
        finally:
            os.close(descriptor)
    else:
        # The folder stays while the file is replaced. A drop box cannot be opened, but a folder above it can.
        with _opened(next(folder for folder in target.parents if os.access(folder, os.R_OK))) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if another thread has forked.


def _inherit(descriptor: int, old: os.stat_result) -> None:
    if sys.platform != "win32":
        # Only root may give a file away, and a FAT drive has neither owners nor modes.
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
        with suppress(PermissionError):
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        with suppress(OSError):  # Network drives do not offer this.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
