package locutor.android

import android.content.Context
import java.io.File
import java.io.FileNotFoundException
import java.io.IOException
import java.nio.ByteBuffer
import java.text.Normalizer

/**
 * Tells who is speaking, and keeps the people whom it knows. Bad input throws a [LocutorException].
 *
 * Any thread may call it, and calls take turns. It hears one thing at a time: [identify], [verify], [listen] and an
 * enrolment each end whichever of the others is under way. It needs no closing.
 */
class Recognizer private constructor(model: ByteArray, private val file: ModelFile?) {
    private var memory = roster(model)

    /** The file as it was last opened or saved here. */
    private var origin = model

    /** Whose audio the roster holds: [Listening], an [Enrolling] or null. */
    private var task: Any? = null

    /** In the order of the roster's places. */
    @Volatile
    var speakers: List<String> = readNames()
        private set

    /** The share of guests that may get a name, from 0.000001 to 1. A lower one also turns more owners away. */
    var guestRate: Double
        @Synchronized get() = Native.guestRate(memory) / MILLION

        @Synchronized set(rate) = Native.setGuestRate(memory, Math.rint(rate * MILLION).toInt())

    /** Whoever has this name, in any case and spacing. */
    @Synchronized
    fun find(name: String): Person? = Native.find(memory, encode(name)).takeIf { it >= 0 }?.let(::person)

    @Synchronized
    fun identify(audio: Audio): Answer = decide(audio, null)

    /** A match only if [identify] would give this name. */
    @Synchronized
    fun verify(name: String, audio: Audio): Answer = decide(audio, encode(name))

    /** Takes the next chunk of an endless stream, and returns the events that it completes. */
    @Synchronized
    fun listen(audio: Audio): List<Event> {
        if (task !== Listening) begin(Listening)
        val raw = mutableListOf<Native.RawEvent>()
        Native.listen(memory, audio.samples, audio.isFloat, audio.count, audio.rate, raw)
        return raw.map(::event)
    }

    /** Ends the stream, with a final event if someone was still speaking. */
    @Synchronized
    fun stopListening(): Event? = if (task === Listening) Native.stopListening(memory)?.let(::event) else null

    /**
     * Adds a person, or more speech to one who is enrolled. It leaves out other voices, noise and repeats, or refuses.
     * With [force] it takes all the audio.
     */
    @Synchronized
    fun enroll(name: String, vararg recordings: Audio, force: Boolean = false): Enrolment {
        val enrolling = beginEnrolment(name, force)
        for (recording in recordings) {
            enrolling.feed(recording)
            Native.endUtterance(memory)
        }
        return enrolling.finish()
    }

    /** As [enroll], for audio that is still arriving. An enrolment that is never finished changes nobody. */
    @Synchronized
    fun beginEnrolment(name: String, force: Boolean = false): Enrolling {
        task = null
        withRoom { Native.beginEnrolment(memory, encode(name), force) }
        return Enrolling().also { task = it }
    }

    /** Takes back a person's last enrolment or import, up to eight times. To undo their first removes them. */
    fun undo(name: String) = change { Native.undo(memory, encode(name)) }

    fun rename(name: String, newName: String) = change { Native.rename(memory, encode(name), encode(newName)) }

    fun remove(name: String) = change { Native.remove(memory, encode(name)) }

    /** One person's record, which [importSpeaker] or `locutor import-speaker` puts into any model on the same base. */
    @Synchronized
    fun exportSpeaker(name: String): ByteArray = Native.record(memory, Native.find(memory, encode(name)))

    /** By default the person keeps the record's name. Only [force] replaces a namesake, or takes a known voice. */
    fun importSpeaker(record: ByteArray, name: String? = null, force: Boolean = false) =
        change { Native.put(memory, record, name?.let(::encode), force) }

    /** The model with its people: a `.lct` file. */
    @Synchronized
    fun toByteArray(): ByteArray = Native.save(memory)

    /**
     * Replaces the file that it was opened from. A crash or a full disk leaves the old model or the new one, whole.
     * What something else has saved there meanwhile stays. If both changes cannot stand, it throws and writes nothing.
     */
    @Synchronized
    @Throws(IOException::class)
    fun save() {
        val (file, ours) = checkNotNull(file) { "it was not opened from a file: use toByteArray()" } to toByteArray()
        origin = file.replace { theirs -> if (theirs == null || theirs.contentEquals(origin)) ours else merged(theirs) }
        if (origin.contentEquals(ours)) return
        memory = roster(origin)
        speakers = readNames()
        task = null
    }

    private fun merged(theirs: ByteArray, newcomers: Int = NEWCOMERS): ByteArray = try {
        val both = roster(theirs, newcomers)
        val name = Native.merge(both, roster(origin), memory)?.decodeToString()
        if (name != null) throw IOException("not saved: another change to $name in that file would be lost")
        Native.save(both)
    } catch (refusal: LocutorException) {
        if (refusal.reason != Reason.NO_ROOM) throw IOException("not saved: ${refusal.message}", refusal)
        merged(theirs, 2 * newcomers)
    }

