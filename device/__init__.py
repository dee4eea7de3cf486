"""The model format and the runtime that identifies speakers. Needs only NumPy."""

from locutor.device.answers import Advice, Enrolment, Event, Result, Status
from locutor.device.errors import AudioError, EnrolmentError, LocutorError, ModelError, Refusal
from locutor.device.model import Model
from locutor.device.recognizer import Recognizer

__all__ = [
    "Advice",
    "AudioError",
    "Enrolment",
    "EnrolmentError",
    "Event",
    "LocutorError",
    "Model",
    "ModelError",
    "Recognizer",
    "Refusal",
    "Result",
    "Status",
]
