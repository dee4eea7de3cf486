// Replays the conformance vectors through the public interface. firmware/selftest.c describes their layout.
package locutor.test

import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder
import locutor.android.Answer
import locutor.android.Audio
import locutor.android.Event
import locutor.android.Recognizer

private enum class Action { IDENTIFY, ENROL, ADD_TO_LAST, LISTEN }

private val CHUNKS = listOf(160, 1, 79, 0, 401, 2, 1600, 33)

fun littleEndian(bytes: ByteArray): ByteBuffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)

fun shorts(bytes: ByteArray) = ShortArray(bytes.size / 2).also(littleEndian(bytes).asShortBuffer()::get)

private fun ByteBuffer.blob() = ByteArray(int).also {
    get(it)
    get(ByteArray(-it.size and 3))
}

private fun words(vararg values: Number) =
    littleEndian(ByteArray(4 * values.size)).apply { values.forEach { putInt(it.toInt()) } }.array()

private fun frames(seconds: Double) = Math.round(100 * seconds)

private fun Recognizer.bytesOf(answer: Answer) = with(answer) {
    words(status.ordinal, speakers.indexOf(likeliest), confidence * 32768, frames(speechSeconds), wordMargin) +
        "${word.orEmpty()}\u0000".toByteArray() + words(*scores.values.map { it * 256 }.toTypedArray())
}

private fun Recognizer.bytesOf(event: Event) =
    words(if (event.isFinal) 1 else 0, frames(event.start), frames(event.end)) + bytesOf(event.answer)

private fun chunked(samples: ShortArray) = sequence {
    var at = 0
    while (at < samples.size) {
        for (size in CHUNKS) {
            val end = minOf(at + size, samples.size)
            yield(Audio(samples.copyOfRange(at, end), 16_000))
            at = end
        }
    }
}

private fun Recognizer.take(action: Action, samples: ShortArray): ByteArray = when (action) {
    Action.IDENTIFY -> bytesOf(identify(Audio(samples, 16_000)))

    Action.LISTEN -> {
        val events = chunked(samples).flatMap(::listen).toList() + listOfNotNull(stopListening())
        events.fold(ByteArray(0)) { all, event -> all + bytesOf(event) }
    }

    else -> {
        val enrolling = beginEnrolment("speaker ${speakers.size + if (action == Action.ENROL) 1 else 0}", force = true)
        chunked(samples).forEach(enrolling::feed)
        exportSpeaker(enrolling.finish().person.name)
    }
}

fun conformance(file: String) {
    val vectors = littleEndian(File(file).readBytes())
    check(vectors.int == 0x5643544c) { "no vectors" }
    val samples = shorts(vectors.blob())
    var passed = 0
    for (model in 1..vectors.int) {
        val home = Recognizer.open(vectors.blob())
        for (step in 1..vectors.int) {
            val (action, start, count) = List(3) { vectors.int }
            val outcome = home.take(Action.entries[action], samples.copyOfRange(start, start + count))
            check(outcome.contentEquals(vectors.blob())) { "model $model, step $step: differs" }
            passed++
        }
    }
    check(!vectors.hasRemaining())
    println("passed $passed steps")
}
