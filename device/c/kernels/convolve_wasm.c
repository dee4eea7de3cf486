/* WebAssembly multiplies no bytes, only pairs of 16-bit numbers, so both sides are widened. */
#include "kernels/kernels.h"

#if defined(LCT_WASM) && !defined(LOCUTOR_NO_ENCODER)
#include <wasm_simd128.h>

#include "base/compiler.h"

typedef v128_t vec;

/* For each four inputs of a patch, a vector for each site that holds them twice. */
typedef struct {
    vec sites[LCT_SITE_GROUP];
} step;

static const step *widen(step *steps, const lct_filter *filter, const lct_site *sites) {
    const int taps = filter->taps, length = filter->length, tap_step = filter->tap_step;
    const uint8_t *patches[] = {sites[0].patch, sites[1].patch, sites[2].patch, sites[3].patch};
    for (int start = 0; start < taps * tap_step; start += tap_step) {
        for (int at = start; at < start + length; at += 8, steps += 2) {
            for (int i = 0; i < LCT_SITE_GROUP; i++) {
                vec x = wasm_u16x8_load8x8(patches[i] + at);
                steps[0].sites[i] = wasm_i64x2_shuffle(x, x, 0, 0);
                steps[1].sites[i] = wasm_i64x2_shuffle(x, x, 1, 1);
            }
        }
    }
    return steps;
}

/* Four outputs at each site. A group and its partial sums just fill x86's registers. */
LCT_INLINE void multiply(vec *sums, const int8_t *weights, const step *x, const step *end) {
    vec low[LCT_SITE_GROUP] = {0}, high[LCT_SITE_GROUP] = {0};
    for (; x != end; x++, weights += 4 * LCT_LANES) {
        vec first = wasm_i16x8_load8x8(weights), second = wasm_i16x8_load8x8(weights + 8);
        for (int i = 0; i < LCT_SITE_GROUP; i++) {
            low[i] = wasm_i32x4_add(low[i], wasm_i32x4_dot_i16x8(first, x->sites[i]));
            high[i] = wasm_i32x4_add(high[i], wasm_i32x4_dot_i16x8(second, x->sites[i]));
        }
    }
    for (int i = 0; i < LCT_SITE_GROUP; i++) {
        sums[i] = wasm_i32x4_add(wasm_i32x4_shuffle(low[i], high[i], 0, 2, 4, 6),
                                 wasm_i32x4_shuffle(low[i], high[i], 1, 3, 5, 7));
    }
}

/* There is no shift by another count in each lane. So the rows become the outputs, and afterwards the sites again. */
LCT_INLINE void transpose(vec v[4]) {
    vec low_01 = wasm_i32x4_shuffle(v[0], v[1], 0, 4, 1, 5), high_01 = wasm_i32x4_shuffle(v[0], v[1], 2, 6, 3, 7);
    vec low_23 = wasm_i32x4_shuffle(v[2], v[3], 0, 4, 1, 5), high_23 = wasm_i32x4_shuffle(v[2], v[3], 2, 6, 3, 7);
    v[0] = wasm_i64x2_shuffle(low_01, low_23, 0, 2), v[1] = wasm_i64x2_shuffle(low_01, low_23, 1, 3);
    v[2] = wasm_i64x2_shuffle(high_01, high_23, 0, 2), v[3] = wasm_i64x2_shuffle(high_01, high_23, 1, 3);
}

LCT_INLINE void scale(vec sums[4], const int32_t *bias, const int32_t *shift) {
    transpose(sums);
    for (int i = 0; i < 4; i++) {
        sums[i] = wasm_i32x4_shr(wasm_i32x4_add(sums[i], wasm_v128_load32_splat(bias + i)), (uint32_t)shift[i]);
    }
    transpose(sums);
}

LCT_INLINE void finish(vec low, vec high, const lct_site *site, int first) {
    if (site->skip) {
        low = wasm_i16x8_add_sat(low, wasm_u16x8_load8x8(site->skip + first));
        high = wasm_i16x8_add_sat(high, wasm_u16x8_load8x8(site->skip + first + 8));
    }
    wasm_v128_store(site->out + first, wasm_i8x16_max(wasm_i8x16_narrow_i16x8(low, high), wasm_i8x16_splat(0)));
}

void lct_wasm_convolve(const lct_filter *filter, const lct_site *sites, int count) {
    step steps[LCT_MAX_PATCH / 4];
    for (const lct_site *site = sites; site < sites + count; site += LCT_SITE_GROUP) {
        const step *end = widen(steps, filter, site);
        for (int first = 0; first < filter->channels; first += LCT_LANES) {
            const int8_t *weights = filter->weights + first * filter->taps * filter->length;
            vec sums[4][LCT_SITE_GROUP];
            for (int i = 0; i < 4; i++) {
                multiply(sums[i], weights + 16 * i, steps, end);
                scale(sums[i], filter->bias + first + 4 * i, filter->shift + first + 4 * i);
            }
            for (int i = 0; i < LCT_SITE_GROUP; i++) {
                finish(wasm_i16x8_narrow_i32x4(sums[0][i], sums[1][i]), wasm_i16x8_narrow_i32x4(sums[2][i], sums[3][i]),
                       site + i, first);
            }
        }
    }
}

#endif
