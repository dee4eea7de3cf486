"""The errors that bad input raises. Each message is one line that names the cause."""


class LocutorError(Exception):
    """Something that the user can put right."""


class ModelError(LocutorError):
    """A model file that is damaged, too new or not a model."""


class AudioError(LocutorError):
    """Audio that cannot be read, or samples in a form that the runtime does not take."""


class AudioWarning(UserWarning):
    """Part of a recording could not be decoded, and the rest was used."""


class EnrolmentError(LocutorError):
    """A speaker who cannot be enrolled, found or removed."""
