// test_android.py runs these by name, in a folder with the recordings as raw PCM and the export as `library`.
package locutor.test

import android.content.AssetManager
import android.content.Context
import android.media.AudioRecord
import java.io.File
import java.io.IOException
import java.nio.ShortBuffer
import java.nio.file.Files
import java.nio.file.attribute.PosixFilePermissions
import kotlin.concurrent.thread
import locutor.android.Advice
import locutor.android.Audio
import locutor.android.Event
import locutor.android.LocutorException
import locutor.android.Reason
import locutor.android.Recognizer
import locutor.android.Status
import locutor.example.enrollAtMicrophone
import locutor.example.listenAtMicrophone

private val app = Context(File("storage").apply { mkdir() }, AssetManager(File("library/src/main/assets")))
private val saved = File("storage/locutor.lct")

private fun samples(name: String) = shorts(File("$name.raw").readBytes())

private fun audio(name: String) = Audio(samples(name), 16_000)

private fun <T> same(actual: T, expected: T) = check(actual == expected) { "expected $expected, not $actual" }

private inline fun <reified T : Throwable> thrown(call: () -> Unit): T {
    val outcome = runCatching(call).exceptionOrNull()
    return outcome as? T ?: error("expected ${T::class}, not $outcome")
}

private fun refused(reason: Reason, call: () -> Unit) = same(thrown<LocutorException>(call).reason, reason)

/** Python takes the same steps. */
private fun session() {
    val home = Recognizer.open(File("home.lct"))
    val floats = samples("alice-48000").let { pcm -> FloatArray(pcm.size) { pcm[it] / 32768f } }
    home.enroll(" Zoe\u0308 😀 ", Audio(floats, 48_000), force = true)
    home.enroll("bob", Audio(samples("bob-44100"), 44_100), force = true)
    home.rename("bob", "李")
    home.importSpeaker(home.exportSpeaker("zoë 😀"), "twin", force = true)
    home.enroll("twin", audio("bob"), audio("carol"), force = true)
    home.undo("TWIN")
    home.remove("carol")
    home.guestRate = 0.25
    home.save()
    for (answer in listOf(home.identify(Audio(floats, 48_000, 99_999)), home.verify("李", audio("bob")))) {
        println("${answer.status} ${home.speakers.indexOf(answer.speaker)} ${answer.scores.values}")
        if (answer.speaker != null) same(answer.likeliestProbability, answer.confidence)
    }
    same(home.speakers, listOf("李", "Zoë 😀", "twin"))
}

private fun refusals() {
    val home = Recognizer.open(app).apply { enroll("alice", audio("alice"), force = true) }
    val before = home.toByteArray()
    refused(Reason.NOT_A_MODEL) { Recognizer.open(ByteArray(0)) }
    refused(Reason.DAMAGED) { Recognizer.open(before.copyOf(before.size - 4)) }
    refused(Reason.BAD_RATE) { home.identify(Audio(samples("bob"), 4_000)) }
    refused(Reason.BAD_SAMPLES) { home.listen(Audio(FloatArray(16_000) { Float.NaN }, 16_000)) }
    refused(Reason.REPEATED) { home.enroll("alice", audio("alice")) }
    refused(Reason.TOO_LITTLE_SPEECH) { home.enroll("bob") }
    refused(Reason.NO_SUCH_NAME) { home.verify("bob", audio("bob")) }
    refused(Reason.NO_SUCH_NAME) { home.exportSpeaker("bob") }
    refused(Reason.VOICE_TAKEN) { home.importSpeaker(home.exportSpeaker("alice"), "bob") }
    refused(Reason.DAMAGED) { home.importSpeaker(home.exportSpeaker("alice").copyOf(40), "bob") }
    for (name in listOf("", "bob\u0000by", "\uD83D", "a\nb")) refused(Reason.BAD_NAME) { home.rename("alice", name) }
    for (rate in listOf(0.0, 1.5, 1e30, Double.NaN)) refused(Reason.BAD_GUEST_RATE) { home.guestRate = rate }
    thrown<IllegalArgumentException> { Audio(ShortArray(3), 16_000, -3) }

    val interrupted = home.beginEnrolment("bob").apply { feed(audio("bob")) }
    same(home.identify(Audio(ShortArray(0), 16_000)).status, Status.NO_SPEECH)
    refused(Reason.NOT_ENROLLING) { interrupted.finish() }
    val spoilt = home.beginEnrolment("bob")
    refused(Reason.BAD_RATE) { spoilt.feed(Audio(samples("bob"), 4_000)) }
    refused(Reason.NOT_ENROLLING) { spoilt.wantedSeconds }
    check(home.toByteArray().contentEquals(before))
}

