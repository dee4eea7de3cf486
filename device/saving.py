"""Replaces a file so that a crash, a full disk or another program's save leaves the old one or the new, whole."""

import errno
import glob
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

T = TypeVar("T")
PATIENCE_SECONDS = 30  # For another program's save, or on Windows for its reading.


def replace_file(path: Path, content: bytes | Callable[[], bytes]) -> None:
    """A new file is private to its owner, and an old one keeps its owner and mode.

    A function as `content` is called while other saves wait, so what it reads in the file is still there at the end.
    """
    target = path.resolve()
    check_replaceable(target)
    with _locked(target):
        data = content() if callable(content) else content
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
        _patiently(lambda: draft.replace(target))
    finally:
        draft.unlink(missing_ok=True)


def check_replaceable(target: Path) -> None:
    """A rename would replace a read-only file without asking, and so would root."""
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    if target.parent.exists() and not os.access(target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _patiently(call: Callable[[], T]) -> T:
    """Windows denies access to a file that is locked, open or being deleted."""
    busy = PermissionError if sys.platform == "win32" else BlockingIOError
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(busy):
            return call()
        time.sleep(0.01)
    raise TimeoutError(errno.ETIMEDOUT, f"another program has kept it busy for {PATIENCE_SECONDS} s")


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    """One save at a time, across threads and programs. The file that a killed one leaves behind holds no lock."""
    path = target.with_name(f".{target.name}.saving")

    def lock() -> ExitStack:
        with ExitStack() as held:
            if sys.platform == "win32":
                held.callback(os.close, descriptor := os.open(path, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY))
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                held.callback(os.close, descriptor := os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW))
                with suppress(OSError):  # Other users may save here too.
                    os.fchmod(descriptor, 0o666)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # Closing is not enough if a thread has forked.
                if not _is_at(path, descriptor):  # Its holder deleted it after we opened it.
                    raise BlockingIOError
                held.callback(path.unlink, missing_ok=True)
            return held.pop_all()

    with _patiently(lock):
        yield


def _is_at(path: Path, descriptor: int) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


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
