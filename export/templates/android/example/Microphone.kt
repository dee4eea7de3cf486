// Copy this into your app. It needs the RECORD_AUDIO permission, and a thread other than the main one.
// To go on while the app is out of sight, run it in a foreground service of type `microphone`.
package locutor.example

import android.media.AudioFormat
import android.media.AudioRecord
import android.media.MediaRecorder
import android.os.Build
import locutor.android.Audio
import locutor.android.Enrolment
import locutor.android.Event
import locutor.android.Recognizer

private const val RATE = 16_000

/** Records until there is enough speech, or [goOn] says no. That is told the seconds still wanted. */
fun Recognizer.enrollAtMicrophone(name: String, goOn: (Double) -> Boolean): Enrolment {
    val enrolling = beginEnrolment(name)
    val isTopUp = enrolling.wantedSeconds == 0.0 // It wants no more of someone well known, so goOn alone decides.
    record { audio ->
        enrolling.feed(audio)
        goOn(enrolling.wantedSeconds) && (isTopUp || enrolling.wantedSeconds > 0)
    }
    return enrolling.finish().also { save() }
}

/** Reports who speaks, for as long as [goOn] says so. */
fun Recognizer.listenAtMicrophone(goOn: () -> Boolean, onEvent: (Event) -> Unit) {
    record { audio ->
        listen(audio).forEach(onEvent)
        goOn()
    }
    stopListening()?.let(onEvent)
}

/** Passes on a tenth of a second at a time, until [take] returns false. */
private fun record(take: (Audio) -> Boolean) {
    val source = MediaRecorder.AudioSource.VOICE_RECOGNITION // Without gain control or noise suppression.
    val microphone = AudioRecord(source, RATE, AudioFormat.CHANNEL_IN_MONO, AudioFormat.ENCODING_PCM_16BIT, 2 * RATE)
    try {
        check(microphone.state == AudioRecord.STATE_INITIALIZED) { "no microphone: is RECORD_AUDIO granted?" }
        microphone.startRecording()
        val samples = ShortArray(RATE / 10)
        do {
            val count = microphone.read(samples, 0, samples.size)
            check(count > 0) { "the microphone stopped, with code $count" }
            check(Build.VERSION.SDK_INT < 29 || microphone.activeRecordingConfiguration?.isClientSilenced != true) {
                "Android has silenced the microphone: another app has it, or this one needs a foreground service"
            }
        } while (take(Audio(samples, RATE, count)))
    } finally {
        microphone.release()
    }
}
