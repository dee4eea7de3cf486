"""The model file behind the proxy, which other programs may change at any time."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.device import Enrolment, LocutorError, Recognizer
from locutor.device.errors import EnrolmentError


class Home:
    """Any number of threads may call it. Its calls read the disk, so the event loop makes none."""

    def __init__(
        self, path: Path, open_file: Callable[[], Recognizer], guest_rate: float | None, log: Callable[[str], None]
    ) -> None:
        self._path, self._open_file, self._guest_rate, self._log = path, open_file, guest_rate, log
        self._reading, self._enrolling = threading.Lock(), threading.Lock()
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

    def enroll(self, name: str, samples: NDArray[np.int16]) -> Enrolment:
        """Saves it too."""
        with self._enrolling:
            recognizer = self._open_file()  # Afresh, so that a refusal leaves no trace and no guest rate is saved.
            is_new = not recognizer.find(name)
            enrolment = recognizer.enroll(name, samples)
            # A transcript may spell a name in several ways, and one voice under two names is given neither.
            if is_new and enrolment.similar_to:
                raise EnrolmentError(f"this sounds like {enrolment.similar_to}, so nobody was enrolled as {name}")
            recognizer.save()
            return enrolment

    def _load(self) -> Recognizer:
        recognizer = self._open_file()
        if self._guest_rate is not None:
            recognizer.guest_rate = self._guest_rate
        return recognizer

    def _file_version(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            status = self._path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None
