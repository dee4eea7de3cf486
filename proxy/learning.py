"""What people ask for at a satellite: to enrol, to claim the last request, and to take either back.

Wyoming does not say which room a request is from. So "the last one" is only ever used when there is just one.
"""

import math
import threading
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.errors import EnrolmentError
from locutor.device.names import find_name
from locutor.proxy.home import Home

CLAIM_SECONDS = 30
UNDO_SECONDS = 120


class Lesson(NamedTuple):
    at: float
    name: str
    record: bytes  # As the lesson left it.


class Learning:
    """Any number of threads may call it. It answers in a sentence, or refuses with a `LocutorError`."""

    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.RLock()
        self._asked_at = -math.inf  # Of the last request, unless that has been claimed.
        self._claimable: list[NDArray[np.int16]] = []  # Its audio, if it came alone.
        self._lessons: list[Lesson] = []

    def remember(self, samples: NDArray[np.int16]) -> None:
        with self._lock:
            self._claimable.clear()
            if time.monotonic() - self._asked_at > CLAIM_SECONDS:
                self._claimable = [samples]
                expiry = threading.Timer(CLAIM_SECONDS, self._claimable.clear)
                expiry.daemon = True
                expiry.start()
            self._asked_at = time.monotonic()

    def correct(self, name: str, began: float) -> str:
        """`began` is when the claim started to be spoken: it cannot mean a request that was answered later."""
        with self._lock:
            if name and not self._home.recognizer().find(name):
                raise EnrolmentError(f"nobody called {name} is enrolled")
            if time.monotonic() - self._asked_at > CLAIM_SECONDS:
                raise EnrolmentError(f"there is no request from the last {CLAIM_SECONDS} s to learn from")
            if not (claimed := self._claimable.copy()) or began < self._asked_at:
                raise EnrolmentError("there was more than one request just now, and it cannot tell which was yours")
            self.enroll(name, *claimed)
            self._claimable.clear()
            self._asked_at = -math.inf
            return f"learnt that the last request was {name}'s"

    def enroll(self, name: str, samples: NDArray[np.int16]) -> str:
        if not name:
            raise EnrolmentError("no name was heard: say the phrase with your name")
        with self._lock:
            recognizer = self._home.open()  # Afresh, so that a refusal leaves no trace and no guest rate is saved.
            is_new = not recognizer.find(name)
            enrolment = recognizer.enroll(name, samples)
            # A transcript may spell a name in several ways, and one voice under two names is given neither.
            if is_new and enrolment.similar_to:
                raise EnrolmentError(f"this sounds like {enrolment.similar_to}, so nobody was enrolled as {name}")
            lesson = Lesson(time.monotonic(), enrolment.name, recognizer.export_speaker(name))
            recognizer.save()
            self._lessons = [*self._recent_lessons(), lesson]
            return f"{enrolment.name} now has {enrolment.seconds:.0f} s of speech. {enrolment.advice}".strip()

    def undo(self, name: str) -> str:
        """The name may be empty if only one person has had a lesson."""
        with self._lock:
            lessons = [each for each in self._recent_lessons() if not name or find_name([each.name], name) is not None]
            if not lessons:
                raise EnrolmentError(f"there is nothing from the last {UNDO_SECONDS} s to take back")
            if len({each.name for each in lessons}) > 1:
                raise EnrolmentError("it has just learnt from more than one person: say the phrase with your name")
            lesson, recognizer = lessons[-1], self._home.open()
            if recognizer.export_speaker(lesson.name) != lesson.record:
                raise EnrolmentError(f"{lesson.name} has been changed elsewhere since, so nothing was taken back")
            recognizer.undo(lesson.name)
            recognizer.save()
            self._lessons.remove(lesson)
            return f"took back what it last learnt of {lesson.name}"

    def _recent_lessons(self) -> list[Lesson]:
        return [each for each in self._lessons if time.monotonic() - each.at <= UNDO_SECONDS]
