package locutor.android

import java.nio.ByteBuffer

/** The memory in which a roster lies. */
private typealias Memory = ByteBuffer

/** UTF-8 that ends in a zero. */
private typealias Name = ByteArray

/** The calls of locutor_roster.h, as binding.c offers them. They count speech in frames of 10 ms. */
internal object Native {
    init {
        System.loadLibrary("locutor")
    }

    /** A `locutor_event`. */
    class RawEvent(
        val isFinal: Boolean,
        val start: Int,
        val end: Int,
        val status: Int,
        val best: Int,
        val bestQ15: Int,
        val confidenceQ15: Int,
        val frames: Int,
        val wordMargin: Int,
        val word: ByteArray?,
        val scoresQ8: IntArray,
    )

    /** A `locutor_enrolment`. */
    class Report(
        val place: Int,
        val similarTo: Int,
        val advice: Int,
        val addedFrames: Int,
        val wantedFrames: Int,
        val wantedTakes: Int,
        val leftOutFrames: Int,
    )

    /** The C calls this with each of its errors, which count from 1. */
    fun refuse(error: Int, message: String): Unit = throw LocutorException(Reason.entries[error - 1], message)

    external fun memorySize(file: ByteArray, newcomers: Int): Long

    external fun open(memory: Memory, file: ByteArray)

    external fun save(memory: Memory): ByteArray

    external fun merge(memory: Memory, origin: Memory, ours: Memory): ByteArray?

    external fun count(memory: Memory): Int

    external fun find(memory: Memory, name: Name): Int

    external fun name(memory: Memory, place: Int): ByteArray

    external fun frames(memory: Memory, place: Int): Int

    external fun canUndo(memory: Memory, place: Int): Boolean

    external fun record(memory: Memory, place: Int): ByteArray

    external fun guestRate(memory: Memory): Int

    external fun setGuestRate(memory: Memory, perMillion: Int)

    external fun undo(memory: Memory, name: Name)

    external fun remove(memory: Memory, name: Name)

    external fun rename(memory: Memory, name: Name, newName: Name)

    external fun put(memory: Memory, record: ByteArray, name: Name?, force: Boolean)

    external fun reset(memory: Memory)

    external fun setEmbedding(memory: Memory, embedding: FloatArray)

    external fun feed(memory: Memory, samples: Any, floats: Boolean, count: Int, rate: Int)

    external fun endUtterance(memory: Memory)

    external fun identify(memory: Memory, name: Name?): RawEvent

    external fun listen(memory: Memory, samples: Any, floats: Boolean, count: Int, rate: Int, to: MutableList<RawEvent>)

    external fun stopListening(memory: Memory): RawEvent?

    external fun beginEnrolment(memory: Memory, name: Name, force: Boolean)

    external fun framesWanted(memory: Memory): Int

    external fun enroll(memory: Memory): Report
}
