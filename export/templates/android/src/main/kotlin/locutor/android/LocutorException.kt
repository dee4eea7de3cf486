package locutor.android

/** A call was refused, and changed nobody. */
class LocutorException(val reason: Reason, message: String) : RuntimeException(message)

/** In the order of `locutor_error`. */
enum class Reason {
    NOT_A_MODEL,
    NEWER_FORMAT,
    DAMAGED,
    MISALIGNED,
    NO_ROOM,
    OTHER_MODEL,
    BAD_NAME,
    TOO_LITTLE_SPEECH,
    OLDER_FORMAT,
    NOT_SPEECH,
    NEEDS_ENCODER,
    BAD_RATE,
    BAD_SAMPLES,
    NO_SUCH_NAME,
    NAME_TAKEN,
    NOTHING_TO_UNDO,
    BAD_GUEST_RATE,
    NOT_ENROLLING,
    OTHER_VOICE,
    SEVERAL_VOICES,
    REPEATED,
    VOICE_TAKEN,
    CONFLICT,
    BAD_EMBEDDING,
    NEEDS_EMBEDDING,
}
