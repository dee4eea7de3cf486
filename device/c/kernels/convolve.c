#include "base/fixed.h"
#include "kernels/kernels.h"

#ifndef LOCUTOR_NO_ENCODER

static void add_patch(int32_t *sums, const int8_t *weights, const uint8_t *x, int length) {
    for (const uint8_t *end = x + length; x < end; x += 4) {
        for (int lane = 0; lane < LCT_LANES; lane++, weights += 4) {
            sums[lane] += weights[0] * x[0] + weights[1] * x[1] + weights[2] * x[2] + weights[3] * x[3];
        }
    }
}

void lct_convolve(const lct_filter *filter, const lct_site *sites, int count) {
    for (int first = 0; first < filter->channels; first += LCT_LANES) {
        const int8_t *weights = filter->weights + first * filter->taps * filter->length;
        for (const lct_site *site = sites; site < sites + count; site++) {
            int32_t sums[LCT_LANES] = {0};
            for (int tap = 0; tap < filter->taps; tap++) {
                add_patch(sums, weights + tap * filter->length * LCT_LANES, site->patch + tap * filter->tap_step,
                          filter->length);
            }
            for (int channel = first; channel < first + LCT_LANES; channel++) {
                int32_t value = (sums[channel - first] + filter->bias[channel]) >> filter->shift[channel];
                if (site->skip) value += site->skip[channel];
                site->out[channel] = (uint8_t)lct_clamp(value, 0, LCT_ACTIVATION_LIMIT);
            }
        }
    }
}

#endif
