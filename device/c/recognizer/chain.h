/* The chain of stages, from PCM to each frame's features. The runtime and the trainer both run this one.
 *
 * They differ in the last step, so a file defines LCT_CHAIN_FEATURES, the most features in a frame, before it
 * includes this, and `take_features` after. A function pointer would cost a microcontroller on every frame. */
#ifndef LCT_CHAIN_H
#define LCT_CHAIN_H

#include "recognizer/state.h"

static void take_features(locutor *voice, int16_t *features);

LCT_NOINLINE static void chain_restart(locutor *voice) {
    lct_bands_reset(&voice->bands, &voice->model.bands);
    lct_features_reset(&voice->features, &voice->model.features);
    if (voice->encoder) lct_encoder_restart(voice->encoder);
}

LCT_NOINLINE static void process_sound(locutor *voice) {
    lct_levels levels;
    int16_t features[LCT_CHAIN_FEATURES];
    lct_levels_of(&voice->bands, &voice->model.bands, voice->kernels, &levels);
    if (voice->encoder) lct_encoder_push(voice->encoder, voice->kernels, &levels);
    if (voice->words) lct_words_push(voice->words, voice->kernels, &levels);
    if (lct_features_push(&voice->features, &voice->model.features, voice->kernels, &levels, features))
        take_features(voice, features);
}

static lct_frame_kind chain_process_frame(locutor *voice, lct_pcm *pcm) {
    lct_frame_kind kind = lct_next_sums(&voice->bands, &voice->model.bands, voice->kernels, pcm);
    if (kind == LCT_SOUND_FRAME) process_sound(voice);
    return kind;
}

/* But for the words. */
LCT_NOINLINE static void chain_drain(locutor *voice) {
    int16_t features[LCT_CHAIN_FEATURES];
    while (lct_features_drain(&voice->features, &voice->model.features, voice->kernels, features))
        take_features(voice, features);
    if (voice->encoder) lct_encoder_drain(voice->encoder, voice->kernels);
}

#endif
