// The Kotlin side of kotlin_speed.py: prints the best processor time of each job, in seconds.
import java.io.File
import java.lang.management.ManagementFactory
import java.nio.ByteBuffer
import java.nio.ByteOrder
import locutor.android.Audio
import locutor.android.Recognizer

private fun best(job: () -> Unit) = (1..20).minOf {
    val clock = ManagementFactory.getThreadMXBean()
    val start = clock.currentThreadCpuTime
    job()
    (clock.currentThreadCpuTime - start) / 1e9
}

fun main(paths: Array<String>) {
    val (model, raw) = paths.map { File(it).readBytes() }
    val speech = ShortArray(raw.size / 2).also(ByteBuffer.wrap(raw).order(ByteOrder.nativeOrder()).asShortBuffer()::get)
    val chunks = List(speech.size / 1600) { Audio(speech.copyOfRange(1600 * it, 1600 * it + 1600), 16_000) }
    val home = Recognizer.open(model)
    println(best { home.identify(Audio(speech, 16_000, 48_000)) })
    println(best { chunks.forEach(home::listen).also { home.stopListening() } })
    println(best { home.enroll("new", Audio(speech, 16_000), force = true).also { home.remove("new") } })
}
