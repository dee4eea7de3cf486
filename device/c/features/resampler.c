/* A polyphase filter, cut from one windowed sinc for the rate at hand. It interpolates between its phases. */
#include <stdbool.h>
#include <string.h>

#include "base/fixed.h"
#include "include/locutor_audio.h"
#include "kernels/kernels.h"

enum { BLOCK = 256, MOST_TAPS = 2 * LCT_SINC_ZEROS * LCT_HIGHEST_RATE / LCT_SAMPLE_RATE };

#define HOLDS(array, count) (sizeof((locutor_resampler *)0)->array == (count) * sizeof(int16_t))
typedef char arrays_fit[HOLDS(input, MOST_TAPS + BLOCK) && HOLDS(filters, LCT_FILTER_BANK + MOST_TAPS) &&
                                HOLDS(output, BLOCK *LCT_SAMPLE_RATE / LCT_LOWEST_RATE)
                            ? 1
                            : -1];

static int32_t sinc_q15(int32_t place_q16) {
    int32_t at = place_q16 >> 16;
    if (at >= LCT_SINC_ZEROS * LCT_SINC_STEPS) return 0;
    return lct_sinc[at] + lct_round_shift((lct_sinc[at + 1] - lct_sinc[at]) * (place_q16 & 0xffff), 16);
}

/* The filters are Q14, so that no sum can overflow. */
static void design_filters(locutor_resampler *resampler, int32_t rate) {
    int32_t slower = lct_min(rate, LCT_SAMPLE_RATE), half = ((LCT_SINC_ZEROS * rate + slower - 1) / slower + 7) & ~7;
    int32_t phases = LCT_FILTER_BANK / (2 * half), gain_q15 = (slower << 15) / rate;
    int32_t step_q16 = (int32_t)(((int64_t)slower * LCT_SINC_STEPS << 16) / (rate * phases));
    int16_t *filter = resampler->filters;
    for (int32_t phase = 0; phase <= phases; phase++) {
        for (int32_t tap = 1 - half; tap <= half; tap++) {
            int32_t distance = lct_max(tap * phases - phase, phase - tap * phases);
            *filter++ = (int16_t)lct_round_shift(sinc_q15(distance * step_q16) * gain_q15, 16);
        }
    }
    resampler->rate = rate, resampler->taps = 2 * half, resampler->phases = phases;
}

void locutor_resampler_reset(locutor_resampler *resampler) {
    resampler->held = lct_max(resampler->taps / 2 - 1, 0); /* So that the filter adds no delay. */
    memset(resampler->input, 0, (size_t)resampler->held * sizeof(int16_t));
    resampler->fraction = resampler->wrong = resampler->any_sound = 0;
    resampler->count = 0;
}

/* Adding 1.5 * 2^23 leaves a float's nearest integer in its low bits, with no call and no branch. */
static bool from_floats(int16_t *pcm, const float *samples, int count) {
    uint32_t wrong = 0;
    for (int i = 0; i < count; i++) {
        float shifted = samples[i] * 32768.0f + 12582912.0f;
        uint32_t bits;
        memcpy(&bits, &shifted, sizeof bits);
        bits -= 0x4b400000u;
        wrong |= bits + LCT_FLOAT_HEADROOM * 32768 > 2 * LCT_FLOAT_HEADROOM * 32768;
        pcm[i] = lct_saturate((int32_t)bits);
    }
    return !wrong;
}

/* The slow way, for a block with such floats or soon after one. False if there have been too many of late. */
static bool mend_floats(locutor_resampler *resampler, int16_t *pcm, const float *samples, int count, int32_t rate) {
    int32_t wrong = resampler->wrong, most = LCT_WRONG_FLOAT_WEIGHT * rate / LCT_GLITCHES_PER_SECOND;
    for (int i = 0; i < count; i++) {
        bool sound = samples[i] >= -LCT_FLOAT_HEADROOM && samples[i] <= LCT_FLOAT_HEADROOM;
        if (!sound) pcm[i] = samples[i] > 0 ? INT16_MAX : samples[i] < 0 ? INT16_MIN : 0;
        wrong = sound ? lct_max(wrong - 1, 0) : wrong + LCT_WRONG_FLOAT_WEIGHT;
        if (wrong > most) return false;
        resampler->any_sound |= sound;
    }
    resampler->wrong = wrong;
    return true;
}

static void filter_held(locutor_resampler *resampler) {
    const lct_kernels *kernels = lct_kernel_set(0);
    int32_t taps = resampler->taps, at = 0, fraction = resampler->fraction, made = 0;
    while (at + taps <= resampler->held) {
        uint32_t phase_q15 = (uint32_t)(fraction * resampler->phases) * 256 / (LCT_SAMPLE_RATE / 128);
        const int16_t *samples = resampler->input + at, *filter = resampler->filters + (phase_q15 >> 15) * taps;
        int64_t sum = kernels->apply_filter(samples, filter, taps);
        if (phase_q15 & 0x7fff)
            sum += (kernels->apply_filter(samples, filter + taps, taps) - sum) * (phase_q15 & 0x7fff) >> 15;
        resampler->output[made++] = lct_saturate(lct_round_shift((int32_t)sum, 14));
        at += lct_divide(fraction += resampler->rate, LCT_SAMPLE_RATE);
        fraction %= LCT_SAMPLE_RATE;
    }
    resampler->held -= at, resampler->fraction = fraction, resampler->count = (size_t)made;
    memmove(resampler->input, resampler->input + at, (size_t)resampler->held * sizeof(int16_t));
}

locutor_error locutor_resample(locutor_resampler *resampler, locutor_audio *audio) {
    bool filters = audio->rate != LCT_SAMPLE_RATE, floats = audio->type == LOCUTOR_FLOAT32;
    size_t count = audio->count < BLOCK || !(filters || floats) ? audio->count : BLOCK;
    resampler->pcm = filters || floats ? resampler->output : audio->samples;
    resampler->count = 0;
    if (audio->rate < LCT_LOWEST_RATE || audio->rate > LCT_HIGHEST_RATE) return LOCUTOR_BAD_RATE;
    if (count == 0) return LOCUTOR_OK;
    if (filters && audio->rate != resampler->rate) {
        design_filters(resampler, audio->rate);
        locutor_resampler_reset(resampler);
    }

    int16_t *converted = filters ? resampler->input + resampler->held : resampler->output;
    if (floats && (!from_floats(converted, audio->samples, (int)count) || resampler->wrong)) {
        if (!mend_floats(resampler, converted, audio->samples, (int)count, audio->rate)) return LOCUTOR_BAD_SAMPLES;
    } else {
        resampler->any_sound = true;
    }
    if (filters) {
        if (!floats) memcpy(converted, audio->samples, count * sizeof(int16_t));
        resampler->held += (int32_t)count;
        filter_held(resampler);
    } else {
        resampler->count = count;
    }
    audio->samples = (const char *)audio->samples + count * (floats ? sizeof(float) : sizeof(int16_t));
    audio->count -= count;
    return LOCUTOR_OK;
}
