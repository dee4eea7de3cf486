"""The model file behind the proxy, which other programs may change at any time."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from locutor.device import LocutorError, Recognizer


class Home:
    """Any number of threads may call it. Its calls read the disk, so the event loop makes none."""

    def __init__(self, path: Path, runtime: str | None, guest_rate: float | None, log: Callable[[str], None]) -> None:
        self._path, self._runtime, self._guest_rate, self._log = path, runtime, guest_rate, log
        self._reading = threading.Lock()
        self._version = self._file_version()
        self._recognizer = self._load()

    def recognizer(self) -> Recognizer:
        """Of the file as it is now, or as it last was whole."""
        with self._reading:
            if (version := self._file_version()) != self._version:
                self._version = version
                try:
                    self._recognizer = self._load()
                except (LocutorError, OSError) as error:
                    self._log(f"{error}; going on with the people that it held before")
            return self._recognizer

    def open(self) -> Recognizer:
        """One of the caller's own, to change and save."""
        return Recognizer.open(self._path, self._runtime)

    def _load(self) -> Recognizer:
        recognizer = self.open()
        recognizer.prepare()
        if self._guest_rate is not None:
            recognizer.guest_rate = self._guest_rate
        return recognizer

    def _file_version(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            status = self._path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None
