package locutor.android

/** In the order of `locutor_status`. */
enum class Status { MATCH, UNKNOWN, TOO_SHORT, NO_SPEECH }

data class Answer(
    val status: Status,
    /** Null unless the status is [Status.MATCH]. */
    val speaker: String?,
    /** The chance that a match, or "unknown", is right. */
    val confidence: Double,
    /** For each speaker, log2 of their odds against a guest. Empty without speech. */
    val scores: Map<String, Double>,
    /** The best guess, even if it is not sure enough to be a match. */
    val likeliest: String?,
    val speechSeconds: Double,
    /** The command that was said, for a model with words. */
    val word: String?,
    /** How surely it was that word; negative without one. */
    val wordMargin: Int,
    /** The chance that it is [likeliest]. */
    val likeliestProbability: Double,
)

/** An answer about an utterance in a stream, with times in seconds. An early one is followed by a final one. */
data class Event(val answer: Answer, val start: Double, val end: Double, val isFinal: Boolean)

data class Person(
    val name: String,
    /** Of speech. */
    val seconds: Double,
    val canUndo: Boolean,
)

/** In the order of the bits of `locutor_advice`. */
enum class Advice {
    WANTS_SPEECH,
    NOISY_ROOM,
    NARROW_BAND,
    SOUNDS_LIKE_ANOTHER,
    LEFT_OUT_VOICE,
    LEFT_OUT_NOISE,
    LEFT_OUT_REPEAT,
    WANTS_TAKES,
    CLIPPED,
}

data class Enrolment(
    val person: Person,
    val addedSeconds: Double,
    /** How much more speech would help. */
    val wantedSeconds: Double,
    /** Of other voices, noise, music and repeats. */
    val leftOutSeconds: Double,
    /** Someone else for whom this speech would have been taken. */
    val similarTo: String?,
    val advice: Set<Advice>,
    /** For a phrase that was said several times, how many more would help. */
    val wantedTakes: Int,
)
