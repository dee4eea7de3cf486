"""The model format and the runtime that identifies speakers. Needs only NumPy."""

from locutor.device.answers import Enrolment, Event, Result, Status
from locutor.device.errors import AudioError, EnrolmentError, LocutorError, ModelError
from locutor.device.model import Model
from locutor.device.recognizer import Recognizer

__all__ = [
    "AudioError",
    "Enrolment",
    "EnrolmentError",
    "Event",
    "LocutorError",
    "Model",
    "ModelError",
    "Recognizer",
    "Result",
    "Status",
]