    /** An enrolment under way. Any change to the people ends it too. */
    inner class Enrolling internal constructor() {
        /** The further speech that would make it a good one. */
        val wantedSeconds: Double get() = whileUnderWay { Native.framesWanted(memory) / FRAMES_PER_SECOND }

        /** Audio that is refused ends it. */
        fun feed(audio: Audio) = whileUnderWay {
            task = null
            push(audio)
            task = this
        }

        fun finish(): Enrolment = whileUnderWay {
            task = null
            enrolment(Native.enroll(memory).also { speakers = readNames() })
        }

        private fun <T> whileUnderWay(call: () -> T): T = synchronized(this@Recognizer) {
            if (task !== this) throw LocutorException(Reason.NOT_ENROLLING, "this enrolment has ended")
            call()
        }
    }

    private object Listening

    private fun begin(owner: Any?) {
        Native.reset(memory)
        task = owner
    }

    private fun push(audio: Audio) {
        audio.embedding?.let { Native.setEmbedding(memory, it) }
        Native.feed(memory, audio.samples, audio.isFloat, audio.count, audio.rate)
    }

    private fun decide(audio: Audio, name: ByteArray?): Answer {
        begin(null)
        push(audio)
        return answer(Native.identify(memory, name))
    }

    @Synchronized
    private fun change(call: () -> Unit) {
        withRoom(call)
        speakers = readNames()
        if (task is Enrolling) task = null
    }

    private fun withRoom(call: () -> Unit) {
        try {
            call()
        } catch (refusal: LocutorException) {
            if (refusal.reason != Reason.NO_ROOM) throw refusal
            memory = roster(toByteArray(), maxOf(NEWCOMERS, speakers.size / 4))
            task = null
            call()
        }
    }

    private fun readNames() = List(Native.count(memory)) { Native.name(memory, it).decodeToString() }

    /** The C can neither compose characters, nor see past a zero or half a surrogate pair. */
    private fun encode(name: String): ByteArray {
        if ('\u0000' in name || !Charsets.UTF_8.newEncoder().canEncode(name)) {
            throw LocutorException(Reason.BAD_NAME, "a name is valid Unicode, without control characters")
        }
        return (if (name in speakers) name else Normalizer.normalize(name, Normalizer.Form.NFC)).toByteArray() + 0
    }

    private fun person(place: Int) =
        Person(speakers[place], Native.frames(memory, place) / FRAMES_PER_SECOND, Native.canUndo(memory, place))

    private fun answer(raw: Native.RawEvent): Answer {
        val status = Status.entries[raw.status]
        val likeliest = speakers.getOrNull(raw.best)
        return Answer(
            status = status,
            speaker = likeliest.takeIf { status == Status.MATCH },
            confidence = raw.confidenceQ15 / Q15,
            scores = if (raw.frames > 0) speakers.zip(raw.scoresQ8.map { it / Q8 }).toMap() else emptyMap(),
            likeliest = likeliest,
            speechSeconds = raw.frames / FRAMES_PER_SECOND,
            word = raw.word?.decodeToString(),
            wordMargin = raw.wordMargin,
            likeliestProbability = raw.bestQ15 / Q15,
        )
    }

    private fun event(raw: Native.RawEvent): Event {
        val (start, end) = listOf(raw.start, raw.end).map { it.toUInt().toDouble() / FRAMES_PER_SECOND }
        return Event(answer(raw), start, end, raw.isFinal)
    }

    private fun enrolment(report: Native.Report) = Enrolment(
        person = person(report.place),
        addedSeconds = report.addedFrames / FRAMES_PER_SECOND,
        wantedSeconds = report.wantedFrames / FRAMES_PER_SECOND,
        leftOutSeconds = report.leftOutFrames / FRAMES_PER_SECOND,
        similarTo = speakers.getOrNull(report.similarTo),
        advice = Advice.entries.filter { report.advice and (1 shl it.ordinal) != 0 }.toSet(),
        wantedTakes = report.wantedTakes,
    )

    companion object {
        private const val FRAMES_PER_SECOND = 100.0
        private const val MILLION = 1e6
        private const val Q8 = 256.0
        private const val Q15 = 32768.0
        private const val NEWCOMERS = 4

        /** Opens the app's own model, which starts as the exported one. Being biometric, it stays out of backups. */
        @Throws(IOException::class)
        fun open(context: Context) = open(File(context.noBackupFilesDir, "locutor.lct")) {
            context.assets.open("locutor/model.lct").use { it.readBytes() }
        }

        /** Opens the bytes of a `.lct` file. */
        fun open(model: ByteArray) = Recognizer(model, null)

        /** Opens a file, which [save] then replaces. If it does not exist yet, the model is what [base] returns. */
        @Throws(IOException::class)
        fun open(file: File, base: () -> ByteArray = { throw FileNotFoundException("$file: no such file") }) =
            ModelFile(file).let { Recognizer(it.read() ?: base(), it) }

        private fun roster(model: ByteArray, newcomers: Int = NEWCOMERS): ByteBuffer {
            val size = Math.toIntExact(Native.memorySize(model, newcomers))
            return ByteBuffer.allocateDirect(size).also { Native.open(it, model) }
        }
    }
}
