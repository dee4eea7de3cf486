// Stands for the little of Android's SDK that the example uses. Its microphone plays a recording.
package android.media

object AudioFormat {
    const val CHANNEL_IN_MONO = 16
    const val ENCODING_PCM_16BIT = 2
}

object MediaRecorder {
    object AudioSource {
        const val VOICE_RECOGNITION = 6
    }
}

class AudioRecordingConfiguration(val isClientSilenced: Boolean)

class AudioRecord(source: Int, rate: Int, channels: Int, encoding: Int, bufferBytes: Int) {
    val state = STATE_INITIALIZED
    val activeRecordingConfiguration: AudioRecordingConfiguration? get() = AudioRecordingConfiguration(isSilenced)

    init {
        check(listOf(source, rate, channels, encoding) == listOf(6, 16_000, 16, 2) && bufferBytes > 0)
    }

    fun startRecording() {
        isInUse = true
    }

    fun read(samples: ShortArray, offset: Int, size: Int): Int {
        val count = minOf(size, room.remaining())
        room.get(samples, offset, count)
        return count
    }

    fun release() {
        isInUse = false
    }

    companion object {
        const val STATE_INITIALIZED = 1
        var room: java.nio.ShortBuffer = java.nio.ShortBuffer.allocate(0)
        var isInUse = false
        var isSilenced = false
    }
}
