#include "features/mean.h"

#include <string.h>

#include "base/fixed.h"

void lct_mean_alloc(lct_mean *mean, const lct_mean_settings *settings, lct_arena *arena) {
    mean->sums = lct_alloc(arena, settings->count, sizeof(int32_t));
    mean->held = lct_alloc(arena, settings->count * settings->look_ahead, sizeof(int16_t));
}

static void start_from_prior(lct_mean *mean, const lct_mean_settings *settings) {
    for (int i = 0; i < settings->count; i++) {
        mean->sums[i] = settings->share[i] == LCT_WHOLE_SHARE ? 0 : settings->prior[i] * settings->prior_frames;
    }
    mean->frames = 0;
}

void lct_mean_reset(lct_mean *mean, const lct_mean_settings *settings) {
    start_from_prior(mean, settings);
    mean->oldest = mean->waiting = 0;
}

static void centre(const lct_mean *mean, const lct_mean_settings *settings, const lct_kernels *kernels,
                   int16_t *features) {
    int32_t plain_q30 = settings->any_whole ? lct_divide(1 << 30, mean->frames) : 0,
            primed_q30 = lct_divide(1 << 30, mean->frames + settings->prior_frames);
    kernels->centre(features, mean->sums, settings->share, settings->centred, plain_q30, primed_q30);
}

static int16_t *next_slot(lct_mean *mean, const lct_mean_settings *settings) {
    int16_t *slot = mean->held + mean->oldest * settings->count;
    if (++mean->oldest == settings->look_ahead) mean->oldest = 0;
    return slot;
}

bool lct_mean_push(lct_mean *mean, const lct_mean_settings *settings, const lct_kernels *kernels, int16_t *features) {
    int count = settings->count;
    int32_t *sums = mean->sums;
    if (mean->frames == settings->memory && !settings->look_ahead) start_from_prior(mean, settings);
    if (mean->frames == settings->memory) {
        for (int i = 0; i < count; i++) sums[i] >>= 1;
        mean->frames >>= 1;
    }
    for (int i = 0, centred = settings->centred; i < centred; i++) sums[i] += features[i];
    mean->frames++;

    if (mean->waiting < settings->look_ahead) {
        memcpy(mean->held + mean->waiting++ * count, features, (size_t)count * sizeof *features);
        return false;
    }
    if (settings->look_ahead) {
        int16_t *slot = next_slot(mean, settings);
        for (int i = 0; i < count; i++) {
            int16_t oldest = slot[i];
            slot[i] = features[i];
            features[i] = oldest;
        }
    }
    centre(mean, settings, kernels, features);
    return true;
}

bool lct_mean_drain(lct_mean *mean, const lct_mean_settings *settings, const lct_kernels *kernels, int16_t *features) {
    if (mean->waiting == 0) return false;
    mean->waiting--;
    memcpy(features, next_slot(mean, settings), (size_t)settings->count * sizeof *features);
    centre(mean, settings, kernels, features);
    return true;
}
