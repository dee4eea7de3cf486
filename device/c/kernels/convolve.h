/* The encoder's one hot loop, which every set of kernels offers. */
#ifndef LCT_CONVOLVE_H
#define LCT_CONVOLVE_H

#include <stdint.h>

#include "base/options.h"

#define LCT_SITE_GROUP 4 /* Kernels take sites in so many at once. */

/* `weights` is [channels / 16][taps][length / 4][16][4], and `length` a multiple of 8. */
typedef struct {
    const int8_t *weights;
    const int32_t *bias, *shift;
    int channels, taps, length, tap_step;
} lct_filter;

/* One band of one frame. Its patch is `taps` runs of `length` bytes, each `tap_step` after the one before. */
typedef struct {
    const uint8_t *patch, *skip; /* `skip` is added to the output, unless it is NULL. */
    uint8_t *out;
} lct_site;

#ifndef LOCUTOR_NO_ENCODER
#define LCT_WITH_CONVOLVE(kernel) .convolve = kernel
#else
#define LCT_WITH_CONVOLVE(kernel)
#endif

void lct_convolve(const lct_filter *filter, const lct_site *sites, int count);
void lct_avx2_convolve(const lct_filter *filter, const lct_site *sites, int count);
void lct_neon_convolve(const lct_filter *filter, const lct_site *sites, int count);
void lct_wasm_convolve(const lct_filter *filter, const lct_site *sites, int count);

#endif
