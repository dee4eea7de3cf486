/* Takes a share of the running mean out of each feature, and the microphone's colour with it. */
#ifndef LCT_MEAN_H
#define LCT_MEAN_H

#include <stdbool.h>

#include "base/arena.h"
#include "kernels/kernels.h"

typedef struct {
    const int16_t *prior, *share;
    int count, memory, look_ahead;
    int16_t prior_frames;
    uint8_t centred; /* The features after so many keep their mean. A multiple of 8, for the kernels, or all. */
    bool any_whole;  /* Whether a feature loses all of its mean. */
} lct_mean_settings;

typedef struct {
    int32_t *sums;
    int16_t *held; /* A ring of `look_ahead` frames that wait for a better mean. */
    int frames, oldest, waiting;
} lct_mean;

void lct_mean_alloc(lct_mean *mean, const lct_mean_settings *settings, lct_arena *arena);
void lct_mean_reset(lct_mean *mean, const lct_mean_settings *settings);

/* Takes the frame in `features`. If true, leaves a centred frame there: the one from `look_ahead` frames ago. */
bool lct_mean_push(lct_mean *mean, const lct_mean_settings *settings, const lct_kernels *kernels, int16_t *features);

/* Gives the oldest waiting frame, centred; false if none waits. */
bool lct_mean_drain(lct_mean *mean, const lct_mean_settings *settings, const lct_kernels *kernels, int16_t *features);

#endif
