/* Optional: floats, and any rate from 8 to 96 kHz -> the 16-bit samples at 16 kHz that a recogniser takes.
 *
 *     locutor_audio audio = {samples, count, 48000, LOCUTOR_FLOAT32};
 *     while (audio.count && (error = locutor_resample(&resampler, &audio)) == LOCUTOR_OK)
 *         locutor_feed(voice, resampler.pcm, resampler.count);
 */
#ifndef LOCUTOR_AUDIO_H
#define LOCUTOR_AUDIO_H

#include "locutor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LOCUTOR_INT16, LOCUTOR_FLOAT32 /* From -1 to 1. */ } locutor_sample_type;

/* A chunk of mono audio. A call that takes a pointer to it moves it past the samples that it has used. */
typedef struct {
    const void *samples;
    size_t count;
    int32_t rate;
    locutor_sample_type type;
} locutor_audio;

/* Starts as all zeros. */
typedef struct {
    const int16_t *pcm; /* What the last call made. Valid until the next, and while its audio is. */
    size_t count;
    /* The rest is private. */
    int32_t rate, taps, phases, held, fraction, wrong, any_sound;
    int16_t input[384 + 256], output[2 * 256], filters[4096 + 384];
} locutor_resampler;

/* Converts the start of `audio`. The samples that come out do not depend on the sizes of the chunks.
 * A float far beyond 1 is clipped, and one that is no number is silence. It refuses a third of a second of those, as
 * audio on another scale, and a rate out of range. */
locutor_error locutor_resample(locutor_resampler *resampler, locutor_audio *audio);

/* Starts another recording. The last 2 to 4 ms of the one before stay unheard. */
void locutor_resampler_reset(locutor_resampler *resampler);

#ifdef __cplusplus
}
#endif

#endif