private fun saving() {
    val (home, rival) = List(2) { Recognizer.open(app) }
    File("storage/.locutor.lct.123.draft").writeText("left by a killed save")
    home.enroll("alice", audio("alice"), force = true)
    repeat(2) { home.save() }
    same(saved.parentFile.list()?.toList(), listOf(saved.name))
    same(PosixFilePermissions.toString(Files.getPosixFilePermissions(saved.toPath())), "rw-------")
    rival.enroll("bob", audio("bob"), force = true)
    rival.save()
    same(rival.speakers, listOf("alice", "bob"))
    home.save()
    rival.rename("bob", "robert")
    home.apply { remove("bob") }.save()
    thrown<IOException> { rival.save() }
    same(Recognizer.open(app).find("ALICE"), checkNotNull(home.find("alice")))
    thrown<IOException> { Recognizer.open(File("nowhere.lct")) }

    val saver = thread { repeat(20) { home.apply { guestRate = 0.1 + it / 100.0 }.save() } }
    while (saver.isAlive) same(Recognizer.open(saved).speakers, listOf("alice"))
    same(Recognizer.open(saved).guestRate, 0.29)
}

private fun crowd() {
    val home = Recognizer.open(app).apply { enroll("alice", audio("alice"), force = true) }
    val (record, clip) = home.exportSpeaker("alice") to Audio(samples("bob"), 16_000, 32_000)
    val threads = List(4) { team ->
        thread {
            repeat(25) { home.importSpeaker(record, "$team $it", force = true) }
            System.gc()
            home.enroll("$team", audio("carol"), force = true)
            check(home.identify(clip).scores.containsKey("$team"))
        }
    }
    threads.forEach(Thread::join)
    same(Recognizer.open(home.toByteArray()).identify(clip), home.identify(clip))
    same(home.speakers.size, 105)
}

private fun microphone() {
    val (home, wanted) = Recognizer.open(app).apply { guestRate = 1.0 } to mutableListOf<Double>()
    AudioRecord.room = ShortBuffer.wrap(samples("alice"))
    val enrolment = home.enrollAtMicrophone("alice") { wanted.add(it) && AudioRecord.room.hasRemaining() }
    check(wanted.last() < wanted.first() - 5 && enrolment.person.seconds > 5 && !AudioRecord.isInUse)
    same(Advice.WANTS_SPEECH in enrolment.advice, enrolment.wantedSeconds > 0)
    same(Recognizer.open(app).speakers, listOf("alice"))

    val events = mutableListOf<Event>()
    AudioRecord.room.rewind()
    home.listenAtMicrophone(AudioRecord.room::hasRemaining, events::add)
    check(events.any { it.isFinal && it.answer.speaker == "alice" })
    same(home.listen(audio("alice")) + listOfNotNull(home.stopListening()), events)

    AudioRecord.room.rewind()
    AudioRecord.isSilenced = true
    check("foreground service" in "${thrown<IllegalStateException> { home.listenAtMicrophone({ true }) {} }}")
}

private fun large() {
    val (home, embedding) = Recognizer.open(File("large.lct")) to FloatArray(64) { it.toFloat() }
    refused(Reason.NEEDS_EMBEDDING) { home.enroll("alice", audio("alice"), force = true) }
    refused(Reason.BAD_EMBEDDING) { home.identify(audio("bob").withEmbedding(embedding.copyOf(63))) }
    home.enroll("alice", audio("alice").withEmbedding(embedding.reversedArray()), force = true)
    home.save()
    println(home.identify(audio("bob").withEmbedding(embedding)).scores.getValue("alice"))
}

private fun enums() = listOf(Reason.entries, Status.entries, Advice.entries).forEach { println(it.joinToString(" ")) }

fun main(arguments: Array<String>) {
    Thread.setDefaultUncaughtExceptionHandler { _, error ->
        error.printStackTrace()
        Runtime.getRuntime().halt(1)
    }
    val checks = listOf(::session, ::refusals, ::saving, ::crowd, ::microphone, ::large, ::enums)
    if (arguments[0] == "conformance") conformance(arguments[1]) else checks.single { it.name == arguments[0] }()
}
