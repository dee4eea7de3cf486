"""The errors that bad input raises. Each message is one line that names the cause."""

from enum import Enum


class Refusal(str, Enum):
    """Why a roster refuses a change. Each is also a `locutor_error`."""

    TOO_LITTLE_SPEECH = "too_little_speech"
    NOT_SPEECH = "not_speech"
    OTHER_VOICE = "other_voice"
    SEVERAL_VOICES = "several_voices"
    REPEATED = "repeated"
    NOTHING_TO_UNDO = "nothing_to_undo"
    NO_SUCH_NAME = "no_such_name"
    NAME_TAKEN = "name_taken"
    BAD_NAME = "bad_name"
    OTHER_MODEL = "other_model"
    NO_ROOM = "no_room"
    VOICE_TAKEN = "voice_taken"
    CONFLICT = "conflict"

    def __str__(self) -> str:
        return self.value


class LocutorError(Exception):
    """Something that the user can put right."""


class ModelError(LocutorError):
    """A model file that is damaged, too new or not a model."""


class AudioError(LocutorError):
    """Audio that cannot be read, or samples in a form that the runtime does not take."""


class AudioWarning(UserWarning):
    """Part of a recording could not be decoded, and the rest was used."""


class EnrolmentError(LocutorError):
    """A speaker who cannot be enrolled, found or changed."""

    def __init__(self, message: str, reason: Refusal | None = None) -> None:
        super().__init__(message)
        self.reason = reason
