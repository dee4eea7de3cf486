/* Whole arrays through single stages of the runtime, for the trainer and the tests. cffi parses this file. */

/* The name of the kernel set of this rank, or NULL. */
const char *batch_kernel_name(int rank);

void batch_use_kernels(locutor *voice, int rank);

/* Returns the number of samples written. It stops at any that it refuses. */
size_t batch_resample(int16_t *out, locutor_resampler *resampler, locutor_audio *audio);

/* The bytes of a person's record and of the history that follows it. */
size_t batch_person_size(const locutor_roster *roster, int32_t place);

/* `sections` is BAND, FEAT and, with `embedding`, an encoder's. Returns the number of frames written, or -1. */
long batch_extract(int16_t *out, int16_t *embedding, const void *sections, size_t size, const int16_t *pcm,
                   size_t samples, int rank);

/* Adds frames to statistics whose sums have this width. `sections` is BOOK then TABL. */
void batch_accumulate(int32_t *counts, int16_t *sums, int width, const void *sections, size_t size,
                      const int16_t *features, size_t frames, int columns);

void batch_weigh(int8_t *out, const int16_t *features, size_t frames, int stride, const int32_t *columns,
                 const int16_t *offset, const int16_t *gain, int count);

void batch_search(uint32_t *keys, int count, const int16_t *planes, const int32_t *bias, int codewords,
                  const int8_t *features, size_t frames, int columns, int rank);
