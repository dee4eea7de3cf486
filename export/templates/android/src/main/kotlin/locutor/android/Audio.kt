package locutor.android

/** The first `count` mono samples of an array, at any `rate` from 8,000 to 96,000. The array is not copied. */
class Audio private constructor(
    internal val samples: Any,
    size: Int,
    val rate: Int,
    val count: Int,
    internal val embedding: FloatArray? = null,
) {
    constructor(samples: ShortArray, rate: Int, count: Int = samples.size) : this(samples, samples.size, rate, count)

    /** From -1 to 1. */
    constructor(samples: FloatArray, rate: Int, count: Int = samples.size) : this(samples, samples.size, rate, count)

    init {
        require(count in 0..size) { "cannot take $count of $size samples" }
    }

    /** The same audio with a large model's encoder's output for it, which such a model needs. It cannot listen. */
    fun withEmbedding(embedding: FloatArray) = Audio(samples, count, rate, count, embedding)

    internal val isFloat get() = samples is FloatArray
}
